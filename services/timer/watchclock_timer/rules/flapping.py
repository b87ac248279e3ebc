"""A device's fault that keeps coming back is one alert, not one each time."""

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.durations import MINUTE

from .decisions import Resolve, Wait

WINDOW = 10 * MINUTE


def is_flapping(earlier_starts: int) -> bool:
    """`earlier_starts` counts the fault's other alerts that opened within the last WINDOW."""
    return earlier_starts >= 2


def ending(alert: Alert, now: int) -> Resolve | Wait:
    if alert.well_since is None:
        return Wait("the fault is back")
    if now < alert.well_since + WINDOW:
        return Wait("it may come back again", until=alert.well_since + WINDOW)
    return Resolve("restored" if alert.rule == "event" else "heard", even_if_flapping=True)
