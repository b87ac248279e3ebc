"""What the alert for staffed hours with nobody on duty knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.times import say_time


@dataclass(frozen=True, slots=True, kw_only=True)
class Unstaffed(Facts):
    """Nobody has been signed on since this time, though someone had to be and could have been."""

    since: Instant
    type: Literal["unstaffed"] = "unstaffed"

    def words(self, zone: tzinfo, now: int) -> Words:
        since = say_time(self.since, zone, now)
        detail = f"Someone should have been on duty since {since}; if you are here, sign on."
        return Words("Nobody is signed on", detail, self.since)
