"""Finds how many of a route's rounds turned out, more quickly than by judging each."""

from collections.abc import Sequence

from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.features.checkpoints.store.lapses import ExcuseStore

from .reader import RouteReader
from .rules.counts import Counted
from .rules.outcomes import Outcome


def outcomes_of(ledger: Ledger, reader: RouteReader, rounds: Sequence[Counted], now: int) -> list[Outcome]:
    """One for each of the reader's rounds. Only the few that are open or excused are judged in full."""
    excused = ledger[ExcuseStore].rounds_excused(reader.route)

    def is_plainly_undone(counted: Counted) -> bool:
        expected = counted.expected
        return not counted.is_done and now > expected.slot.due and expected.id not in excused

    verdicts = reader.point_verdicts(list(filter(is_plainly_undone, rounds)))

    def outcome(counted: Counted) -> Outcome:
        if is_plainly_undone(counted):
            return Outcome.of_points(counted, next(verdicts))
        return Outcome.of_done(counted) if counted.is_done else Outcome.of(counted, reader.judged(counted))

    return list(map(outcome, rounds))
