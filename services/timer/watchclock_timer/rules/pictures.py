"""What a device's events say of a camera's picture."""

from collections.abc import Iterable

from watchclock_shared.messages.records import Event
from watchclock_shared.time.spans import Span

from .states import LossReports


def picture_is_lost(event: Event) -> bool | None:
    """None if the event says nothing of its source's picture. Any other active event needs a picture."""
    if event.kind == "video_loss":
        return event.active
    return False if event.active else None


def after_loss_report(last: LossReports | None, merge: int, now: int) -> LossReports:
    """A loss that is said once more after a long time, as after a reboot, is not being repeated."""
    repeating = last is not None and (last.repeating or now - last.latest_at <= last.merge)
    return LossReports(latest_at=now, merge=merge, repeating=repeating)


def repeats_have_stopped(reports: LossReports, unheard: Iterable[Span], now: int) -> bool:
    """At a sign of life. Repeats could have gone on in `unheard`, so the pause is counted from after that."""
    pause_from = max([reports.latest_at, *(end for _, end in unheard)])
    return reports.repeating and now - pause_from > reports.merge
