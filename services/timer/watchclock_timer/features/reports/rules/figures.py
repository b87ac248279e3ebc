"""The report's figures for checkpoints with a threshold, and its grid of days by hours."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from operator import sub
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import Day, Figures, Hour, UnwatchedTime
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.text.language import say
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import instant, local
from watchclock_shared.time.spans import Span, beyond, clip, length, merge, subtract
from watchclock_shared.vocabulary import Cause
from watchclock_timer.engine.unwatched import spans_of
from watchclock_timer.features.checkpoints.rules.lapses import gap_of
from watchclock_timer.features.checkpoints.rules.schedule import Gap, Terms
from watchclock_timer.features.checkpoints.rules.sight import Sight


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
    """Whether a lapse is counted in an earlier period, but its overdue time bears on this one."""
    start, _ = period
    _, end = gap_of(lapse).span(now)
    return lapse.due_at < start < end


def making_up_the_total(points: list[CheckpointPeriod], has_routes: bool) -> list[CheckpointPeriod]:
    """The checkpoints that the total is of: places, or else jobs if there is nothing else.

    A welfare check is for the guard's safety and is no measure of his work, so it never counts.
    """
    guarded = [point for point in points if point.terms.kind.is_a_place]
    return guarded if guarded or has_routes else [point for point in points if point.terms.kind.is_pinged]


def unwatched_times(points: list[CheckpointPeriod]) -> list[UnwatchedTime]:
    """Duty time that was not watched, by cause and longest first. Time with two causes counts under both."""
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
    """The row of one that was only on routes.

    With no duty of its own, it adds only its visits to the total.
    """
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
        name=say("All checkpoints"),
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
    """Whole seconds, rounded up so that a lapse never counts for nothing."""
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


def heat_map(points: list[CheckpointPeriod], past: Span, period: Span, zone: ZoneInfo, now: int) -> list[Day]:
    """The grid of days by hours. `past` is the part of the report's `period` that has been judged."""
    grid = _Grid(past, zone)
    on_duty: set[Span] = set()
    blind: set[Span] = set()
    for point in points:
        off_duty = subtract([past], point.duty)
        on_duty.update(point.duty)
        blind.update(subtract(spans_of(point.sight.blind), off_duty))
        grid.count_visits(point.visits)
        for lapse in point.lapses:
            overdue = clip([(lapse.due_at, lapse.end or now)], *period)
            for cell in grid.during(overdue):
                setattr(cell, lapse.verdict, getattr(cell, lapse.verdict) + 1)
    for cell in grid.during(merge(on_duty)):
        cell.on_duty = True
    for cell in grid.during(merge(blind)):
        cell.blind = True
    return grid.days


class _Grid:
    """Days by hours in the site's zone. The repeated hour is one cell, and the skipped hour stays empty."""

    def __init__(self, span: Span, zone: ZoneInfo) -> None:
        start, end = span
        self.days: list[Day] = []
        self._cells: list[Hour] = []
        self._starts: list[int] = []
        date = local(start, zone).date()
        midnight = datetime(date.year, date.month, date.day, tzinfo=zone)
        while start < end and instant(midnight) < end:
            day = Day(midnight.date().isoformat(), [Hour() for _ in range(24)])
            self.days.append(day)
            self._cells += day.hours
            self._starts += [instant(midnight + timedelta(hours=hour)) for hour in range(24)]
            midnight += timedelta(days=1)

    def count_visits(self, visits: list[int]) -> None:
        for visit in visits:
            if (following := bisect_right(self._starts, visit)) > 0:
                self._cells[following - 1].visits += 1

    def during(self, spans: list[Span]) -> Iterator[Hour]:
        for start, end in spans:
            first = max(bisect_right(self._starts, start) - 1, 0)
            for index in range(first, bisect_left(self._starts, end)):
                if not self._was_skipped(index):
                    yield self._cells[index]

    def _was_skipped(self, index: int) -> bool:
        """The hour that clocks jump over starts at the same instant as the next."""
        return index + 1 < len(self._starts) and self._starts[index] == self._starts[index + 1]
