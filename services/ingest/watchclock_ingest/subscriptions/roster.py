"""Keeps a subscriber running for each device that has `mqtt`, as the site file is edited."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from watchclock_ingest.picture_store import PictureStore
from watchclock_ingest.spool import Spool
from watchclock_ingest.traffic import TrafficLog
from watchclock_shared.features.devices.site import Device
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import Job
from watchclock_shared.site.model import Site

if TYPE_CHECKING:
    from .subscriber import Subscriber

Spawn = Callable[[str, Job], None]
"""Starts a job of that name, which may last as long as the process."""
_CLOSE_SECONDS = 0.5


def on_a_thread(name: str, job: Job) -> None:
    threading.Thread(target=job, name=name, daemon=True).start()


class Roster:
    """Each device has its own connection and thread, so that none can hold up another."""

    def __init__(
        self, host: Host, spool: Spool, pictures: PictureStore, traffic: TrafficLog, spawn: Spawn | None
    ) -> None:
        self._host = host
        self._spool = spool
        self._pictures = pictures
        self._traffic = traffic
        self._spawn = spawn
        self._site: Site | None = None
        self._all_started = False
        self._running: dict[str, Subscriber] = {}
        self._leaving: dict[str, Subscriber] = {}

    def tick(self) -> None:
        site = self._host.site
        if self._spawn is None or (site is self._site and self._all_started):
            return
        self._all_started = False
        if site is not self._site:
            self._site = site
            for name, subscriber in list(self._running.items()):
                if not subscriber.follow(site.device.get(name)):
                    self._leaving[name] = self._running.pop(name)
        self._leaving = {name: each for name, each in self._leaving.items() if not each.finished.is_set()}
        for device in site.devices:
            # A new subscriber waits for the old one to leave, since they share a session.
            if device.mqtt and device.id not in self._running and device.id not in self._leaving:
                try:
                    self._start(device, self._spawn)
                except RuntimeError:
                    return  # the computer has no room for a thread just now, so the next tick tries again
        self._all_started = not self._leaving

    def close(self) -> None:
        """A subscriber that is stuck, as on looking up a name, is left behind."""
        subscribers = [*self._running.values(), *self._leaving.values()]
        for subscriber in subscribers:
            subscriber.stop()
        deadline = time.monotonic() + _CLOSE_SECONDS
        for subscriber in subscribers:
            while not subscriber.finished.wait(0.01) and time.monotonic() < deadline:
                self._spool.commit()  # it may be waiting for one, and only this thread commits

    def _start(self, device: Device, spawn: Spawn) -> None:
        # Imported here, so that a site with no such device does not load paho.
        from .subscriber import Subscriber

        subscriber = Subscriber(self._host, device, self._spool, self._pictures, self._traffic)
        spawn(f"subscriber {device.id}", subscriber.run)
        self._running[device.id] = subscriber
