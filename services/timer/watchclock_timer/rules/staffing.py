"""When nobody has been signed on for too long of the hours in which someone must be."""

from dataclasses import dataclass

from watchclock_shared.features.shifts.alerts import Unstaffed
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import FOREVER, MINUTE
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.decisions import Open, Resolve, Wait

GRACE = 15 * MINUTE
BRIEF = 2 * MINUTE
"""A restart this short kept nobody from signing on."""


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
