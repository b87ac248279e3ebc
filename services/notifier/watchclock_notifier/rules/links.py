"""Whether the link in a push acknowledges an alert, or only opens the screen."""

from collections.abc import Sequence

from watchclock_shared.messages.alerts import Alert

from .model import PushItem, is_own


def alert_to_acknowledge(items: Sequence[PushItem]) -> Alert | None:
    if len(items) != 1:
        # One tap on a digest would acknowledge alerts that its reader has not seen.
        return None
    alert = items[0].alert
    if alert.status == "resolved" or is_own(alert):
        return None
    # A guard's acknowledgement leaves a patrol alert escalating, so a supervisor still needs the link.
    if alert.acked_at and not alert.escalates:
        return None
    return alert
