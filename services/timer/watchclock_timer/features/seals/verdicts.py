"""Works out the verdicts that are sealed with a period, just as a report would."""

from collections.abc import Iterator

from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span, merge
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.features.checkpoints.queries import lapse_as_it_stands
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.rounds.outcomes import outcomes_of
from watchclock_timer.features.rounds.reader import RouteReader
from watchclock_timer.features.rounds.rules.outcomes import Outcome
from watchclock_timer.features.rounds.store import Plans, RoundStore

from .journal import Journal
from .rules.records import changes_in
from .rules.verdicts import Judged, time_touched


def verdicts_during(ledger: Ledger, period: Span, now: int) -> set[Judged]:
    return {*_of_rounds(ledger, period, now), *_of_lapses(ledger, period, now)}


def touched_since_amending(journal: Journal, redated_from: int | None) -> list[Span]:
    """The time whose verdicts may have changed for a cause that is not yet an amendment."""
    redated = [] if redated_from is None else [(redated_from, FOREVER)]
    return merge([*time_touched(changes_in(journal.waiting())), *redated])


def _of_rounds(ledger: Ledger, period: Span, now: int) -> Iterator[Judged]:
    for route in ledger[Plans].all:
        reader = RouteReader(ledger, route, now)
        stored = list(map(reader.from_store, ledger[RoundStore].opening_in(period, routes=[route])))
        outcomes = outcomes_of(ledger, reader, stored, now)
        if skipped := list(reader.skipped(period)):
            mutes = ledger[MuteStore].during((period[0], FOREVER))
            outcomes += [Outcome.of_skipped(each, mutes) for each in skipped]
        for outcome in outcomes:
            round = outcome.counted.expected
            if outcome.verdict:
                yield Judged(
                    round.slot.opens, round.id, round.counts_from, round.slot.closes, outcome.verdict
                )


def _of_lapses(ledger: Ledger, period: Span, now: int) -> Iterator[Judged]:
    for stored in ledger[LapseStore].falling_due(period, checkpoint=None, after=None, limit=FOREVER):
        lapse = lapse_as_it_stands(ledger, stored, now)
        yield Judged(lapse.due_at, lapse.checkpoint, lapse.start, lapse.end or FOREVER, lapse.verdict)
