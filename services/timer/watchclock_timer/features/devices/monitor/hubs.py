"""Cameras and wireless buttons behind a hub, whose own sign of life proves nothing about them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from watchclock_shared.features.devices.records import Heard, Link, Unreadable
from watchclock_shared.features.devices.site import Device
from watchclock_shared.messages.records import Downtime
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.devices.notices import PastSightChanged
from watchclock_timer.features.devices.store import DeviceStates

HUBS = "cameras and buttons behind a hub"


class Hubs(Monitor):
    """Keeps the time in doubt in which nothing vouches for a checkpoint's source. Its subjects are devices.

    Over MQTT, ingest says which those are. A UniFi console vouches for a camera once it has shown that it
    reports that camera's loss, and only while we cannot have missed such a report.
    """

    name = HUBS
    hears = (Heard, Link, Unreadable, Downtime)
    devices = uses(DeviceStates)

    def configure(self, since: int) -> None:
        for name in set(self.subjects()) - self.context.site.device.keys():
            self._lose_track(name)
        for device in self.context.site.devices:
            if not device.mqtt and device.id in self.devices.all:
                self._follow_console(device, since)

    def subjects(self) -> Iterable[str]:
        return [name for name, state in self.devices.all.items() if state.tells_of]

    def hear(self, arrival: Arrival) -> None:
        record = arrival.record
        if arrival.stale:
            return
        if isinstance(record, Downtime):
            for name in self.subjects():
                self._lose_track(name)
        elif isinstance(record, Unreadable) and record.device in self.subjects():
            self._lose_track(record.device)
        elif isinstance(record, Link) and not (record.trouble or record.source):
            now = self.context.now
            self._doubt(record.device, {source: now - ago for source, ago in record.doubted.items()}, now)
        elif isinstance(record, Heard):
            device = self.context.site.device.get(record.device)
            if device and device.format == "unifi" and device.id in self.devices.all:
                self._hear_console(device, record)

    def judge(self, subject: str) -> None:
        """The devices' monitor wakes it when a device goes silent."""
        state = self.devices.get(subject)
        if state and state.silent and state.tells_of:
            self._lose_track(subject)

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        record = arrival.record
        if isinstance(record, Link) and record.doubted:
            return [Unwatched(owner=record.device, start=arrival.at, cause="fault")]
        return []

    def _hear_console(self, device: Device, heard: Heard) -> None:
        state = self.devices[device.id]
        told = {
            fold(event.source): True
            for event in heard.events
            if (event.kind == "video_loss" and event.active) or fold(event.source) in state.tells_of
        }
        if not told.items() <= state.tells_of.items():
            self.devices.put(device.id, replace(state, tells_of=state.tells_of | told))
            self._follow_console(device, self.context.now)

    def _lose_track(self, name: str) -> None:
        state = self.devices[name]
        self.devices.put(name, replace(state, tells_of=dict.fromkeys(state.tells_of, False)))
        if device := self.context.site.device.get(name):
            self._follow_console(device, self.context.now)

    def _follow_console(self, device: Device, at: int) -> None:
        """Any other device that sends over HTTP is no hub, so nothing of it is in doubt."""
        tells_of = self.devices[device.id].tells_of
        points = self.context.site.checkpoints_on[device.id] if device.format == "unifi" else []
        unvouched = (point.sources[0] for point in points if not any(map(tells_of.get, point.sources)))
        self._doubt(device.id, dict.fromkeys(unvouched, at), at)

    def _doubt(self, name: str, doubted: Mapping[str, int], now: int) -> None:
        """Starts and ends the doubt about a device's sources.

        `doubted` has each that is in doubt, and since when.
        """
        state = self.devices.get(name)
        if state is None or doubted.keys() == set(state.doubted):
            return
        self.devices.put(name, replace(state, doubted=tuple(sorted(doubted))))
        for source in sorted(doubted.keys() ^ set(state.doubted)):
            if source in doubted:
                since = max(doubted[source], min(self.ledger.stretches.last_end(name, "hub", source), now))
                self.ledger.stretches.add(Unwatched(owner=name, source=source, start=since, cause="hub"))
            else:
                since = now
                self.ledger.stretches.end(name, "hub", now, source)
            if self.context.now:
                self.context.announce(PastSightChanged(name, source, min(since, self.context.now)))
