"""The key of `[site]` that sets the daily drill."""

from watchclock_shared.site.tables import Table, TimeOfDay
from watchclock_shared.time.durations import HOUR

LATEST = HOUR
"""A drill may run this late, so that a restart does not cost the day. Any later, nobody expects it."""


class DrillKeys(Table):
    drill: TimeOfDay | None = None
    """The time of the daily drill, such as `"09:00"`."""
