"""The arithmetic of the patrol report."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import sub

from watchclock_shared.features.reports.messages import Figures, UnwatchedTime
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.spans import Span, beyond, clip, length, merge, subtract
from watchclock_shared.vocabulary import Cause
from watchclock_timer.engine.unwatched import spans_of

from .lapses import gap_of
from .schedule import Gap, Terms
from .sight import Sight


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckpointPeriod:
    """What happened at one checkpoint during a report's period."""

    checkpoint: str
    terms: Terms
    duty: list[Span]
    sight: Sight
    visits: list[int]
    covered_visits: list[int]
    stays: list[Span]  # when someone was present
    lapses: list[Lapse]  # all that overlap the period, whenever they fell due
    gaps_while_off: list[Gap]


def fell_due_in(period: Span, lapse: Lapse) -> bool:
    start, end = period
    return start <= lapse.due_at < end


def is_carried_into(period: Span, lapse: Lapse, now: int) -> bool:
    """It is counted in an earlier period, but its overdue time bears on this one's compliance."""
    start, _ = period
    _, end = gap_of(lapse).span(now)
    return lapse.due_at < start < end


def making_up_the_total(points: list[CheckpointPeriod], has_routes: bool) -> list[CheckpointPeriod]:
    """Jobs say nothing about guards, so they make up the total only where there is nothing else.

    A welfare check is for the guard's safety and is no measure of his work, so it never does.
    """
    guarded = [point for point in points if point.terms.kind.is_a_place]
    return guarded if guarded or has_routes else [point for point in points if point.terms.kind.is_pinged]


def unwatched_times(points: list[CheckpointPeriod]) -> list[UnwatchedTime]:
    """Longest first. Time that had two causes counts under both."""
    lengths: Counter[Cause] = Counter()
    for point in points:
        stretches = [*point.sight.blind, *point.sight.doubtful]
        off_duty = subtract([point.sight.span], point.duty)
        for cause in sorted({stretch.cause for stretch in stretches}):
            spans = merge(spans_of(stretch for stretch in stretches if stretch.cause == cause))
            lengths[cause] += length(subtract(spans, off_duty))
    return [UnwatchedTime(cause, _seconds_rounded_up(time)) for cause, time in lengths.most_common() if time]


def figures(point: CheckpointPeriod, period: Span, now: int, in_total: bool) -> Figures:
    sight = point.sight
    counted = [lapse for lapse in point.lapses if fell_due_in(period, lapse)]
    verdicts = [lapse.verdict for lapse in counted]
    missed = [lapse for lapse in point.lapses if lapse.verdict == "missed"]
    not_judged = [gap_of(lapse).span(now) for lapse in point.lapses if lapse.verdict != "missed"]
    watched = subtract(point.duty, spans_of([*sight.blind, *sight.doubtful]))
    judged = subtract(watched, spans_of(sight.mutes) + not_judged)
    overdue = sum(length(clip(_overdue(lapse, now), *period)) for lapse in missed)
    unverified_overdue = _unverified_overdue(point, period, now)
    excused = [gap_of(lapse).span(now) for lapse in point.lapses if lapse.verdict == "excused"]
    unexcused = subtract(point.duty, spans_of(sight.mutes) + excused)
    unattended = subtract(point.duty, point.stays)
    longest_within = _longest_gap(unattended, sorted(point.visits + point.covered_visits))
    longest_lapse = max((length([gap_of(lapse).span(now)]) for lapse in counted), default=0)

    duty_seconds = length(point.duty) // SECOND
    watched_seconds = length(watched) // SECOND
    judged_seconds = length(judged) // SECOND
    overdue_seconds = _seconds_rounded_up(overdue)
    unverified_overdue_seconds = _seconds_rounded_up(length(unverified_overdue))
    # The part is rounded up and the whole is rounded down, which must not leave the part the larger.
    unexcused_seconds = max(length(unexcused) // SECOND, unverified_overdue_seconds)
    compliance = _compliance(overdue_seconds, judged_seconds)
    at_least = _at_least(compliance, unverified_overdue_seconds, unexcused_seconds)
    is_welfare = point.terms.kind.is_a_check_call
    return Figures(
        checkpoint=point.checkpoint,
        name=point.terms.name,
        rule=point.terms.rule,
        threshold_seconds=point.terms.threshold // SECOND,
        visits=len(point.visits),
        covered_visits=len(point.covered_visits),
        missed=verdicts.count("missed"),
        unverified=verdicts.count("unverified"),
        excused=verdicts.count("excused"),
        longest_gap_seconds=max(longest_within, longest_lapse) // SECOND,
        duty_seconds=duty_seconds,
        watched_seconds=watched_seconds,
        judged_seconds=judged_seconds,
        overdue_seconds=overdue_seconds,
        watched_share=_share(watched_seconds, duty_seconds),
        compliance=None if is_welfare else compliance,
        compliance_at_least=None if is_welfare else at_least,
        unverified_overdue_seconds=unverified_overdue_seconds,
        unexcused_seconds=unexcused_seconds,
        carried_over=sum(is_carried_into(period, lapse, now) for lapse in point.lapses),
        in_total=in_total,
    )


def figures_without_threshold(checkpoint: str, terms: Terms, visits: int) -> Figures:
    """For one that was only on routes. With no duty of its own, it adds only its visits to the total."""
    return replace(total([]), checkpoint=checkpoint, name=terms.name, rule=terms.rule, visits=visits)


def total(rows: Sequence[Figures]) -> Figures:
    duty_seconds = sum(row.duty_seconds for row in rows)
    watched_seconds = sum(row.watched_seconds for row in rows)
    judged_seconds = sum(row.judged_seconds for row in rows)
    overdue_seconds = sum(row.overdue_seconds for row in rows)
    unverified_overdue_seconds = sum(row.unverified_overdue_seconds for row in rows)
    unexcused_seconds = sum(row.unexcused_seconds for row in rows)
    compliance = _compliance(overdue_seconds, judged_seconds)
    return Figures(
        checkpoint="",
        name="All checkpoints",
        rule=None,
        threshold_seconds=None,
        visits=sum(row.visits for row in rows),
        covered_visits=sum(row.covered_visits for row in rows),
        missed=sum(row.missed for row in rows),
        unverified=sum(row.unverified for row in rows),
        excused=sum(row.excused for row in rows),
        longest_gap_seconds=max((row.longest_gap_seconds for row in rows), default=0),
        duty_seconds=duty_seconds,
        watched_seconds=watched_seconds,
        judged_seconds=judged_seconds,
        overdue_seconds=overdue_seconds,
        watched_share=_share(watched_seconds, duty_seconds),
        compliance=compliance,
        compliance_at_least=_at_least(compliance, unverified_overdue_seconds, unexcused_seconds),
        unverified_overdue_seconds=unverified_overdue_seconds,
        unexcused_seconds=unexcused_seconds,
        carried_over=sum(row.carried_over for row in rows),
        in_total=True,
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _compliance(overdue: int, judged: int) -> float | None:
    return max(0, 1 - overdue / judged) if judged else None


def _at_least(compliance: float | None, unverified_overdue: int, unexcused: int) -> float | None:
    """The overdue time of unverified lapses scores nothing, and all other time scores `compliance`.

    Adding those lapses to both sides of the usual division would not do: the time before each fell due would
    earn credit, and could lift the lower end above the upper. Nor is the share taken of judged time, since a
    box with no heartbeat has almost none, and one late visit in a punctual month would then read 0%.
    """
    if not unverified_overdue:
        return compliance
    upper_end = 1 if compliance is None else compliance
    return upper_end * (1 - unverified_overdue / unexcused)


def _seconds_rounded_up(duration: int) -> int:
    """Up, so that a lapse never counts for nothing."""
    return -(-duration // SECOND)


def _unverified_overdue(point: CheckpointPeriod, period: Span, now: int) -> list[Span]:
    """All the time after each fell due, blind or not, since at worst nobody came in any of it.

    The nights of a long outage count too, or a longer outage would score better than a short one.
    """
    lapses = [gap_of(lapse) for lapse in point.lapses if lapse.verdict == "unverified"]
    overdue = [(gap.due, gap.span(now)[1]) for gap in lapses]
    while_off = [(gap.due, gap.span(now)[1]) for gap in point.gaps_while_off]
    return clip([*overdue, *subtract(while_off, spans_of(point.sight.mutes))], *period)


def _overdue(lapse: Lapse, now: int) -> list[Span]:
    gap = gap_of(lapse)
    sight = Sight(gap.span(now), blind=lapse.blind, doubtful=lapse.doubtful, mutes=lapse.mutes)
    return beyond(sight.accountable, gap.threshold)


def _longest_gap(duty: list[Span], visits: list[int]) -> int:
    longest = 0
    for start, end in duty:
        inside = visits[bisect_right(visits, start) : bisect_left(visits, end)]
        edges = [start, *inside, end]
        longest = max(longest, *map(sub, edges[1:], edges))
    return longest
