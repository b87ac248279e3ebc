"""What a feature hands to the notifier, and what it is handed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import dataclass
from typing import Any

from watchclock_shared.messages.status import Beat, NotifierStatus
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import SECOND

from .dispatcher import Dispatcher, Send
from .store import Kind, Store

Wait = Callable[[futures.Future[Any], float], object]
"""Returns when the future is done, or after that many seconds."""


def wait_on_this_thread(future: futures.Future[Any], seconds: float) -> None:
    futures.wait([future], seconds)


@dataclass(frozen=True)
class Context:
    """The parts of the notifier that features use."""

    host: Host
    store: Store
    dispatcher: Dispatcher
    send: Send
    wait: Wait


class Worker(ABC):
    """Sends something other than alerts. It runs on the service's own thread."""

    @abstractmethod
    def hear(self, beat: Beat) -> None:
        """Called with each beat of a timer that can judge."""

    @abstractmethod
    def tick(self) -> None:
        """Called whenever the service wakes, just before the store is saved."""

    def wait(self) -> int:
        """The milliseconds until it next needs a tick, if that may be less than a second."""
        return SECOND

    def add_status(self, status: NotifierStatus) -> NotifierStatus:
        """Adds to what the notifier tells the web service of itself."""
        return status


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Plain data. `features/__init__.py` lists them all."""

    worker: Callable[[Context], Worker]
    entries: Sequence[Kind[Any]] = ()
    """What it keeps in deliveries.db."""
