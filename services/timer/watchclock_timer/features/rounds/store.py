"""The counts of rounds that have closed. Their verdicts are worked out when they are read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column, Index, Integer, Select, Table, Text, bindparam, delete, func, select, tuple_

from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.spans import Span
from watchclock_shared.time.timetable import Slot
from watchclock_timer.engine.ledger.store import Horizons, StateStore, Store, TermsStore, metadata

from .rules.counts import Count, Counted
from .rules.timetable import LONGEST_WINDOW, Plan, RoundKey, RouteState, moved_plan, round_id

# Rounds that have closed, each with the visit that it counts at each point.
ROUNDS = Table(
    "rounds",
    metadata,
    Column("route", Text, primary_key=True),
    Column("due", Integer, primary_key=True),
    Column("opens", Integer, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("closes", Integer, nullable=False),
    Column("count", Text, nullable=False),
    Index("rounds_by_opening", "opens", "route", "number"),
)
_rounds = ROUNDS.c
_KEY = (_rounds.due, _rounds.opens, _rounds.number)
_OF_ROUTE = select(ROUNDS).where(_rounds.route == bindparam("route"))
_LAST = _OF_ROUTE.order_by(*(key.desc() for key in _KEY)).limit(1)
_BEFORE = (
    _OF_ROUTE.where(_rounds.closes >= bindparam("closing_from"))
    .where(_rounds.due.between(bindparam("due_from"), bindparam("due")))
    .where(tuple_(*_KEY) < tuple_(bindparam("due"), bindparam("opens"), bindparam("number")))
    .order_by(*_KEY)
)


@dataclass(frozen=True, slots=True)
class StoredRound:
    route: str
    slot: Slot
    count: Count


class RoundStore(Store):
    table = ROUNDS

    def put(self, counted: Counted) -> None:
        slot = counted.expected.slot
        self._put(
            route=counted.expected.route,
            due=slot.due,
            opens=slot.opens,
            number=slot.number,
            closes=slot.closes,
            count=encode(counted.count).decode(),
        )

    def get(self, route: str, opens: int, number: int) -> StoredRound | None:
        this = (_rounds.opens == opens, _rounds.route == route, _rounds.number == number)
        return next(self._read(select(self.table).where(*this)), None)

    def first_after(
        self, route: str, key: RoundKey, *, closing_from: int, opening_by: int
    ) -> StoredRound | None:
        """The next stored round within both bounds.

        After an edit, one can be due behind some that opened later.
        """
        query = select(self.table).where(
            _rounds.route == route,
            tuple_(*_KEY) > max(key, (closing_from - LONGEST_WINDOW, 0, 0)),
            _rounds.due <= opening_by + LONGEST_WINDOW,
            _rounds.closes >= closing_from,
            _rounds.opens <= opening_by,
        )
        return next(self._read(query.order_by(*_KEY).limit(1)), None)

    def before(self, route: str, key: RoundKey, closing_from: int) -> list[StoredRound]:
        """The stored rounds before that one which closed late enough, in the order in which they fell due."""
        due, opens, number = key
        bounds = {"closing_from": closing_from, "due_from": closing_from - LONGEST_WINDOW}
        return list(self._read(_BEFORE, route=route, due=due, opens=opens, number=number, **bounds))

    def last(self, route: str) -> StoredRound | None:
        return next(self._read(_LAST, route=route), None)

    def opening_in(
        self,
        span: Span,
        *,
        routes: list[str] | None = None,
        past: tuple[int, str, int] | None = None,
        limit: int | None = None,
        newest_first: bool = False,
    ) -> list[StoredRound]:
        """The rounds that opened in a span, by opening, route and number.

        `past` is those for the last one read.
        """
        start, end = span
        order = (_rounds.opens, _rounds.route, _rounds.number)
        query = select(self.table)
        if past and newest_first:
            query = query.where(tuple_(*order) < past)
            end = min(end, past[0] + 1)
        elif past:
            query = query.where(tuple_(*order) > past)
            start = max(start, past[0])
        if routes is not None:
            query = query.where(_rounds.route.in_(routes), _rounds.due.between(start, end + LONGEST_WINDOW))
        query = query.where(_rounds.opens >= start, _rounds.opens < end)
        return list(
            self._read(query.order_by(*(key.desc() if newest_first else key for key in order)).limit(limit))
        )

    def count_opening_in(self, span: Span, route: str) -> int:
        start, end = span
        query = select(func.count()).where(
            _rounds.route == route,
            _rounds.due.between(start, end + LONGEST_WINDOW),
            _rounds.opens.between(start, end - 1),
        )
        return self._execute(query).scalar() or 0

    def not_in_time_at(self, route: str, opening_in: Span, checkpoint: str, place: int) -> list[str]:
        """The ids of the rounds whose visit to a point at that `place` was lacking, late, or sent late."""
        start, end = opening_in
        visited_at = func.json_extract(_rounds["count"], f"$.times[{place}]")
        sent_late = func.json_extract(_rounds["count"], f'$.arrived_late."{checkpoint}"')
        query = select(_rounds.opens, _rounds.number).where(
            _rounds.route == route,
            _rounds.opens.between(start, end - 1),
            visited_at.is_(None) | (visited_at > _rounds.due) | sent_late.is_not(None),
        )
        return [round_id(route, opens, number) for opens, number in self._execute(query)]

    def forget_from(self, route: str, key: RoundKey) -> None:
        self._execute(delete(self.table).where(_rounds.route == route, tuple_(*_KEY) >= key))

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_rounds.opens < horizons.history)

    def redate(self, correction: ClockCorrection) -> None:
        """Moves nothing. Rounds stay where their timetable puts them, and their monitor counts them again."""

    def _read(self, query: Select[*tuple[Any, ...]], **values: str | int) -> Iterator[StoredRound]:
        for row in self._execute(query, values).all():
            # Only the timetable needs a round's duty window, and it has had its say.
            slot = Slot(row.due, row.opens, row.number, row.closes, window=(row.opens, row.closes))
            yield StoredRound(row.route, slot, decode(Count, row._mapping["count"]))


class Plans(TermsStore[Plan]):
    """Each route's terms over time, by its id. One that has left the site file stays."""

    kind = "plan"

    def routes_through(self, checkpoint: str) -> Sequence[str]:
        """The routes that it has ever been on, since a late visit may be for an old round."""
        return self.derived(_routes_by_checkpoint).get(checkpoint, ())

    def redate(self, correction: ClockCorrection) -> None:
        for name, plan in list(self.all.items()):
            self.put(name, moved_plan(plan, correction))

    def evidence_needed_from(self, history_horizon: int) -> int:
        """A little before the horizon, since a round is judged from evidence that starts before it opens."""
        return history_horizon - max((plan.longest_early for plan in self.all.values()), default=0)

    def latest_own_time(self) -> int:
        return max((plan.latest.since for plan in self.all.values()), default=0)


class RouteStates(StateStore[RouteState]):
    """How far each route has been judged, by its id."""

    kind = "route"


def _routes_by_checkpoint(plans: Mapping[str, Plan]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for route, plan in plans.items():
        for checkpoint in {name for terms in plan.terms for name in terms.checkpoints}:
            found.setdefault(checkpoint, []).append(route)
    return found
