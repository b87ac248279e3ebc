"""What the alerts of watchers know and say."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import say
from watchclock_shared.text.times import say_time


@dataclass(frozen=True, slots=True, kw_only=True)
class ConditionReported(Facts):
    """A watcher reported a condition, perhaps in words of its own."""

    watcher_name: str
    key: str
    title: str | None = None
    detail: str | None = None
    type: Literal["condition_reported"] = "condition_reported"

    def words(self, zone: tzinfo, now: int) -> Words:
        title = self.title or f"{self.watcher_name}: {self.key}"
        return Words(title, self.detail or say("Reported by {watcher}.", watcher=self.watcher_name))


@dataclass(frozen=True, slots=True, kw_only=True)
class WatcherSilent(Facts):
    """A watcher has stopped reporting."""

    watcher_name: str
    last_report_at: Instant | None = None
    type: Literal["watcher_silent"] = "watcher_silent"

    def words(self, zone: tzinfo, now: int) -> Words:
        detail = say(
            "It has never reported, so new problems there would go unnoticed. "
            "If it is Alertmanager or Grafana, send a test alert."
        )
        if self.last_report_at:
            time = say_time(self.last_report_at, zone, now)
            detail = say("No report since {time}, so new problems there would go unnoticed.", time=time)
        return Words(
            say("Watcher stopped: {watcher}", watcher=self.watcher_name), detail, self.last_report_at
        )
