"""What ingest tells the timer of watchers."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.messages.records import Record
from watchclock_shared.vocabulary import Severity


@dataclass(slots=True)
class Condition:
    key: str
    title: str | None = None
    detail: str | None = None
    severity: Severity = "warning"


@dataclass(slots=True)
class WatcherReport(Record):
    watcher: str
    conditions: list[Condition]
    time: int | None = None
    at: int = 0
    type: Literal["report"] = "report"


@dataclass(slots=True)
class GroupedAlert:
    """One alert in a webhook. Its times are by the sender's clock."""

    condition: Condition
    firing: bool
    started: int | None = None
    ended: int | None = None
    is_test: bool = False  # someone pressed Grafana's test button, and no end will follow


@dataclass(slots=True)
class AlertGroup:
    id: str
    alerts: list[GroupedAlert]
    rest_resolved: bool = False  # some of its alerts were left out, and all of those have resolved


@dataclass(slots=True)
class WatcherWebhook(Record):
    """A webhook's alerts. Unlike a report, it says nothing of the conditions that it does not name."""

    watcher: str
    group: AlertGroup
    at: int = 0
    type: Literal["webhook"] = "webhook"
