"""How often a sender may send, and how often its refusals are logged."""

from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.time.durations import MINUTE

REQUESTS_A_MINUTE = 60_000
_LINES_A_MINUTE = 30


@dataclass(slots=True)
class _Minute:
    started: int
    requests: int = 0


class RateLimit:
    """Counts each sender's requests, a minute at a time, so that one runaway script cannot fill the disk."""

    def __init__(self) -> None:
        self._minutes: dict[tuple[type, str], _Minute] = {}

    def admit(self, sender: tuple[type, str], now: int) -> None:
        """`sender` is a class and an id, since a device and a watcher may have the same id."""
        minute = self._minutes.get(sender)
        if minute is None or now - minute.started >= MINUTE:
            minute = self._minutes[sender] = _Minute(started=now)
        minute.requests += 1
        if minute.requests > REQUESTS_A_MINUTE:
            raise Refusal(f"Over {REQUESTS_A_MINUTE:,} requests in a minute for this token; slow down", 429)


class LogLimit:
    """Anyone can send a broken request, with no token, so that must not be a way to fill the log."""

    def __init__(self) -> None:
        self._minute_started = 0
        self._lines: set[str] = set()

    def allows(self, line: str, now: int) -> bool:
        """Each line once a minute, and only so many different ones."""
        if not self._lines or now - self._minute_started >= MINUTE:
            self._minute_started = now
            self._lines = set()
        if line in self._lines or len(self._lines) >= _LINES_A_MINUTE:
            return False
        self._lines.add(line)
        return True
