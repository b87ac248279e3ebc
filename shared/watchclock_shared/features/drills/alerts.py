"""What a drill's alert says, and what is said of a period's drills."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import ClassVar, Literal

from watchclock_shared.messages.facts import Facts, Tally, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.counts import say_tally
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.sentence import commas, semicolons, with_stop
from watchclock_shared.text.times import say_duration, say_time
from watchclock_shared.time.durations import SECOND


@dataclass(frozen=True, slots=True, kw_only=True)
class DrillSounded(Facts):
    due_at: Instant
    type: Literal["drill_sounded"] = "drill_sounded"

    def words(self, zone: tzinfo, now: int) -> Words:
        detail = say(
            "Nothing is wrong: this is the daily drill of {time}. "
            "Acknowledge it, to show that a real alarm would be answered.",
            time=say_time(self.due_at, zone, now),
        )
        return Words(say("Drill: this is only a test"), detail, self.due_at)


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
            say("still waiting"): self.waiting,
            say("not answered"): self.unanswered,
            say("could not run"): self.not_run,
        }
        due = self.answered + sum(others.values())
        said = say_counted(
            "{answered} of {count} drills answered",
            "{answered} of {count} drills answered",
            due,
            answered=self.answered,
        )
        if self.slowest_seconds is not None:
            said = commas(said, say_slowest(self.slowest_seconds))
        return with_stop(
            semicolons(said, *(say_tally(count, what) for what, count in others.items() if count))
        )


def say_slowest(seconds: int) -> str:
    return say("the slowest in {duration}", duration=say_duration(seconds * SECOND))
