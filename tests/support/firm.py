"""A control room and its sites, each a whole `World`, on one virtual clock and a network that can fail."""

import shutil
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from random import Random
from unittest import mock

from tests.support import sites
from tests.support.world import World
from watchclock_ingest.features.control_room.desk import Desk
from watchclock_notifier.features.uplink.line import Line
from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import SiteReport
from watchclock_shared.features.uplink.calling import Answer
from watchclock_shared.messages.alerts import AskAlerts
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.storage.alchemy import read_only
from watchclock_shared.storage.pictures import picture_path
from watchclock_shared.time.durations import FOREVER, SECOND, parse_duration
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.restoring import mark_restored

ROOM_HEADER = '[site]\nid = "hq"\nname = "HQ"\ntimezone = "Asia/Singapore"\n'
_TIMEOUT = 10 * SECOND


@dataclass
class LinkFaults:
    """Chances, for each request and each reply."""

    drop: float = 0
    delay: float = 0
    duplicate: float = 0


@contextmanager
def ledger_of(world):
    with read_only(world.folder / "ledger.db") as connection:
        yield Ledger(connection)


def alerts_of(world, rule=None):
    """Oldest first. It needs no service to be running."""
    with ledger_of(world) as ledger:
        return ledger.alerts.newest_first(AskAlerts(rule=rule), below=None, limit=100_000)[::-1]


def back_up(world):
    with (
        closing(sqlite3.connect(world.folder / "ledger.db")) as ledger,
        closing(sqlite3.connect(world.folder / "backup")) as backup,
    ):
        ledger.backup(backup)


def restore(world):
    """Stops it and brings back its backup."""
    world.power_cut()
    for file in world.folder.glob("ledger.db-*"):
        file.unlink()
    shutil.copy(world.folder / "backup", world.folder / "ledger.db")
    mark_restored(world.folder, world.time.now)


class Firm(ExitStack):
    """`room` is the control room's world. `cut` has the sites whose link is down."""

    def __init__(self, folder, *room_parts, seed=0):
        super().__init__()
        self.random = Random(seed)
        self.faults = LinkFaults()
        self.cut = set()
        self.largest_body = FOREVER  # as a proxy may have it
        self.serves = lambda site: self.room
        self.requests = []  # each that arrived: when, from which world, its method and its body
        self._folder = folder
        self._worlds = {}  # by folder
        self.enter_context(mock.patch.object(Line, "call", lambda line, *request: self._call(line, *request)))
        self.room = self._add("hq", room_parts, header=ROOM_HEADER)
        self.run("1s")

    def add_site(self, folder, *parts, clock_error=0, **options):
        world = self._add(folder, parts, clock_error, **options)
        self.run("1s")
        return world

    def run(self, duration):
        end = self.room.time.running + (parse_duration(duration) if isinstance(duration, str) else duration)
        while True:
            world = min(self._worlds.values(), key=lambda each: each.next_step_at)
            due = min(world.next_step_at, end)
            for each in self._worlds.values():
                each.time.move_to(each.time.now + max(due - each.time.running, 0))
            if world.next_step_at > end:
                return self
            world.next_step()

    def ask(self, question, world=None):
        future = (world or self.room).processes["web"].host.rpc.ask("timer", question)
        self.run(5)
        return future.result(0)

    def do(self, command, *arguments, world=None, author="Ann", role="supervisor"):
        signed = {
            "id": str(self.random.random()),
            "author": author,
            "author_id": f"person:{author}",
            "role": role,
        }
        return self.ask(command(*arguments, **signed), world)

    def pushes(self, target=None):
        return [title.removeprefix("HQ: ") for title in self.room.titles(target)]

    def _add(self, name, parts, clock_error=0, **options):
        folder = self._folder / name
        folder.mkdir(exist_ok=True)
        elapsed = self.room.time.running if self._worlds else 0
        start = sites.START + elapsed + clock_error
        world = World(folder, *parts, seed=self.random.random(), start=start, running=elapsed, **options)
        self._worlds[folder] = self.enter_context(world)
        return world

    def _chance(self, fault):
        return self.random.random() < getattr(self.faults, fault)

    def _carry(self, site, job):
        """It may come late, even after its sender has given up."""
        for _ in range(
            0 if site in self.cut or self._chance("drop") else 2 if self._chance("duplicate") else 1
        ):
            self.room.later(self.random.randrange(2 * _TIMEOUT) if self._chance("delay") else 10, None, job)

    def _call(self, line, method, url, body, then):
        site = self._worlds[line._host.data]
        waiting = [then]

        def finish(answer):
            if waiting:
                line._host.post(partial(waiting.pop(), answer))

        def reply(answer):
            self._carry(site, partial(finish, answer))

        self._carry(site, partial(self._serve, site, method, url.partition("/sites/")[2], body(), reply))
        self.room.later(_TIMEOUT, None, partial(finish, Answer(failure="It does not answer in time")))

    def _serve(self, site, method, path, body, reply):
        """What ingest's HTTP front does."""
        room = self.serves(site)
        ingest = room.processes.get("ingest")
        if not (ingest and ingest.service):
            return reply(Answer(failure="There is no connection to it"))
        if len(body) > self.largest_body:
            return reply(Answer(413))
        self.requests.append((room.time.now, site, method, body))
        token, _, picture = path.partition("/pictures/")
        watched = room.current.site.holder.get(token)
        if watched is None:
            return reply(Answer(401))
        if method == "PUT":
            ingest.service.pictures.save(body, room.current.site.settings)
        if picture:
            return reply(Answer(200 if picture_path(room.folder, picture) else 404))
        desk = ingest.service.worker(Desk)

        def answer(committed=None):
            try:
                reply(
                    Answer(503)
                    if committed and committed.exception()
                    else Answer(200, encode(desk.reply(watched)))
                )
            except Refusal as refusal:
                reply(Answer(refusal.status))

        committed = desk.take(watched, decode(SiteReport, body))
        if committed is None:
            return answer()
        committed.add_done_callback(answer)
        return ingest.host.post(ingest.service.spool.commit)
