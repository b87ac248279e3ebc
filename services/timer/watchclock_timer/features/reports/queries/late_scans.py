"""Finds the verdicts and flags that rest on visits which were sent late, by judging again without them.

A phone or a device says how old a visit is, and could be made to lie. So the report says what was gained.
"""

from collections.abc import Iterable, Iterator, Mapping

from watchclock_shared.features.reports.guards import ChangedVerdict, LateScan
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span, subtract
from watchclock_shared.vocabulary import Verdict
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.queries import judged_lapse
from watchclock_timer.features.checkpoints.rules.schedule import Gap, Schedule
from watchclock_timer.features.checkpoints.rules.visits import Maker
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.states import Schedules, sight_of
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.rounds.queries import reader_of
from watchclock_timer.features.rounds.rules.outcomes import Outcome

_GRAVEST_FIRST: tuple[Verdict, ...] = ("missed", "unverified", "excused")


def changed_round(snapshot: Snapshot, outcome: Outcome) -> ChangedVerdict | None:
    counted = outcome.counted
    expected = counted.expected
    reader = reader_of(snapshot, expected.route)
    recounted = reader.without_late_scans(expected)
    without = reader.judged(recounted).first_verdict
    flags = counted.count.flags
    if without is None or (without, recounted.count.flags) == (outcome.first_verdict, flags):
        return None
    times = counted.times
    makers = counted.makers
    sent_late = counted.count.arrived_late
    needed = sent_late.keys() - recounted.times.keys()
    scans = [
        _late_scan(name, times[name], received_at, makers.get(name))
        for name, received_at in sent_late.items()
        # If every point was visited anyway, it is by their times that they changed a flag or a proof.
        if name in needed or not needed
    ]
    return ChangedVerdict(
        name=expected.terms.name,
        round=expected.id,
        checkpoint=None,
        due_at=expected.slot.due,
        verdict=outcome.first_verdict,
        without=without,
        scans=scans,
        flags=list(flags),
        flags_without=list(recounted.count.flags),
    )


def reach_of_gaps(schedules: Iterable[Schedule], period: Span) -> Span:
    """When a scan must have been made to bear on a gap that fell due in the period."""
    start, end = period
    thresholds = (terms.threshold for each in schedules for terms in each.terms if terms.has_threshold)
    longest = max(thresholds, default=0)
    return (start - longest, end + longest)


def changed_gaps(
    snapshot: Snapshot, schedules: Mapping[str, Schedule], late: Mapping[str, list[Visit]], period: Span
) -> Iterator[ChangedVerdict]:
    """The gaps whose verdict late scans changed.

    Each belongs to the period in which it would have been due.
    """
    start, end = period
    for checkpoint, visits in late.items():
        schedule = schedules.get(checkpoint)
        if schedule is None or not any(terms.has_threshold for terms in schedule.terms):
            continue
        for gap in _gaps_without(snapshot, checkpoint, visits):
            if not (gap.is_lapse(snapshot.now) and start <= gap.due < end):
                continue
            if changed := _changed_gap(snapshot, checkpoint, gap, visits):
                yield changed


def _gaps_without(snapshot: Snapshot, checkpoint: str, late: list[Visit]) -> Iterator[Gap]:
    """Those that there would be where the late scans are."""
    ledger = snapshot.ledger
    schedule = snapshot.ledger[Schedules][checkpoint]
    done_to = -FOREVER
    for visit in late:
        if visit.at < done_to:
            continue
        before, after = ledger[VisitStore].punctual_around(checkpoint, visit.at)
        done_to = after or FOREVER
        span = (before or max(schedule.terms[0].since, ledger.head.kept_since), after or snapshot.now)
        for unattended in subtract([span], ledger[VisitStore].present_during(checkpoint, span)):
            yield from schedule.gaps_during(unattended, [], snapshot.now)


def _changed_gap(snapshot: Snapshot, checkpoint: str, gap: Gap, late: list[Visit]) -> ChangedVerdict | None:
    schedule = snapshot.ledger[Schedules][checkpoint]
    start, end = span = gap.span(snapshot.now)
    inside = [visit for visit in late if start < visit.at < end]
    if not inside:
        return None
    without = sight_of(snapshot.ledger, checkpoint, span).verdict(gap.threshold)
    lapses = snapshot.ledger[LapseStore].overlapping_at([checkpoint], span)
    verdicts = {judged_lapse(snapshot, stored).first_verdict for stored in lapses}
    verdict = next((each for each in _GRAVEST_FIRST if each in verdicts), None)
    if verdict == without:
        return None
    return ChangedVerdict(
        name=schedule.terms_at(gap.due).name,
        round=None,
        checkpoint=checkpoint,
        due_at=gap.due,
        verdict=verdict,
        without=without,
        scans=[
            _late_scan(each.via or checkpoint, each.at, each.received_at, _maker_of(each)) for each in inside
        ],
    )


def _late_scan(checkpoint: str, at: int, received_at: int, maker: Maker | None) -> LateScan:
    return LateScan(
        checkpoint=checkpoint,
        at=at,
        received_at=received_at,
        how=maker.how if maker else "device",
        by=maker.name if maker else None,
        by_id=maker.id if maker else None,
        sent_by=maker.sent_by if maker else None,
        time_uncertain=bool(maker and maker.time_uncertain),
    )


def _maker_of(visit: Visit) -> Maker | None:
    if visit.by is None:
        return None
    return Maker(visit.by, visit.by_id, visit.how, visit.sent_by, visit.proof, visit.time_uncertain)
