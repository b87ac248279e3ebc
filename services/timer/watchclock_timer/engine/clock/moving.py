"""Where things belong once the computer's clock has been put right, when it is not simply a shift."""

from collections.abc import Sequence
from dataclasses import replace

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.messages.records import STEP_FORWARD
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.unwatched import BLIND_CAUSES, WHOLE_SITE, Unwatched

from .rules import DRIFT


def moved_visit(visit: Visit, correction: ClockCorrection) -> Visit:
    """Moves a visit by its arrival, and keeps its length if it has one."""
    moved = _moved_start(visit, correction)
    return replace(moved, until=visit.until and visit.until + moved.at - visit.at)


def _moved_start(visit: Visit, correction: ClockCorrection) -> Visit:
    arrival = correction(visit.received_at)
    if visit.at == visit.received_at or not correction.moves(visit.received_at):
        return replace(visit, at=correction(visit.at), received_at=arrival)
    if visit.how != "device":
        # It was dated by its age, which no clock affects.
        return replace(visit, at=visit.at + correction.by, received_at=arrival)
    # The device dated it. Either its clock was right, or it takes its time from this computer.
    at = min((visit.at, visit.at + correction.by), key=lambda claimed: abs(arrival - claimed))
    return replace(visit, at=min(at, arrival), received_at=arrival)


def moved_alert(alert: Alert, correction: ClockCorrection) -> Alert:
    """Moves an alert's times. The check-in that withdrew it goes where the visit itself goes."""
    visit = alert.withdrawn_by
    return replace(correction.applied_to(alert), withdrawn_by=visit and moved_visit(visit, correction))


def moved_stretch(stretch: Unwatched, correction: ClockCorrection) -> Unwatched | None:
    """Moves some unwatched time, or gives None if it turns out never to have happened."""
    start = correction(stretch.start)
    end = correction(stretch.end)
    if stretch.cause == "asleep" and end - start <= STEP_FORWARD:
        return None  # the clock had only jumped
    if stretch.owner == WHOLE_SITE and stretch.cause in BLIND_CAUSES:
        start = min(start, end - 1)  # however short an outage was, it breaks the watched time
    return replace(stretch, start=start, end=end) if start < end else None


def reopened_outage(correction: ClockCorrection, outages: Sequence[Span], began_at: int) -> Unwatched | None:
    """The outage that fills a stretch which moving times forward has opened, if one must be added.

    Usually an outage grows to fill it, but there is none if it was taken for a jump that never happened.
    `outages` and `began_at` have already been moved.
    """
    start = correction.since
    end = correction.since + correction.by
    if correction.by <= 0 or end <= began_at:
        return None
    if any(outage_start <= start and end <= outage_end for outage_start, outage_end in outages):
        return None
    return Unwatched(owner=WHOLE_SITE, start=start, end=end, cause="asleep")


def moved_subject(excused: Span, correction: ClockCorrection) -> Span:
    """Moves the time that an excuse or a reason is about."""
    start, end = excused
    if abs(correction.by) > DRIFT:
        return (correction(start), correction(end))
    # Its lapse may be bounded by duty hours or a device's own times, which stay, so it covers both readings.
    return (min(start, correction(start)), max(end, correction(end)))


def misjudged_duty(correction: ClockCorrection, now: int) -> Span | None:
    """The time, as it is now dated, in which the screen showed duty by the wrong hours."""
    if abs(correction.by) <= DRIFT:
        return None
    end = now if correction.until == FOREVER else correction(correction.until)
    return (correction(correction.since), end)
