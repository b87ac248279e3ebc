"""Adds up the hours that were staffed, against those that were asked for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from zoneinfo import ZoneInfo

from watchclock_shared.features.shifts.messages import GuardShift, HoursStaffed, Shortfall
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.spans import Span, clip

from .rules import GRACE, duty_by_headcount


@dataclass(frozen=True, slots=True, kw_only=True)
class StaffingTerms:
    """What `[site] staffed` asked for, from `since`. With no lines it asked for nothing."""

    since: Stamp
    lines: tuple[str, ...] = ()
    guards: tuple[int, ...] = ()
    holidays: tuple[date, ...] = ()
    zone: str = "UTC"

    @staticmethod
    def of(site: Site, since: int) -> "StaffingTerms":
        staffed = site.settings.staffed
        if staffed is None:
            return StaffingTerms(since=since)
        return StaffingTerms(
            since=since,
            lines=staffed.lines,
            guards=staffed.guards,
            holidays=site.holidays,
            zone=site.zone.key,
        )


def hours_staffed(
    all_terms: Sequence[StaffingTerms],
    shifts: Iterable[GuardShift],
    out_of_reach: Iterable[Span],
    period: Span,
) -> HoursStaffed | None:
    """The figures of a period that has passed, or None if it asked for nobody.

    Nobody can sign on while Watchclock is `out_of_reach`, so what is short then is "cannot tell". So is the
    time that the guard is given to sign on afterwards.
    """
    changes: dict[int, Counter[object]] = defaultdict(Counter)

    def note(what: object, spans: Iterable[Span]) -> None:
        for start, end in clip(spans, *period):
            changes[start][what] += 1
            changes[end][what] -= 1

    for guards, window in _windows(all_terms, period):
        note(guards, [window])
    note("on", [(shift.start, shift.end or FOREVER) for shift in shifts])
    note("away", [(start, end + GRACE) for start, end in out_of_reach])

    asked = staffed = unverified = 0
    shortfalls: list[Shortfall] = []
    state: Counter[object] = Counter()
    for start, end in pairwise(sorted(changes)):
        state += changes[start]
        needed = max((each for each in state if isinstance(each, int)), default=0)
        on = min(state["on"], needed)
        asked += needed * (end - start)
        staffed += on * (end - start)
        if on < needed:
            unverified += (needed - on) * (end - start) if state["away"] else 0
            short = Shortfall(
                start=start,
                end=end,
                guards_on=on,
                guards_needed=needed,
                verdict="unverified" if state["away"] else "missed",
            )
            if shortfalls and replace(shortfalls[-1], start=shortfalls[-1].end, end=end) == short:
                short = replace(shortfalls.pop(), end=end)
            shortfalls.append(short)
    if not asked:
        return None
    return HoursStaffed(
        asked_seconds=asked // SECOND,
        staffed_seconds=staffed // SECOND,
        unverified_seconds=unverified // SECOND,
        shortfalls=[each for each in shortfalls if each.end - each.start >= GRACE],
    )


def _windows(all_terms: Sequence[StaffingTerms], period: Span) -> Iterator[tuple[int, Span]]:
    """Each window of the period that needed at least so many guards."""
    for terms, until in zip(all_terms, [*(each.since for each in all_terms[1:]), FOREVER], strict=False):
        for guards, duty in duty_by_headcount(Duty(terms.lines), terms.guards, terms.holidays).items():
            span = max(terms.since, period[0]), min(until, period[1])
            yield from ((guards, window) for window in duty.within(span, ZoneInfo(terms.zone)))
