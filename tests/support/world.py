"""All four services' real logic on the in-memory bus and a virtual clock, one step at a time.

With no faults asked for it is a well-behaved site. The same seed always gives the same steps.
"""

import heapq
import itertools
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from random import Random
from unittest import mock

from tests.support.sites import START, site
from watchclock.simulation.rehearsal import VirtualTime
from watchclock_ingest.service import Ingest
from watchclock_notifier.service import Notifier
from watchclock_shared.bus.base import Packet
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.watchers.records import Condition, WatcherReport
from watchclock_shared.messages.alerts import AskAlerts
from watchclock_shared.messages.records import Event
from watchclock_shared.messages.topics import Topics
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.watch import CurrentSite
from watchclock_shared.storage.database import DatabaseFile
from watchclock_shared.storage.disk import Disk
from watchclock_shared.time.durations import FOREVER, SECOND, parse_duration
from watchclock_shared.vocabulary import SERVICES
from watchclock_timer.service import Timer
from watchclock_web.core.service import Web


class Crash(BaseException):
    """Nothing in a service may catch it."""


@dataclass
class Faults:
    """Chances, for each message or step."""

    drop: float = 0
    duplicate: float = 0
    delay: float = 0
    crash: float = 0
    stall: float = 0  # a push's thread hangs, or cannot start, for up to a few minutes


@dataclass
class Process:
    name: str
    host: Host = None
    service: object = None
    alive: bool = True
    next_tick: int = 0
    databases: set = field(default_factory=set)


@dataclass
class Delivery:
    at: int
    target: str
    push: object
    uncertain: bool


class Broker(MemoryBroker):
    def __init__(self, world):
        super().__init__()
        self.world = world

    def route(self, *arguments, **options):
        self.world.crash_point()
        super().route(*arguments, **options)
        self.world.crash_point()

    def carry(self, client, packet):
        world = self.world
        for _ in range(0 if world.chance("drop") else 2 if world.chance("duplicate") else 1):
            delay = world.random.randrange(4000) if world.chance("delay") else 0
            world.later(delay, None, lambda: client.connected and client.receive(packet))


class World(ExitStack):
    def __init__(self, folder, *parts, seed=0, start=START, running=None, **options):
        """With `running`, it joins others that have run for that long, and is left to be run with them."""
        super().__init__()
        self.folder = folder
        self.current = CurrentSite(site(*parts, **options))
        self.time = VirtualTime(start)
        self.time.running = running or 0
        self.random = Random(seed)
        self.faults = Faults()
        self.broker = Broker(self)
        self.broker_up = True
        self.disk = Disk(free=10**11, size=10**12)
        self.idle_step = 0  # raise it, to at most 9 s, to get through a quiet week quickly
        self.processes = {}
        self.delivered = []
        self.attempts = []
        self.pings = []
        self.open_ports = set()
        self.receiver = lambda target, push: "ok"  # or "refuse", "timeout" or "timeout after arriving"
        self.after_commit = lambda process, database: None
        self.after_crash = lambda process: None
        self._steps = []
        self._order = itertools.count()
        self._running = None
        self.enter_context(
            mock.patch.object(DatabaseFile, "write", self._with_crash_points(DatabaseFile.write))
        )
        self.callback(self.power_cut)
        self.power_on()
        if running is None:
            self.run("1s")

    site = staticmethod(site)

    def __getitem__(self, name):
        return self.processes[name].service

    def chance(self, fault):
        odds = getattr(self.faults, fault)
        return odds > 0 and self.random.random() < odds

    def crash_point(self):
        if self._running and self.chance("crash"):
            raise Crash

    def later(self, delay, process, job):
        heapq.heappush(self._steps, (self.time.running + delay, next(self._order), process, job))

    def run(self, duration):
        end = self.time.running + (parse_duration(duration) if isinstance(duration, str) else duration)
        while self._steps and self._steps[0][0] <= end:
            self.next_step()
        self.time.move_to(self.time.now + max(end - self.time.running, 0))
        return self

    @property
    def next_step_at(self):
        return self._steps[0][0] if self._steps else FOREVER

    def next_step(self):
        due, _, process, job = heapq.heappop(self._steps)
        self.time.move_to(self.time.now + due - self.time.running)
        if process is None or process.alive:
            self._step(process, job)

    def _wait(self, future, seconds):
        """A job in a lane waits for an answer, and all else goes on meanwhile, as it would on threads."""
        waiting = self._running
        end = self.time.running + seconds * SECOND
        while not future.done() and self._steps and self._steps[0][0] <= end:
            self.next_step()
        self._running = waiting
        if waiting and not waiting.alive:
            future.cancel()

    def start(self, name):
        if name in self.processes:
            return
        process = self.processes[name] = Process(name)

        def post(job):
            self.later(0, process, lambda: (job(), self._tick(process)))

        bus = self.broker.client(Packet(Topics(self.current.site.id).status(name), b"offline"))
        lane = lambda _: lambda job: self.later(self._wait_in_lane(name), process, job)  # noqa: E731
        random = Random(self.random.random())
        process.host = Host(
            name, self.folder, self.current, bus, self.time.clock(), random, post, lane, durable=False
        )
        post(lambda: self._build(process))

    def crash(self, name):
        if process := self.processes.pop(name, None):
            process.alive = False
            process.host.bus.stop()
            for database in process.databases:
                database.close()
            self.after_crash(process)

    def power_cut(self):
        for name in SERVICES:
            self.crash(name)
        self.broker.retained.clear()

    def power_on(self):
        for name in SERVICES:
            self.start(name)

    def set_broker(self, up):
        if up != self.broker_up:
            self.broker_up = up
            for process in self.processes.values():
                if process.service:
                    process.host.bus.start() if up else process.host.bus.stop()
            if not up:
                self.broker.retained.clear()

    def request(self, record):
        """What ingest's HTTP front does. The future is done at the moment when it would answer 200."""
        process = self.processes.get("ingest")
        if not (process and process.service):
            return None
        process.host.post(process.service.spool.commit)
        return process.service.spool.append(record)

    def event(self, kind, source="gate", device="box", **fields):
        return self.request(Heard(device, [Event(source, kind, **fields)]))

    def report(self, *keys):
        return self.request(
            WatcherReport("certs", [k if isinstance(k, Condition) else Condition(k) for k in keys])
        )

    def ask(self, question, to="timer"):
        future = self.processes["web"].host.rpc.ask(to, question)
        self.run(5)
        return future.result(0)

    def do(self, command, *arguments, role="supervisor"):
        return self.ask(command(*arguments, id=f"{self.random.random()}", author=f"a {role}", role=role))

    def everything(self, question):
        question.limit = 1000
        page = self.ask(question)
        question.cursor = page.next
        return page.items + (self.everything(question) if page.next else [])

    def alerts(self):
        return self.everything(AskAlerts())[::-1]

    def titles(self, target=None):
        return [
            each.push.title.removeprefix("Maple Court: ")
            for each in self.delivered
            if target in (None, each.target)
        ]

    def _wait_in_lane(self, service):
        stalls = service == "notifier" and self.chance("stall")
        return self.random.choice([6, 35, 150]) * SECOND if stalls else 1

    def _build(self, process):
        builders = {
            "ingest": lambda host: Ingest(host, lambda address: address in self.open_ports),
            "timer": lambda host: Timer(host, lambda: self.disk),
            "notifier": lambda host: Notifier(
                host, self._send, lambda url: not self.pings.append(self.time.now), self._wait
            ),
            "web": Web,
        }
        process.service = builders[process.name](process.host)
        if self.broker_up:
            process.host.bus.start()

    def _tick(self, process):
        wait = process.service.tick()
        wait = max(wait, self.idle_step if wait > SECOND // 10 else 1)
        due = self.time.running + wait
        if due < process.next_tick or process.next_tick <= self.time.running:
            process.next_tick = due
            self.later(wait, process, lambda: process.next_tick == due and self._tick(process))

    def _step(self, process, job):
        self._running = process
        try:
            self.crash_point()
            job()
        except Crash:
            self._running = None
            self.crash(process.name)
            self.later(self.random.randrange(200, 8000), None, lambda: self.start(process.name))
        self._running = None

    def _send(self, target, push):
        self.crash_point()
        outcome = self.receiver(target.id, push)
        self.attempts.append((self.time.now, target.id))
        if outcome in ("ok", "timeout after arriving"):
            self.delivered.append(Delivery(self.time.now, target.id, push, outcome != "ok"))
        self.crash_point()
        return PushResult() if outcome == "ok" else PushResult(outcome, uncertain=outcome != "refuse")

    def _with_crash_points(self, write):
        @contextmanager
        def wrapped(database):
            process = self._running
            if process:
                process.databases.add(database)
            with write(database) as connection:
                yield connection
                self.crash_point()
            self.after_commit(process, database)
            self.crash_point()

        return wrapped
