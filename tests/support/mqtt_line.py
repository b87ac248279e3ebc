"""One device's MQTT connection, with no broker."""

from random import Random

from tests.support import sites
from tests.support.users_broker import as_payload, frigate_event
from watchclock.simulation.rehearsal import VirtualTime, virtual_host
from watchclock_ingest.features.devices.subscriptions.intake import Intake
from watchclock_ingest.features.devices.subscriptions.model import Lost, Message
from watchclock_ingest.pictures import PictureStore
from watchclock_ingest.traffic import TrafficLog
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.features.devices.records import Heard, Unreadable
from watchclock_shared.site.watch import CurrentSite

GONE = Lost("unreachable", "The broker has gone")


class Line:
    """One device's intake. Each of `records` and `events` gives what is new since either was asked."""

    def __init__(self, folder, format, more="", settled=True, **keys):
        self.site = sites.site(
            sites.table("device", id="box", format=format, mqtt="mqtt://u:hunter2@host", **keys), more
        )
        self.time = VirtualTime(sites.START)
        bus = MemoryBroker().client(None)
        host = virtual_host("ingest", folder, CurrentSite(self.site), bus, self.time, Random(0))
        self.traffic = TrafficLog()
        self._stored = []
        pictures = PictureStore(folder, host.clock.now)
        self.intake = Intake(host, self.site.devices[0], pictures, self.traffic, self._stored.append)
        if settled:
            self.intake.answered()
            self.records()

    def hear(self, topic, payload, **flags):
        self.intake.hear(Message(topic, as_payload(payload), **flags))
        return self

    def track(self, *arguments, **fields):
        return self.hear("frigate/events", frigate_event(*arguments, at=self.time.now, **fields))

    def wait(self, duration):
        self.time.move_to(self.time.now + duration)

    def records(self):
        records = self._stored[:]
        self._stored.clear()
        return records

    def events(self):
        records = self.records()
        assert not [each for each in records if isinstance(each, Unreadable)]
        events = [event for each in records if isinstance(each, Heard) for event in each.events]
        return [f"{'+' if event.active else '-'}{event.kind} {event.source}" for event in events]

    def notes(self):
        return self.traffic.summary(self.site).requests["box"]
