"""What the alerts for a failing rule and a wrong clock know and say."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Particulars, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import say
from watchclock_shared.text.times import say_duration, say_when
from watchclock_shared.time.durations import SECOND


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleFailed(Facts):
    """A part of the timer raised an exception. `error` is only its type, since its text may hold anything."""

    part: str
    error: str
    at: Instant
    type: Literal["rule_failed"] = "rule_failed"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            say("Watchclock has a fault with {part}", part=self.part),
            say(
                "That part failed {when} ({error}), so some alerts may be missing; "
                "all that was heard is kept, so have someone restart Watchclock and read its log.",
                when=say_when(self.at, zone, now),
                error=self.error,
            ),
            self.at,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class ClockWrong(Facts):
    """The computer's clock is behind the ledger's time. If it `may_be_right`, an admin is asked."""

    behind_seconds: int
    may_be_right: bool
    type: Literal["clock_wrong"] = "clock_wrong"

    def words(self, zone: tzinfo, now: int) -> Words:
        if not self.may_be_right:
            return Words(
                say("This computer's clock is wrong"),
                say(
                    "It is years behind, so the times shown here and duty hours may be wrong; "
                    "set it, and replace its battery."
                ),
            )
        return Words(
            say("This computer's clock is wrong, or was"),
            say(
                "It went back by {duration}, so the times shown here and duty hours may be wrong; "
                "set it, or say on the Setup page that it is right.",
                duration=say_duration(self.behind_seconds * SECOND),
            ),
        )


@dataclass(frozen=True)
class AboutClock(Particulars):
    type: Literal["clock"] = "clock"

    def about(self) -> str:
        return say("The clock")
