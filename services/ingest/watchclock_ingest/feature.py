"""What a feature hands to ingest, and what it is handed."""

import socket
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from werkzeug.routing import Rule

from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import Job
from watchclock_shared.time.durations import SECOND

from .pictures import PictureStore
from .senders import Sender
from .spool import Spool
from .traffic import TrafficLog

if TYPE_CHECKING:
    from .front import Front


W = TypeVar("W", bound="Worker")
CONNECT_PATIENCE = 3 * SECOND

Connect = Callable[[tuple[str, int]], bool]

Spawn = Callable[[str, Job], None]
"""Starts a job of that name, which may last as long as the process."""


def accepts_connection(address: tuple[str, int]) -> bool:
    try:
        socket.create_connection(address, CONNECT_PATIENCE / SECOND).close()
    except (OSError, UnicodeError):
        return False
    return True


def on_a_thread(name: str, job: Job) -> None:
    threading.Thread(target=job, name=name, daemon=True).start()


class Context:
    """The parts of ingest that features use."""

    def __init__(self, host: Host, connect: Connect, spawn: Spawn | None) -> None:
        """A simulation gives no `spawn`, which starts a real thread, and so reaches no broker."""
        self.host = host
        self.connect = connect
        self.spawn = spawn
        self.spool = Spool(host)
        self.pictures = PictureStore(host.data, host.clock.now)
        self.traffic = TrafficLog()
        self.workers: list[Worker] = []

    def worker(self, sort: type[W]) -> W:
        """The worker of that class, for a feature whose paths and worker share something."""
        return next(each for each in self.workers if isinstance(each, sort))


class Worker:
    """Work that needs no request. It runs on the service's own thread."""

    def tick(self) -> None:
        """Called whenever the service wakes."""

    def each_second(self) -> None:
        """Called once a second, just before the spool commits."""

    def close(self) -> None:
        """Called before the spool closes."""


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Plain data, of which a feature gives only what it needs. `features/__init__.py` lists them all."""

    workers: Sequence[Callable[[Context], Worker]] = ()
    paths: Callable[["Front"], Iterable[Rule]] = lambda front: ()
    """Each path's endpoint is its handler, which is given the request and the path's parameters."""
    salvage: Callable[["Front", Sender, str, str], None] = lambda front, sender, head, address: None
    """Keeps what it can of a request that the server could not parse."""
