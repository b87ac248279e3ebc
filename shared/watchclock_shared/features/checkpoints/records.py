"""What ingest tells the timer of jobs."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.messages.records import Record

Outcome = Literal["success", "failure", "start", "log"]


@dataclass(slots=True)
class Ping(Record):
    checkpoint: str
    outcome: Outcome
    exit_status: int | None = None
    at: int = 0
    type: Literal["ping"] = "ping"
