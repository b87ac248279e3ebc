"""What the alert for a web service that takes no scans knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import say
from watchclock_shared.text.times import say_time


@dataclass(frozen=True, slots=True, kw_only=True)
class WebDown(Facts):
    """The web service has not been able to store what phones send since this time."""

    since: Instant
    type: Literal["web_down"] = "web_down"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            say("Watchclock is not taking scans"),
            say(
                "Its web service has been stopped or unable to store since {time}, "
                "so no scan, welfare check or panic from a phone gets through.",
                time=say_time(self.since, zone, now),
            ),
            self.since,
        )
