"""Keeps a subscriber running for each device that has `mqtt`, as the site file is edited."""

import time
from typing import TYPE_CHECKING

from watchclock_ingest.feature import Context, Spawn, Worker
from watchclock_shared.features.devices.site import Device
from watchclock_shared.site.model import Site

if TYPE_CHECKING:
    from .subscriber import Subscriber


_CLOSE_SECONDS = 0.5


class Roster(Worker):
    """Keeps a subscriber running for each device that has `mqtt`.

    Each device has its own connection and thread, so that none can hold up another.
    """

    def __init__(self, ingest: Context) -> None:
        self._ingest = ingest
        self._site: Site | None = None
        self._all_started = False
        self._running: dict[str, Subscriber] = {}
        self._leaving: dict[str, Subscriber] = {}

    def tick(self) -> None:
        site = self._ingest.host.site
        if self._ingest.spawn is None or (site is self._site and self._all_started):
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
                    self._start(device, self._ingest.spawn)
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
                self._ingest.spool.commit()  # it may be waiting for one, and only this thread commits

    def _start(self, device: Device, spawn: Spawn) -> None:
        # Imported here, so that a site with no such device does not load paho.
        from .subscriber import Subscriber

        subscriber = Subscriber(self._ingest, device)
        spawn(f"subscriber {device.id}", subscriber.run)
        self._running[device.id] = subscriber
