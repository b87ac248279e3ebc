"""What a target is owed about an alert, and from when."""

from dataclasses import dataclass, replace

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.site.model import Target
from watchclock_shared.time.durations import MINUTE, SECOND

from .model import Delivery, Notice, PushKind

_TIME_TO_PASTE = MINUTE
"""Lines that are cut from the site file are often pasted back, and their alerts then stand again."""


@dataclass(frozen=True, slots=True)
class Owed:
    """The next push to a target about an alert. `due` may be in the future."""

    kind: PushKind
    due: int
    tried: bool = False  # a push that held it has failed


def owed_to(target: Target, delivery: Delivery) -> Owed | None:
    notice = delivery.notices[target.id]
    owed = _next_push(target, delivery, notice)
    if owed and notice.failed_at is not None:
        return replace(owed, tried=True)
    return owed


def _next_push(target: Target, delivery: Delivery, notice: Notice) -> Owed | None:
    alert = delivery.alert
    if notice.gave_up:
        return None
    if alert.reason == "withdrawn":
        return _withdrawal(notice, delivery.heard_at)
    if notice.told_at is None and not alert.seeded:
        if not target.after:
            return Owed("first", delivery.heard_at)
        escalation = _escalation(alert, target.after, delivery.heard_at)
        if escalation or not notice.told_before_rise:
            return escalation
    if alert.status == "resolved":
        return _all_clear(alert, target, notice, delivery.heard_at)
    return _reminder(alert, target, notice)


def _withdrawal(notice: Notice, heard_at: int) -> Owed | None:
    # A push that timed out, or was cut short by a crash, may have arrived all the same.
    may_have_been_told = notice.told_at or notice.told_before_rise or notice.unanswered
    if may_have_been_told and not notice.knows_withdrawn:
        return Owed("withdrawal", heard_at)
    return None


def _escalation(alert: Alert, after: int, heard_at: int) -> Owed | None:
    if not alert.escalates:
        return None
    due = max(alert.escalate_from + after, alert.muted_until or 0)
    if alert.resolved_at is None:
        return Owed("first", max(due, heard_at))
    ended_in_time = alert.resolved_at <= due
    # `due` is past if it did not, even though a clock that was set back since may say otherwise.
    return None if ended_in_time else Owed("first", heard_at)


def _all_clear(alert: Alert, target: Target, notice: Notice, heard_at: int) -> Owed | None:
    was_told = notice.told_at or notice.told_before_rise
    if not target.all_clear or not was_told or notice.knows_over:
        return None
    if alert.reason == "superseded":
        # The problem is not over: a newer alert has taken this one's place.
        return None
    if alert.reason == "removed":
        return Owed("clear", heard_at + _TIME_TO_PASTE)
    return Owed("clear", heard_at)


def _reminder(alert: Alert, target: Target, notice: Notice) -> Owed | None:
    """The sooner of two: one that a person asked for on this alert, and the target's own `remind`."""
    times = []
    awaits_escalation = target.after and not notice.told_at
    if alert.remind_seconds and not awaits_escalation:
        counted_from = max(notice.told_at or 0, alert.remind_from or 0)
        times.append(counted_from + alert.remind_seconds * SECOND)
    if target.remind and notice.told_at and alert.acked_at is None:
        times.append(notice.told_at + target.remind)
    if not times:
        return None
    return Owed("reminder", max(min(times), alert.muted_until or 0))
