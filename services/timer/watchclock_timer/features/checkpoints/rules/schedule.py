"""A checkpoint's terms over time, and the gaps that follow from them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from zoneinfo import ZoneInfo

from watchclock_shared.features.checkpoints.kinds import CHECKPOINT_KINDS, CheckpointKind, CheckpointRule
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.instants import with_repeated_hour
from watchclock_shared.time.spans import Span, merge
from watchclock_shared.vocabulary import Severity, fold
from watchclock_timer.features.site_file.rules import RETURN_WITHIN


@dataclass(frozen=True, slots=True)
class Cover:
    """Where the visits of a covering checkpoint come from."""

    device: str
    sources: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Terms:
    """What the site file said of a checkpoint from `since` on. The past is judged by its own terms."""

    since: int
    name: str
    rule: CheckpointRule
    device: str | None
    sources: tuple[str, ...]
    threshold: int  # FOREVER if it has none, and is only on routes
    duty: tuple[str, ...]
    zone: str
    kinds: tuple[str, ...]
    covered_by: tuple[str, ...]
    covers: tuple[Cover, ...] = ()
    takes_phones: bool = False
    covered_by_tags: bool = False
    holidays: tuple[date, ...] = ()
    severity: Severity | None = None
    removed: bool = False
    away: bool = False  # it was out of the site file, but soon came back, so its duty went on unseen

    @staticmethod
    def of(point: Checkpoint, site: Site, since: int) -> "Terms":
        covering = [site.checkpoint[name] for name in point.covered_by]
        return Terms(
            since=since,
            name=point.label,
            rule=point.rule,
            device=point.device,
            sources=point.sources,
            threshold=point.threshold or FOREVER,
            duty=point.duty.lines,
            zone=site.zone.key,
            holidays=Duty.parse(point.duty.lines, site.holidays).holidays,
            severity=point.severity,
            kinds=tuple(dict.fromkeys(map(fold, point.listens_to))),
            covered_by=tuple(point.covered_by),
            covers=tuple(Cover(each.device, each.sources) for each in covering if each.device),
            takes_phones=point.takes_phones,
            covered_by_tags=any(each.takes_phones for each in covering),
        )

    @property
    def has_threshold(self) -> bool:
        """Whether it has one. If not, it has no duty of its own, and so no gaps."""
        return self.threshold < FOREVER

    @property
    def has_duty_hours(self) -> bool:
        return not Duty.parse(self.duty).always

    def threshold_from(self, start: int) -> int:
        """The threshold of a gap that starts then.

        A guard has real minutes, but a job runs by the wall clock.
        """
        if not self.kind.is_pinged:
            return self.threshold
        return with_repeated_hour(self.threshold, start, ZoneInfo(self.zone))

    def window_from(self, at: int) -> Span:
        """The duty window that holds `at`, or else the next one."""
        if self.removed or not self.has_threshold:
            return (FOREVER, FOREVER)
        return Duty.parse(self.duty, self.holidays).window_from(at, ZoneInfo(self.zone))

    @property
    def kind(self) -> CheckpointKind:
        return CHECKPOINT_KINDS[self.rule]


@dataclass(frozen=True, slots=True)
class Gap:
    """Duty time with no visit in it. `end` is None while it runs."""

    start: int
    end: int | None
    threshold: int

    def span(self, now: int) -> Span:
        return (self.start, now if self.end is None else self.end)

    @property
    def due(self) -> int:
        return self.start + self.threshold

    def is_lapse(self, now: int) -> bool:
        _, end = self.span(now)
        return end > self.due


@dataclass(frozen=True, slots=True)
class Schedule:
    """All the terms that one checkpoint has had, oldest first. It rests in the ledger as JSON."""

    terms: tuple[Terms, ...]

    @property
    def latest(self) -> Terms:
        return self.terms[-1]

    def amended(self, terms: Terms) -> "Schedule":
        """The schedule with those terms added, or itself if they say the same as the latest."""
        if replace(terms, since=self.latest.since) == self.latest:
            return self
        earlier = [each for each in self.terms if each.since < terms.since]
        if earlier and self.is_taken_up_by(terms) and earlier[-1].removed:
            earlier[-1] = replace(earlier[-1], removed=False, away=True)
        return Schedule((*earlier, terms))

    def is_taken_up_by(self, terms: Terms) -> bool:
        """Whether those terms bring the checkpoint back soon enough for it to go on where it was."""
        latest = self.latest
        back_soon = terms.since - latest.since <= RETURN_WITHIN
        return latest.removed and not terms.removed and terms.rule == latest.rule and back_soon

    def terms_at(self, at: int) -> Terms:
        return self.terms[max(self._index(at), 0)]

    def while_listed(self, visits: list[int]) -> list[int]:
        """Those visits, but for any that were kept in case it came back to the site file, when it did not."""
        if not any(terms.removed for terms in self.terms):
            return visits
        return [at for at in visits if not self.terms_at(at).removed]

    def parts(self, start: int, end: int) -> Iterator[tuple[Terms, Span]]:
        """The terms that were in force from `start` to `end`, each with its share of that time."""
        for index in range(max(self._index(start), 0), self._index(end - 1) + 1):
            since, until = self._in_force(index)
            yield self.terms[index], (max(start, since), min(end, until))

    def on_duty(self, start: int, end: int) -> list[Span]:
        windows = []
        for terms, (since, until) in self.parts(start, end):
            while since < until:
                opens, closes = terms.window_from(since)
                windows.append((max(opens, since), min(closes, until)))
                since = closes
        return merge(windows)

    def window(self, at: int) -> Span | None:
        """The unbroken duty that holds `at`. It carries on across a change of terms."""
        piece = self._piece(at)
        if piece is None:
            return None
        start, end = piece
        while earlier := self._piece(start - 1):
            start, _ = earlier
        while end < FOREVER and (later := self._piece(end)):
            _, end = later
        return (start, end)

    def next_change(self, at: int) -> int:
        """When duty next starts or ends, or the terms next change."""
        index = self._index(at)
        if index < 0:
            return self.terms[0].since
        start, end = self.terms[index].window_from(at)
        _, terms_end = self._in_force(index)
        return min(start if start > at else end, terms_end)

    def gap(self, start: int, end: int | None, now: int) -> Gap:
        """A new threshold applies to the running gap. One that has ended keeps its own."""
        last_instant = now if end is None else end - 1
        return Gap(start, end, self.terms_at(last_instant).threshold_from(start))

    def running_gap(self, quiet_from: int | None, now: int) -> Gap | None:
        """The gap that holds `now`, or None off duty. While someone is present, it has only just begun."""
        window = self.window(now)
        if window is None:
            return None
        duty_start, _ = window
        return self.gap(max(duty_start, min(quiet_from or 0, now)), None, now)

    def gaps_during(self, span: Span, visits: list[int], now: int) -> Iterator[Gap]:
        """The gaps in a span, the first and last cut short at its ends. `visits` are all in it, in order."""
        for duty_start, duty_end in self.on_duty(*span):
            inside = visits[bisect_right(visits, duty_start) : bisect_left(visits, duty_end)]
            for start, end in pairwise([duty_start, *inside, duty_end]):
                yield self.gap(start, end, now)

    def gaps_around(self, at: int, visits: list[int], now: int) -> list[Gap]:
        """The gap that holds `at`, or the two that meet there. `visits` are those nearest to it."""
        window = self.window(at) or self.window(at - 1)
        if window is None:
            return []
        duty_start, duty_end = window
        first = max([duty_start, *(visit for visit in visits if visit < at)])
        last = min([duty_end, *(visit for visit in visits if visit > at)])
        edges = [first, at, last] if at in visits and first < at < last else [first, last]
        return [self.gap(start, end if end <= now else None, now) for start, end in pairwise(edges)]

    def _index(self, at: int) -> int:
        """The index of the terms in force at that time, or -1 before the checkpoint was first configured."""
        return bisect_right(self.terms, at, key=lambda terms: terms.since) - 1

    def _in_force(self, index: int) -> Span:
        until = self.terms[index + 1].since if index + 1 < len(self.terms) else FOREVER
        return (self.terms[index].since, until)

    def _piece(self, at: int) -> Span | None:
        """The duty that holds `at`, as far as it lies under one set of terms."""
        index = self._index(at)
        if index < 0:
            return None
        since, until = self._in_force(index)
        start, end = self.terms[index].window_from(at)
        return (max(since, start), min(until, end)) if start <= at else None


def moved_schedule(schedule: Schedule, correction: ClockCorrection) -> Schedule:
    """Re-dates a checkpoint's terms. Of terms that now start at the same instant, the last holds."""
    by_start = {correction(terms.since): terms for terms in schedule.terms}
    return Schedule(tuple(replace(terms, since=since) for since, terms in by_start.items()))
