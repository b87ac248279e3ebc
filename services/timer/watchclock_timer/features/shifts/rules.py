"""Which shift a sign-on is for, when its guard has forgotten it, and when nobody has been on for too long."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate

from watchclock_shared.features.shifts.alerts import Unstaffed
from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.question import Command
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import DAY, FOREVER, HOUR, MINUTE
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.periods import shift_at
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.decisions import Open, Resolve, Wait
from watchclock_timer.features.alerts.rules import acknowledged

EARLY = HOUR
"""Someone who signs on this soon before a shift starts has come for that one."""
LOOKS_BACK = 4 * DAY
"""The furthest that a handover goes back, which is enough for a long weekend with nobody on."""

GRACE = 15 * MINUTE
BRIEF = 2 * MINUTE
"""A restart this short kept nobody from signing on."""


@dataclass(frozen=True, slots=True)
class Rota:
    """What the site file last said of shifts and staffed hours, by which an edit is told from a restart."""

    starts: tuple[int, ...] = ()
    starts_edited_at: Stamp = 0
    staffed: tuple[str, ...] = ()
    counts_from: Stamp = 0  # no earlier time counts as unstaffed


def shift_meant(signed_on_at: int, site: Site) -> Span:
    start, end = _shift_at(signed_on_at, site)
    early = min(EARLY, (end - start) // 4)
    return _shift_at(end, site) if end - signed_on_at <= early else (start, end)


def forgotten_at(signed_on_at: int, site: Site, starts_edited_at: int) -> int:
    """When they are taken to have forgotten: as the shift after their own ends, since people stay late."""
    _, own_end = shift_meant(signed_on_at, site)
    _, next_end = _shift_at(own_end, site)
    if signed_on_at >= starts_edited_at:
        return next_end
    # They signed on under other shifts, and an edit must not find that they forgot some time ago.
    _, end_after_edit = _shift_at(starts_edited_at, site)
    return max(next_end, end_after_edit)


def is_back_for_another(signed_on_at: int, now: int, site: Site) -> bool:
    """Whether signing on again means a new shift. Otherwise it is a repeat, and changes nothing."""
    start, end = shift_meant(signed_on_at, site)
    # Two taps may fall on either side of the moment at which the next shift becomes the one that is meant.
    long_after = now - signed_on_at >= (end - start) // 2
    return long_after and shift_meant(now, site) != (start, end)


def handover_since(now: int, sign_ons: Iterable[int], site: Site) -> int:
    """The start of the last shift. If nobody worked that one, it is of the last that somebody did."""
    own_start, _ = shift_meant(now, site)
    last_start, _ = _shift_at(own_start - 1, site)
    worked = [start for start, _ in (shift_meant(at, site) for at in sign_ons) if start < own_start]
    return max(worked, default=last_start)


def taken_over(alert: Alert, command: Command, now: int) -> Alert | None:
    """The alert once the next guard has been shown it.

    None for an alert that a handover leaves alone. One that ended because its subject left the site file
    stands again if that returns. It must then still be waiting for someone, so it is left alone as a standing
    one is.
    """
    if alert.status != "resolved" or alert.reason == "removed" or alert.acked_at is not None:
        return None
    seen = acknowledged(alert, command, None, now)
    return replace(seen, escalates=alert.escalates) if seen else None


def _shift_at(at: int, site: Site) -> Span:
    return shift_at(at, site.settings.shifts, site.zone)


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    hours: Span  # the staffed hours that are running, or else the next
    is_anyone_on: bool
    last_signed_off_at: int
    possible_since: int  # since when signing on has been possible; FOREVER while it is not
    is_alerted: bool


def staffed_hours(site: Site, at: int) -> Span:
    """Those that hold `at`, or else the next. They start at FOREVER if there are none."""
    if site.settings.staffed is None:
        return (FOREVER, FOREVER)
    return Duty.parse(site.settings.staffed.lines, site.holidays).window_from(at, site.zone)


def would_be_unstaffed(site: Site, now: int) -> bool:
    """Whether an alert would open if the last person signed off now, and nobody came."""
    start, end = staffed_hours(site, now)
    return start <= now < end - GRACE


def unstaffed(situation: Situation, now: int) -> Open | Resolve | Wait:
    start, end = situation.hours
    if situation.is_alerted:
        if situation.is_anyone_on:
            return Resolve("signed_on")
        if now < start:
            return Resolve("off_duty")
        return Wait("it has been told", until=end)
    if situation.is_anyone_on:
        return Wait("signing off has it judged again")
    if now < start:
        return Wait("nobody is needed yet", until=start)
    if situation.possible_since == FOREVER:
        return Wait("nobody can sign on", until=now + MINUTE)
    since = max(start, situation.last_signed_off_at, situation.possible_since)
    if now < since + GRACE:
        return Wait("there is still time", until=min(since + GRACE, end))
    return Open(Unstaffed(since=since), since=since)


class DutyList:
    """A report asks about thousands of rounds, so no question goes through all the shifts."""

    def __init__(self, shifts: Iterable[GuardShift]) -> None:
        self._shifts = sorted(shifts, key=lambda shift: shift.start)
        self._latest_end_so_far = list(accumulate(map(_end, self._shifts), max))

    def names_during(self, span: Span) -> list[str]:
        """Each person once, in the order of signing on."""
        start, end = span
        first = bisect_left(self._latest_end_so_far, start + 1)
        last = bisect_left(self._shifts, end, key=lambda shift: shift.start)
        names = {shift.by_id: shift.by for shift in self._shifts[first:last] if _end(shift) > start}
        return list(names.values())


def _end(shift: GuardShift) -> int:
    return FOREVER if shift.end is None else shift.end
