"""The one word for how a checkpoint stands, and when it falls due."""

from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import beyond, subtract
from watchclock_shared.vocabulary import State
from watchclock_timer.engine.unwatched import spans_of

from .schedule import Gap
from .sight import Sight


def due_at(gap: Gap, sight: Sight) -> int:
    """When its clock passes the threshold, if we stay able to see."""
    counting = subtract([(gap.start, FOREVER)], spans_of(sight.blind))
    due, _ = beyond(counting, gap.threshold)[0]
    return due


def due_soon_from(due: int, threshold: int) -> int:
    return due - threshold // 5


def state_of(gap: Gap | None, due: int | None, *, alerted: bool, muted: bool, now: int) -> State:
    """`due` is None while we are blind."""
    if gap is None:
        return "overdue" if alerted else "off_duty"  # a job can fail outside its hours
    if muted:
        return "muted"
    if due is None:
        return "cannot_tell"
    if alerted:
        return "overdue"
    if gap.is_lapse(now):
        return "cannot_tell"
    return "due_soon" if now >= due_soon_from(due, gap.threshold) else "ok"


def state_with_no_threshold(*, is_blind: bool, muted: bool) -> State:
    """It is only on routes, so it is they that can be overdue."""
    if muted:
        return "muted"
    return "cannot_tell" if is_blind else "ok"
