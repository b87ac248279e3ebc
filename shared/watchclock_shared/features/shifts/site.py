"""The keys of `[site]` that say when shifts change, and when someone must be on duty."""

from pydantic import Field

from watchclock_shared.site.tables import DutyHours, Table, TimeOfDay
from watchclock_shared.time.durations import HOUR


class ShiftKeys(Table):
    shifts: list[TimeOfDay] = Field([6 * HOUR, 18 * HOUR], min_length=1)
    staffed: DutyHours | None = None
