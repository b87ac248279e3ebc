"""Starts services with real threads, a real clock and real ports, and stops them again."""

import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from random import SystemRandom
from typing import TYPE_CHECKING, Protocol

from watchclock.options import Options
from watchclock_shared.bus.base import Bus, Packet
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.messages.topics import Topics
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.loop import Lanes, Loop
from watchclock_shared.runtime.resources import return_free_memory, use_one_heap
from watchclock_shared.site.model import Site
from watchclock_shared.site.watch import SiteWatch
from watchclock_shared.storage.files import claim
from watchclock_shared.time.clock import Clock
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import Service

from .online_status import OnlineStatus
from .rivals import Rivals, circle_of, refuse_if_taken
from .site_ids import id_to_use, leave_note, one_at_a_time
from .url_check import url_mistakes_from_subprocess

if TYPE_CHECKING:
    from watchclock_shared.runtime.server import Server

log = logging.getLogger("watchclock")
_POLL = SECOND // 2
_CLOSE_SECONDS = 1.0


class Running(Protocol):
    """A service that has been built. `tick` returns the milliseconds until it is next due."""

    def tick(self) -> int: ...
    def close(self) -> None: ...


class Stack(ExitStack):
    """The services that run in this process: all four under `watchclock up`, or one under `watchclock run`.

    It gives each a thread, a bus connection and, if it needs one, a port. Leaving its `with` block stops
    them in the reverse order. A service's code is imported only when that service starts, to save memory.
    """

    def __init__(self, options: Options) -> None:
        super().__init__()
        self._options = options
        self._memory_broker = MemoryBroker()
        self._servers: dict[Service, Server] = {}
        self._online_statuses: dict[Service, OnlineStatus] = {}
        self._chores: list[Callable[[], None]] = []
        self._site_with_logins: Site | None = None  # the one whose keys the broker was last given
        self.sleep: Callable[[float], object] = time.sleep
        self.rivals: Rivals | None = None
        self.must_restart = False
        """Whether the other services have moved on to a new site id, which this process has to follow."""

    def start(self, services: Sequence[Service]) -> None:
        options = self._options
        options.data.mkdir(parents=True, exist_ok=True)
        for service in services:
            self.enter_context(claim(options.data, service))
        self._watch_site(services)
        if "timer" in services and options.broker_url:
            load_timer = partial(import_module, "watchclock_timer.service")
            refuse_if_taken(self._bus(will=None), self._watch.current.site.id, meanwhile=load_timer)
        if "ingest" in services:
            self._listen("ingest", options.ingest_port, "--ingest-port")
        if "web" in services:
            self._listen("web", options.web_port, "--web-port")
        # They start in this order and stop in the reverse, so ingest runs only while the others do.
        # Web is first, or it would miss the notifier's first status and show it as down until the next.
        builders: dict[Service, Callable[[Host], Running]] = {
            "web": self._web,
            "notifier": self._notifier,
            "timer": self._timer,
            "ingest": self._ingest,
        }
        for service, build in builders.items():
            if service in services:
                self._run(service, build)
        for server in self._servers.values():
            self.callback(server.close)
        self._announcement = Every(Clock(), 10 * SECOND)
        # It stops first, or a chore would open a database that had just been closed.
        self.callback(Loop("site watch").start(self._keep_house).stop, lambda: None, _CLOSE_SECONDS)
        # The objects made so far last as long as the process, so the garbage collector may skip them.
        gc.collect()
        gc.freeze()
        # By default it looks after every 700 new objects, which costs a fifth of the time of a large batch.
        gc.set_threshold(5000)

    def _watch_site(self, services: Sequence[Service]) -> None:
        data = self._options.data
        with one_at_a_time(data):
            self._watch = SiteWatch(
                self._options.config, data, url_mistakes_from_subprocess, partial(id_to_use, data)
            )
            used = self._watch.current.site.id
            wanted = self._watch.waiting_id or used
            for service in services:
                self.enter_context(leave_note(data, service, used, wanted))
        if wanted != used:
            self._chores.append(partial(self._follow_new_id, wanted))

    def _follow_new_id(self, wanted: str) -> None:
        """Restarts a service whose site has a new id.

        Services are seldom all down at once in a restart, so those that came back first go again.
        """
        data = self._options.data
        if self._watch.waiting_id == wanted:
            with one_at_a_time(data):
                self.must_restart = id_to_use(data, wanted) == wanted

    def _listen(self, service: Service, port: int, option: str) -> None:
        import gevent

        from watchclock_shared.runtime.server import on_port

        self._servers[service] = on_port(self._options.host, port, option)
        # Requests are served by greenlets on the main thread, which run only while it sleeps in gevent.
        self.sleep = gevent.sleep

    def _run(self, service: Service, build: Callable[[Host], Running]) -> None:
        loop = Loop(service)
        lanes = Lanes(service)
        self._chores.insert(0, lanes.start_missing)
        status_topic = Topics(self._watch.current.site.id).status(service)
        bus = self._bus(will=Packet(status_topic, b"offline"))
        host = Host(
            service=service,
            data=self._options.data,
            current=self._watch.current,
            bus=bus,
            clock=Clock(),
            random=SystemRandom(),
            post=loop.post,
            lane=lanes,
            circle=circle_of(self._options.data) if self._options.broker_url else "",
        )
        self._online_statuses[service] = OnlineStatus(host, self._options.health_file)
        running = build(host)
        self.callback(loop.stop, running.close, _CLOSE_SECONDS)
        self.callback(bus.stop)
        bus.start()
        loop.start(running.tick)

    def _bus(self, will: Packet | None) -> Bus:
        """The bus for a service. `will` is what the broker publishes for us if the connection is lost."""
        if url := self._options.broker_url:
            from watchclock_shared.bus.mqtt import MqttBus

            return MqttBus(url, will)
        return self._memory_broker.client(will)

    def _ingest(self, host: Host) -> Running:
        from watchclock_ingest.app import IngestApp
        from watchclock_ingest.feature import on_a_thread
        from watchclock_ingest.service import Ingest

        ingest = Ingest(host, spawn=on_a_thread)
        self._servers["ingest"].serve(IngestApp(ingest))
        log.info("Listening for devices at %s", self._options.url(self._options.ingest_port))
        return ingest

    def _timer(self, host: Host) -> Running:
        from watchclock_timer.service import Timer

        from .nightly import Nightly

        nightly = Nightly(self._options, host)
        timer = Timer(host, backups=nightly.status)
        self._chores.append(nightly.tick)
        self.rivals = Rivals(host.bus, host.site.id, started_at=host.clock.wall())
        log.info("Judging the site %s", host.site.id)
        return timer

    def _notifier(self, host: Host) -> Running:
        from watchclock_notifier.service import Notifier

        notifier = Notifier(host)
        self._online_statuses["notifier"].is_well = notifier.is_well
        return notifier

    def _web(self, host: Host) -> Running:
        from watchclock_web.app import create_app
        from watchclock_web.core.accounts.accounts import Accounts
        from watchclock_web.core.accounts.threaded import ThreadedAccounts
        from watchclock_web.core.service import Web
        from watchclock_web.features.people.roster import RosterSender
        from watchclock_web.features.tunnel.doorkeeper import Doorkeeper

        from .welcome import Welcome

        web = Web(host)
        people = Accounts(host.data, host.clock.now)
        web.on_correction = lambda correction: host.lane("accounts")(partial(people.redate, correction))
        accounts = ThreadedAccounts(people)
        self.callback(accounts.close)
        self._chores.append(RosterSender(host, people.badges.roster).tick)
        app = create_app(web, accounts, self._options.ingest_port)
        self._servers["web"].serve(app)
        doorkeeper = Doorkeeper(web, app)
        self.callback(doorkeeper.close)
        self._chores.append(doorkeeper.tick)
        url = self._options.url(self._options.web_port)
        log.info("The wall screen is at %s", url)
        if token := accounts.welcome_token():
            self._chores.append(Welcome(host, url, token).tick)
        if self._options.broker_logins:
            self._chores.append(self._keep_broker_logins)
        return web

    def _keep_broker_logins(self) -> None:
        from .broker_logins import write_key_logins

        site = self._watch.current.site
        if self._options.broker_logins and site is not self._site_with_logins:
            write_key_logins(site, self._options.broker_logins)
            self._site_with_logins = site

    def _keep_house(self) -> int:
        """Reloads an edited site file, renews each `online`, and runs the chores that services added."""
        self._watch.poll()
        if self._announcement.due():
            for status in self._online_statuses.values():
                status.announce()
            if self.rivals:
                self.rivals.announce()
            return_free_memory()
        for chore in self._chores:
            chore()
        return _POLL


def run_until_stopped(
    options: Options, services: Sequence[Service], once_started: Callable[[], None] | None = None
) -> None:
    """Runs the services until Ctrl-C or SIGTERM."""
    use_one_heap()
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: signals.append(received))
    with Stack(options) as stack:
        stack.start(services)
        if once_started:
            once_started()
        while not signals and not stack.must_restart:
            stack.sleep(_POLL / SECOND)
            if stack.rivals:
                stack.rivals.refuse_if_second()
    if not signals:
        log.info("Every service has been restarted, so this one starts again on the new site id")
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    log.info("Stopped")
