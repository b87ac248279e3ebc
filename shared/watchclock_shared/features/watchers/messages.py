"""Questions about watchers."""

from dataclasses import dataclass

from watchclock_shared.messages.question import Page, Paging, Question
from watchclock_shared.messages.wire import Instant


@dataclass(slots=True)
class WatcherView:
    """A script that reports conditions."""

    id: str
    name: str
    silent: bool
    last_report_at: Instant | None
    conditions: int


@dataclass
class AskWatchers(Question[Page[WatcherView]], Paging):
    pass
