"""What a drill's alert says, and what is said of a period's drills."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import ClassVar, Literal

from watchclock_shared.messages.facts import Facts, Tally, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.times import say_duration, say_time
from watchclock_shared.time.durations import SECOND


@dataclass(frozen=True, slots=True, kw_only=True)
class DrillSounded(Facts):
    due_at: Instant
    type: Literal["drill_sounded"] = "drill_sounded"

    def words(self, zone: tzinfo, now: int) -> Words:
        detail = (
            f"Nothing is wrong: this is the daily drill of {say_time(self.due_at, zone, now)}. "
            "Acknowledge it, to show that a real alarm would be answered."
        )
        return Words("Drill: this is only a test", detail, self.due_at)


@dataclass(frozen=True, kw_only=True)
class DrillTally(Tally):
    """How a period's drills went. Each that was due is in one of the four counts."""

    page: ClassVar[str] = "/drills"

    answered: int
    waiting: int
    unanswered: int
    not_run: int
    slowest_seconds: int | None
    type: Literal["drills"] = "drills"

    def words(self) -> str:
        others = {
            "still waiting": self.waiting,
            "not answered": self.unanswered,
            "could not run": self.not_run,
        }
        said = f"{self.answered:,} of {self.answered + sum(others.values()):,} drills answered"
        if self.slowest_seconds is not None:
            said += f", the slowest in {say_duration(self.slowest_seconds * SECOND)}"
        return "; ".join([said, *(f"{count:,} {what}" for what, count in others.items() if count)]) + "."
