"""Which shift a sign-on is for, when its guard has forgotten it, and when too few have been on."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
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
from watchclock_timer.engine.decisions import Open, Resolve, Restate, Wait
from watchclock_timer.features.alerts.rules import acknowledged

_TOO_LATE_KEPT = 200
EARLY = HOUR
"""Someone who signs on this soon before a shift starts has come for that one."""
STAYS_FOR = HOUR
"""Someone is on duty for this long after his shift, or after the last thing done in his name."""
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


@dataclass(frozen=True, slots=True)
class LastActive:
    at: Stamp = 0
    too_late: tuple[Stamp, ...] = ()  # later deeds, which an earlier one that is still on its way may link up


def with_deed(last: LastActive, deed_at: int, forgotten_after: Callable[[int], int]) -> LastActive:
    """Takes in one more deed. Each counts only if those before it had kept him on duty until then."""
    latest = last.at
    too_late = []
    for at in sorted({*last.too_late, deed_at}):
        if at < forgotten_after(latest):
            latest = max(latest, at)
        else:
            too_late.append(at)
    return LastActive(latest, tuple(too_late[:_TOO_LATE_KEPT]))


def shift_meant(signed_on_at: int, site: Site) -> Span:
    start, end = _shift_at(signed_on_at, site)
    early = min(EARLY, (end - start) // 4)
    return _shift_at(end, site) if end - signed_on_at <= early else (start, end)


def forgotten_at(signed_on_at: int, last_active_at: int, site: Site, starts_edited_at: int) -> int:
    """When they are taken to have gone home without signing off."""
    _, own_end = shift_meant(signed_on_at, site)
    # If they signed on under other shifts, an edit must not find that they forgot some time ago.
    return max(own_end, last_active_at, starts_edited_at) + STAYS_FOR


def is_back_for_another(signed_on_at: int, now: int, site: Site) -> bool:
    """Whether signing on again means a new shift. Otherwise it is a repeat, and changes nothing."""
    start, end = shift_meant(signed_on_at, site)
    # Two taps may fall on either side of the moment at which the next shift becomes the one that is meant.
    long_after = now - signed_on_at >= (end - start) // 2 or now >= end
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
    site: Site
    shifts: Sequence[GuardShift]  # all that have not been over for `GRACE`
    possible_since: int  # since when signing on has been possible; FOREVER while it is not
    told: Unstaffed | None  # what the standing alert says


def duty_by_headcount(staffed: Duty, guards: Sequence[int], holidays: tuple[date, ...]) -> dict[int, Duty]:
    """For each headcount, the hours that need at least so many. `guards` has one for each of the lines."""
    # On a holiday, lines that name holidays take the place of all others, whatever their headcounts.
    holidays = holidays if staffed.on_holidays else ()
    return {
        least: Duty(
            tuple(line for line, each in zip(staffed.lines, guards, strict=True) if each >= least), holidays
        )
        for least in set(guards)
    }


def _staffed_windows(site: Site, at: int) -> list[tuple[Span, int]]:
    """For each headcount, the window that needs at least so many and holds `at`, or else the next."""
    staffed = site.settings.staffed
    duties = duty_by_headcount(staffed, staffed.guards, site.holidays) if staffed else {}
    return [(duty.window_from(at, site.zone), guards) for guards, duty in duties.items()]


def guards_needed(site: Site, at: int) -> int:
    return max((guards for (start, _), guards in _staffed_windows(site, at) if start <= at), default=0)


def staffed_since(site: Site, at: int) -> int:
    """When the staffed hours that hold `at` began, or else when the next begin."""
    return min((start for (start, _), _ in _staffed_windows(site, at)), default=FOREVER)


def needed_from_now(site: Site, now: int) -> int:
    """How many must stay signed on, for no alert to open if nobody else comes."""
    return min(guards_needed(site, now), guards_needed(site, now + GRACE))


def unstaffed(situation: Situation, now: int) -> Open | Restate | Resolve | Wait:
    """Decides on the alert for too few guards. It is told again only if still fewer stay for `GRACE`."""
    site = situation.site
    told = situation.told
    # A sign-on counts at once, even if it is ahead of the time being judged.
    spans = [(min(shift.start, now), _end(shift)) for shift in situation.shifts]

    def guards_on(at: int) -> int:
        return sum(start <= at < end for start, end in spans)

    since = now - GRACE
    facts = Unstaffed(since=since, guards_on=guards_on(now), guards_needed=guards_needed(site, now))
    if told and facts.guards_on >= facts.guards_needed:
        return Resolve("signed_on" if facts.guards_on > told.guards_on else "off_duty")
    if told and facts.guards_on >= told.guards_on and replace(facts, since=told.since) != told:
        return Restate(replace(facts, since=told.since), since=told.since, is_news=True)

    hours = [window for at in (since, now) for window, _ in _staffed_windows(site, at)]
    changes = {at for span in (*spans, *hours) for at in span if since < at < FOREVER}
    has_been_short = all(
        guards_on(at) < min(guards_needed(site, at), told.guards_on if told else FOREVER)
        for at in (since, *changes)
        if at <= now
    )
    if has_been_short and situation.possible_since <= since:
        return Open(facts, since=since, replaces="superseded")
    if situation.possible_since == FOREVER:
        return Wait("nobody can sign on", until=min([now + MINUTE, *(at for at in changes if at > now)]))
    looks = [look for at in (*changes, situation.possible_since) for look in (at, at + GRACE) if look > now]
    return Wait("signing on or off has it judged again", until=min(looks, default=None))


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
