"""History's rounds, which are not all in a table, since one is stored only once it has closed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.history.messages import SORTS, RoundFilter
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.rounds.queries import Place, counted_rounds, place_of, reader_of
from watchclock_timer.features.rounds.rules.alerts import round_of
from watchclock_timer.features.rounds.rules.counts import Counted
from watchclock_timer.features.rounds.rules.timetable import LONGEST_WINDOW
from watchclock_timer.features.rounds.store import Plans, RoundStore

from .store import Found, Position, Search

_READ_AT_ONCE = 200


def find_rounds(
    snapshot: Snapshot, search: Search, wanted: RoundFilter, past: Position | None, limit: int
) -> list[Found]:
    """The rounds that come after `past`, newest first."""
    names = [search.route] if search.route else None
    if search.place:
        names = [name for name in search.its_routes if search.route in (None, name)]
    rank = SORTS.index("round")
    last: Place | None = None
    if past and past.rank == rank:
        last = (past.at, past.name, past.number)
    elif past:
        last = (past.at + 1 if rank < past.rank else past.at, "", 0)
    # A count in the report leads here, and that is of the rounds which opened in its period.
    period = (search.start - (LONGEST_WINDOW if wanted == RoundFilter() else 0), search.end)
    found: list[Found] = []
    while some := counted_rounds(snapshot, period, names, past=last, limit=_READ_AT_ONCE, newest_first=True):
        for counted in some:
            opens, route, number = last = place_of(counted)
            if _is_sought(counted, search) and _passes(snapshot, counted, wanted):
                found.append(Found(Position(opens, rank, route, number), counted))
            if len(found) == limit:
                return found
    return found


def _is_sought(counted: Counted, search: Search) -> bool:
    if search.place and search.place.checkpoint not in counted.expected.terms.checkpoints:
        return False
    makers = ((share.by.name, share.by.id) for share in counted.count.shares)
    took_part = search.person is None or any(maker in search.person for maker in makers)
    return took_part and counted.expected.slot.due >= search.start


def _passes(snapshot: Snapshot, counted: Counted, wanted: RoundFilter) -> bool:
    if wanted.flag and wanted.flag not in counted.count.flags:
        return False
    if wanted.verdict is None:
        return True
    if counted.is_done or wanted.verdict == "done":
        return counted.is_done and wanted.verdict == "done"
    return reader_of(snapshot, counted.expected.route).judged(counted).verdict == wanted.verdict


def rounds_not_in_time(snapshot: Snapshot, route: str, checkpoint: str) -> Iterator[str]:
    """The ids of a route's rounds that did not get a checkpoint in time, and whose alerts so name it."""
    for terms, in_force in snapshot.ledger[Plans][route].in_force():
        if checkpoint in terms.checkpoints:
            place = terms.checkpoints.index(checkpoint)
            yield from snapshot.ledger[RoundStore].not_in_time_at(route, in_force, checkpoint, place)
    for counted in reader_of(snapshot, route).unstored:
        expected = counted.expected
        is_late = counted.times.get(checkpoint, expected.slot.due + 1) > expected.slot.due
        if checkpoint in expected.terms.checkpoints and (is_late or checkpoint in counted.count.arrived_late):
            yield expected.id


def with_its_round(snapshot: Snapshot, action: Action) -> Action:
    """The action, naming the round of its alert if that has one."""
    if action.alert:
        with suppress(Refusal):  # the alert is no longer kept
            return replace(action, round=round_of(snapshot.ledger.alerts.get(action.alert)) or action.round)
    return action
