"""Where things belong once the computer's clock has been put right, when it is not simply a shift."""

from collections.abc import Sequence
from dataclasses import replace

from watchclock_shared.messages.evidence import Mute, Visit
from watchclock_shared.messages.records import STEP_FORWARD
from watchclock_shared.messages.views import Alert
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.shift import Shift
from watchclock_shared.time.spans import Span

from .computer_clock import DRIFT
from .routes import Plan
from .schedule import Schedule
from .sight import BLIND_CAUSES, WHOLE_SITE, Unwatched


def moved_visit(visit: Visit, shift: Shift) -> Visit:
    """One with a length keeps it."""
    moved = _moved_start(visit, shift)
    return replace(moved, until=visit.until and visit.until + moved.at - visit.at)


def _moved_start(visit: Visit, shift: Shift) -> Visit:
    arrival = shift(visit.received_at)
    if visit.at == visit.received_at or not shift.moves(visit.received_at):
        return replace(visit, at=shift(visit.at), received_at=arrival)
    if visit.how != "device":
        # It was dated by its age, which no clock affects.
        return replace(visit, at=visit.at + shift.by, received_at=arrival)
    # The device dated it. Either its clock was right, or it takes its time from this computer.
    at = min((visit.at, visit.at + shift.by), key=lambda claimed: abs(arrival - claimed))
    return replace(visit, at=min(at, arrival), received_at=arrival)


def moved_alert(alert: Alert, shift: Shift) -> Alert:
    """The check-in that withdrew it must go where the visit itself goes."""
    visit = alert.withdrawn_by
    return replace(shift.applied_to(alert), withdrawn_by=visit and moved_visit(visit, shift))


def moved_stretch(stretch: Unwatched, shift: Shift) -> Unwatched | None:
    """None if it never happened."""
    start = shift(stretch.start)
    end = shift(stretch.end)
    if stretch.cause == "asleep" and end - start <= STEP_FORWARD:
        return None  # the clock had only jumped
    if stretch.owner == WHOLE_SITE and stretch.cause in BLIND_CAUSES:
        start = min(start, end - 1)  # however short an outage was, it breaks the watched time
    return replace(stretch, start=start, end=end) if start < end else None


def reopened_outage(shift: Shift, outages: Sequence[Span], began_at: int) -> Unwatched | None:
    """Moving times forward opens a stretch in which nothing was recorded, so it cannot count as watched.

    Usually an outage grows to fill it. But there is none if it was taken for a jump that never happened.
    `outages` and `began_at` have already been moved.
    """
    start = shift.since
    end = shift.since + shift.by
    if shift.by <= 0 or end <= began_at:
        return None
    if any(outage_start <= start and end <= outage_end for outage_start, outage_end in outages):
        return None
    return Unwatched(owner=WHOLE_SITE, start=start, end=end, cause="asleep")


def moved_mute(mute: Mute, shift: Shift, was_ended_early: bool) -> Mute:
    """A mute that ran its course keeps its length, even if its end fell within the stretch that moves."""
    start = shift(mute.start)
    end = shift(mute.end) if was_ended_early else start + mute.end - mute.start
    return replace(mute, start=start, end=end)


def moved_excuse(excused: Span, shift: Shift) -> Span:
    start, end = excused
    if abs(shift.by) > DRIFT:
        return (shift(start), shift(end))
    # Its lapse may be bounded by duty hours or a device's own times, which stay, so it covers both readings.
    return (min(start, shift(start)), max(end, shift(end)))


def moved_schedule(schedule: Schedule, shift: Shift) -> Schedule:
    """Of terms that now start at the same instant, the last holds."""
    by_start = {shift(terms.since): terms for terms in schedule.terms}
    return Schedule(tuple(replace(terms, since=since) for since, terms in by_start.items()))


def moved_plan(plan: Plan, shift: Shift) -> Plan:
    """Of terms that now start at the same instant, the last holds."""
    by_start = {shift(terms.since): terms for terms in plan.terms}
    return Plan(tuple(replace(terms, since=since) for since, terms in by_start.items()))


def misjudged_duty(shift: Shift, now: int) -> Span | None:
    """The time, as it is now dated, in which the screen showed duty by the wrong hours."""
    if abs(shift.by) <= DRIFT:
        return None
    end = now if shift.until == FOREVER else shift(shift.until)
    return (shift(shift.since), end)
