"""The real timer and ledger on a virtual clock, with records handed to it as ingest would."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, Literal, TypeVar, cast
from uuid import uuid4

from watchclock_shared.bus.base import Bus
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.bus.rpc import Rpc
from watchclock_shared.features.checkpoints.messages import AskLapses
from watchclock_shared.features.checkpoints.records import Ping
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.phones.records import Scan, Who
from watchclock_shared.features.rounds.messages import AskRounds, Round
from watchclock_shared.messages.alerts import Alert, AskAlerts
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.question import LONGEST_PAGE, Page, Question
from watchclock_shared.messages.records import Batch, Downtime, Event, Position, Record
from watchclock_shared.messages.status import Beat
from watchclock_shared.messages.topics import Topics
from watchclock_shared.messages.wire import encode
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import at_once
from watchclock_shared.site.model import Site
from watchclock_shared.site.watch import CurrentSite
from watchclock_shared.storage.disk import Disk
from watchclock_shared.time.clock import EARLIEST, Clock
from watchclock_shared.vocabulary import Service
from watchclock_timer.service import Timer

A = TypeVar("A")
_BATCH = 1000
_A_GUARD = Who("A guard", "")  # no one guard, so a scenario's scans answer any welfare check that they reach


def check_in(point: Checkpoint, happened: int | None, arrives_at: int | None = None) -> Record:
    """The record of a visit. A scan is dated by its age, so one that is late needs both times."""
    if point.kind.is_pinged:
        return Ping(point.id, "success")
    if point.device is None:
        age = max(arrives_at - happened, 0) if happened and arrives_at else 0
        how: Literal["tag", "phone"] = "tag" if point.tag else "phone"
        return Scan(id=uuid4().hex, by=_A_GUARD, checkpoint=point.id, how=how, age=age)
    event = Event(point.source or point.id, point.listens_to[0], time=happened)
    return Heard(point.device, [event], time=happened)


class Rehearsal:
    """Stands in for ingest and the web service: it hands the timer records and pulses, and asks it things."""

    def __init__(self, site: Site, data: Path, start: int) -> None:
        self.current = CurrentSite(site)
        self.time = VirtualTime(start, earliest=0)  # a scenario may be set in any year
        self.broker = MemoryBroker()
        self._data = data
        self._random = Random(start)
        self._position = Position("rehearsal", 0)
        self._waiting: list[str] = []
        bus = self.broker.client()
        self.rpc = Rpc(bus, Topics(site.id), "web", self._random)
        self.rpc.on(Beat, lambda _: None, at_once)
        bus.start()
        self._start_timer()
        self.hear(start, Downtime(None, "off"))

    def hear(self, at: int, record: Record) -> None:
        self.time.move_to(at)
        record.at = at
        self.hear_raw(encode(record).decode())

    def hear_raw(self, body: str) -> None:
        """Hands the timer a record that is already JSON, or that only claims to be."""
        self._waiting.append(body)
        if len(self._waiting) >= _BATCH:
            self.pulse(self.time.now)

    def pulse(self, until: int) -> None:
        """Everything before `until` is judged. What happens at that instant may still follow."""
        self.time.move_to(until)
        batch = Batch(self._position, self._position.epoch, self._waiting, until)
        self._position, self._waiting = batch.end, []
        self.timer.take(batch)
        self.timer.tick()

    def ask(self, question: Question[A]) -> A:
        self.pulse(self.time.now)
        return self.rpc.ask("timer", question).result(0)

    def restart_timer(self, at: int, site: Site | None = None) -> None:
        self.pulse(at)
        self.close()
        self.current.site = site or self.current.site
        self._start_timer()

    def alerts(self) -> list[Alert]:
        return list(self._all(AskAlerts(limit=LONGEST_PAGE)))[::-1]

    def lapses(self) -> list[Lapse]:
        return list(self._all(AskLapses(limit=LONGEST_PAGE)))

    def rounds(self) -> list[Round]:
        return list(self._all(AskRounds(limit=LONGEST_PAGE)))

    def close(self) -> None:
        self._bus.stop()
        self.timer.close()

    def _all(self, question: AskAlerts | AskLapses | AskRounds) -> Iterator[Any]:
        while True:
            page = self.ask(cast(Question[Page[Any]], question))
            yield from page.items
            if page.next is None:
                return
            question.cursor = page.next

    def _start_timer(self) -> None:
        self._bus = self.broker.client()
        host = virtual_host("timer", self._data, self.current, self._bus, self.time, self._random)
        self.timer = Timer(host, disk=lambda: Disk(free=1, size=1))
        self._bus.start()


class VirtualTime:
    """Time that moves only when told to. Setting `now` by itself is the computer's clock jumping."""

    def __init__(self, now: int, earliest: int = EARLIEST) -> None:
        self.now = now
        self.running = 0
        self._asleep = 0
        self._earliest = earliest

    def sleep(self, duration: int) -> None:
        self.now += duration
        self._asleep += duration

    def move_to(self, at: int) -> None:
        self.running += at - self.now
        self.now = at

    def clock(self) -> Clock:
        return Clock(
            wall=lambda: self.now,
            running=lambda: self.running,
            elapsed=lambda: self.running + self._asleep,
            earliest=self._earliest,
        )


def virtual_host(
    service: Service, data: Path, current: CurrentSite, bus: Bus, time: VirtualTime, random: Random
) -> Host:
    """Its commits skip the disk sync, so its databases must not hold anything that matters."""
    return Host(service, data, current, bus, time.clock(), random, at_once, lambda _: at_once, durable=False)
