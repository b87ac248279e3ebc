"""`[[report]]` in the site file."""

from typing import Annotated, Literal

from watchclock_shared.site.tables import Destination, Lowered


class ScheduledReport(Destination):
    """`[[report]]`: who is sent the patrol report, and how often."""

    every: Annotated[Literal["shift", "day", "week", "month"], Lowered]
    """`shift`, `day`, `week` or `month`, in the site's zone. A week starts on Monday."""
