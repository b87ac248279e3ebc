"""Keeps up with how the site stands, for all its control rooms."""

from functools import cache
from importlib.metadata import version
from typing import Generic, TypeVar
from urllib.parse import urlsplit, urlunsplit

from watchclock_notifier.asker import Asker
from watchclock_shared.features.control_room.link import EVERY, SiteState
from watchclock_shared.features.uplink.messages import AskInHand, AskLastDay
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.messages.question import Question
from watchclock_shared.messages.status import Beat
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import MINUTE, SECOND

A = TypeVar("A")
_REST_FACTOR = 100
_LONGEST_REST = 5 * MINUTE


class Latest(Generic[A]):
    """The latest answer to a question. A slow one is asked seldom, so that a large site is not kept busy."""

    def __init__(self, host: Host, question: Question[A], every: int) -> None:
        self.answer: A | None = None
        self._question = question
        self._every = every
        self._running = host.clock.running
        self._asker: Asker[A] = Asker(host)
        self._time = Every(host.clock, 10 * every)  # in case no answer comes
        self._asked_at = 0

    def tick(self) -> None:
        if (answer := self._asker.take_answer()) is not None:
            self.answer = answer
            rest = _REST_FACTOR * (self._running() - self._asked_at)
            self._time.restart(min(max(rest, self._every), _LONGEST_REST))
        elif self._time.due():
            self._asked_at = self._running()
            self._asker.ask(self._question)


class Watching:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._in_hand = Latest(host, AskInHand(), EVERY)
        self._last_day = Latest(host, AskLastDay(), 20 * SECOND)
        self._judged_at: int | None = None  # in running time
        self.head: int | None = None
        """The number of the feed's last entry."""

    def hear(self, beat: Beat) -> None:
        self.head = beat.head
        if beat.judged_until:
            self._judged_at = self._host.clock.running() - max(beat.now - beat.judged_until, 0)

    def tick(self) -> None:
        if self.head is not None:
            self._in_hand.tick()
            self._last_day.tick()

    def judged_seconds_ago(self) -> int | None:
        return None if self._judged_at is None else (self._host.clock.running() - self._judged_at) // SECOND

    def state(self, room: ControlRoom) -> SiteState | None:
        """None until all of it is known."""
        in_hand, last_day = self._in_hand.answer, self._last_day.answer
        if in_hand is None or last_day is None:
            return None
        site = self._host.site
        return SiteState(
            name=site.settings.label,
            timezone=site.zone.key,
            version=_release(),
            role=room.role,
            url=_without_login(site.address) if site.address else None,
            on_duty=in_hand.on_duty,
            routes=in_hand.routes,
            rounds=last_day.rounds,
            night=last_day.night,
        )


@cache
def _release() -> str:
    return version("watchclock")


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))
