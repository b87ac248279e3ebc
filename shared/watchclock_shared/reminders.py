"""Whether "keep reminding me" would reach anyone. The timer refuses it if not, and pages do not offer it."""

from collections.abc import Iterable

from .messages.views import Alert
from .site.model import Target


def can_remind(alert: Alert, targets: Iterable[Target]) -> bool:
    # A target with `after` hears nothing of an alert until the alert has escalated to it.
    return any(
        target.takes(alert.rule, alert.severity)
        and (not target.after or alert.escalates or target.id in alert.told)
        for target in targets
    )
