"""The counts of rounds that have closed. Their verdicts are worked out when they are read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Select, bindparam, delete, func, select, tuple_

from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.time.spans import Span
from watchclock_shared.time.timetable import Slot

from ..rules.round_counts import Count, Counted
from ..rules.routes import LONGEST_WINDOW, RoundKey
from . import tables
from .base import Store

_rounds = tables.rounds.c
_KEY = (_rounds.due, _rounds.opens, _rounds.number)
_OF_ROUTE = select(tables.rounds).where(_rounds.route == bindparam("route"))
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
    table = tables.rounds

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
        """After an edit, a round can fall due behind some that opened later, so both bounds are needed."""
        query = select(self.table).where(
            _rounds.route == route,
            tuple_(*_KEY) > max(key, (closing_from - LONGEST_WINDOW, 0, 0)),
            _rounds.due <= opening_by + LONGEST_WINDOW,
            _rounds.closes >= closing_from,
            _rounds.opens <= opening_by,
        )
        return next(self._read(query.order_by(*_KEY).limit(1)), None)

    def before(self, route: str, key: RoundKey, closing_from: int) -> list[StoredRound]:
        """In the order in which they fell due."""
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
        """In order of opening, route and number. `past` is those three for the last one already read."""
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

    def forget_from(self, route: str, key: RoundKey) -> None:
        self._execute(delete(self.table).where(_rounds.route == route, tuple_(*_KEY) >= key))

    def prune(self, horizon: int) -> None:
        self._execute(delete(self.table).where(_rounds.opens < horizon))

    def _read(self, query: Select[*tuple[Any, ...]], **values: str | int) -> Iterator[StoredRound]:
        for row in self._execute(query, values).all():
            # Only the timetable needs a round's duty window, and it has had its say.
            slot = Slot(row.due, row.opens, row.number, row.closes, window=(row.opens, row.closes))
            yield StoredRound(row.route, slot, decode(Count, row._mapping["count"]))
