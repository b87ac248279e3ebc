"""The drill's test alarm, on its way from ingest to the timer."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.messages.records import Record


@dataclass(slots=True, kw_only=True)
class DrillAlarm(Record):
    type: Literal["drill"] = "drill"
    at: int = 0
