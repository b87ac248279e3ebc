"""The time that the services act on."""

import time
from collections.abc import Callable

from .durations import SECOND

Ticker = Callable[[], int]
EARLIEST = 1_767_225_600_000
"""The start of 2026. No Watchclock ran before it, so a clock that says otherwise is wrong."""
_JITTER = SECOND // 4
_SAME_MOMENT = 30 * SECOND
# Linux's monotonic clock stops while the computer sleeps. macOS's does not, and macOS has no other.
_COUNTS_SLEEP = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def wall_time() -> int:
    """What the computer's clock says. It may be wrong by years, and be set at any moment."""
    return time.time_ns() // 1_000_000


def running_time() -> int:
    """A count for timeouts. Nothing sets it, and it stops while the computer sleeps."""
    return time.monotonic_ns() // 1_000_000


def elapsed_time() -> int:
    """Real time since the computer started. Nothing sets it, and it includes sleep."""
    return time.clock_gettime_ns(_COUNTS_SLEEP) // 1_000_000


class Clock:
    """Watchclock's own time. It starts as the computer's and runs at real speed, whatever that does next.

    When the computer's clock is set, the timer decides which of the two is right and puts the ledger in
    order. Only then is this clock set: the timer's by the timer, and the others' by its messages.
    """

    def __init__(
        self,
        wall: Ticker = wall_time,
        running: Ticker = running_time,
        elapsed: Ticker = elapsed_time,
        earliest: int = EARLIEST,
    ) -> None:
        self.wall = wall
        self.running = running
        self.elapsed = elapsed
        self.earliest = earliest
        self._offset = max(wall(), earliest) - elapsed()
        self._followed_at = 0  # when the last message that it followed was sent, by the computer's clock

    def now(self) -> int:
        return self.elapsed() + self._offset

    def lead(self) -> int:
        """How far this clock is ahead of the computer's."""
        return self.now() - self.wall()

    def at_least(self, at: int) -> None:
        if at > self.now():
            self._offset = at - self.elapsed()

    def can_follow(self, their_now: int, their_lead: int) -> bool:
        """Whether a message is recent, and was sent since the computer's clock was last set."""
        return abs(self.wall() + their_lead - their_now) <= _SAME_MOMENT

    def follow(self, their_now: int, their_lead: int) -> None:
        """Takes the time from a message. Going by the lead leaves out the time that the message took."""
        sent_at = their_now - their_lead
        is_overtaken = sent_at < self._followed_at <= self.wall()
        if is_overtaken or not self.can_follow(their_now, their_lead):
            return
        self._followed_at = sent_at
        now = self.wall() + their_lead
        if abs(now - self.now()) > _JITTER:
            self._offset = now - self.elapsed()
