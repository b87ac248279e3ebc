"""Everything that a service is handed. Services start no threads and read no clock of their own, so that
a simulation can run them step by step."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from .bus import Bus
from .clock import SteadyClock
from .link import Link, Run
from .site import Site
from .site_watch import CurrentSite
from .topics import Topics
from .vocabulary import Service


@dataclass
class Host:
    service: Service
    data: Path
    current: CurrentSite
    bus: Bus
    clock: SteadyClock
    random: Random
    post: Run
    """Runs a job on the service's own thread, and then its `tick`."""
    lane: Callable[[str], Run]
    """A named queue for slow jobs. One lane never waits for another."""
    durable: bool = True
    topics: Topics = field(init=False)
    link: Link = field(init=False)

    def __post_init__(self) -> None:
        self.topics = Topics(self.site.id)
        self.link = Link(self.bus, self.topics, self.service, self.random)

    @property
    def site(self) -> Site:
        return self.current.site


class Every:
    """True once in each period, by running time, so that no change of the clock can stall it."""

    def __init__(self, clock: SteadyClock, period: int, first: int = 0) -> None:
        self._running = clock.running
        self._period = period
        self._next = clock.running() + first

    def due(self) -> bool:
        if self.wait() > 0:
            return False
        self.restart()
        return True

    def wait(self) -> int:
        return self._next - self._running()

    def restart(self) -> None:
        self._next = self._running() + self._period
