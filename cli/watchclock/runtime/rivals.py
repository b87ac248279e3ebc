"""Keeps two sites that share an id and a broker from taking each other's records."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import SystemRandom

from watchclock_shared.bus.base import Bus
from watchclock_shared.bus.rpc import Rpc
from watchclock_shared.errors import Refusal
from watchclock_shared.messages.topics import Topics
from watchclock_shared.runtime.jobs import at_once
from watchclock_shared.storage.files import lasting_secret
from watchclock_shared.time.durations import FOREVER

_ANSWERED_WITHIN_SECONDS = 0.5


def circle_of(data: Path) -> str:
    """The same for all services on one data folder, and different for a copy of it or a restored backup."""
    own = f"{lasting_secret(data / 'folder.key')} {data.stat().st_ino}"
    return hashlib.sha256(own.encode()).hexdigest()[:12]


@dataclass(frozen=True, order=True)
class Claim:
    """One timer's word to any other that it has the site's id. The one that started first keeps it."""

    started_at: int
    run: str


class Rivals:
    """Claims the site's id on a bus, and answers the claims of other timers."""

    def __init__(self, bus: Bus, site_id: str, started_at: int) -> None:
        self._site_id = site_id
        self._rpc = Rpc(bus, Topics(site_id), "timer", SystemRandom(), circle="any")
        self._ours = Claim(started_at, self._rpc.new_id())
        self._has_lost = False
        self._rpc.on(Claim, self._hear, at_once)
        bus.on_connect(self.announce)

    def announce(self) -> None:
        self._rpc.tell("timer", self._ours)

    def refuse_if_second(self) -> None:
        if self._has_lost:
            raise Refusal(
                f'Another Watchclock is already running with the site id "{self._site_id}" on this broker. '
                "Give this site an id of its own, under [site] in its site file, and restart its services"
            )

    def _hear(self, theirs: Claim) -> None:
        if self._ours.started_at < FOREVER and theirs > self._ours:
            self.announce()
        elif theirs.started_at < FOREVER and theirs < self._ours:
            self._has_lost = True


def refuse_if_taken(bus: Bus, site_id: str, meanwhile: Callable[[], object]) -> None:
    """Refuses to start if another timer has this site's id on the broker.

    Asks on a bus of its own before the timer starts, so that one which must refuse publishes nothing.
    """
    rivals = Rivals(bus, site_id, started_at=FOREVER)
    give_up_at = time.monotonic() + _ANSWERED_WITHIN_SECONDS
    bus.start()
    meanwhile()
    time.sleep(max(give_up_at - time.monotonic(), 0))
    bus.stop()
    rivals.refuse_if_second()
