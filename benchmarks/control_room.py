"""A control room with a thousand simulated sites and two real ones, and its wall open in Chromium."""

import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from tests.support import sites
from tests.support.browser import chromium, signed_in
from tests.support.installation import Installation
from tests.support.receivers import Receiver
from tests.support.waiting import eventually
from watchclock_shared.vocabulary import SERVICES

from .rig import five_processes, memory_mib, processor_seconds

SIMULATED = 1000
REAL = ["maple", "oak"]
SAMPLES = 8
_NOTE_NEW_CARDS = """() => { window.shown = [];
  new MutationObserver(() => requestAnimationFrame(() => shown.push(Date.now() / 1000)))
    .observe(document.querySelector(".cards"), { childList: true }) }"""


def _summary(seconds: list[float]) -> str:
    return f"median {median(seconds):.2f} s, worst {max(seconds):.2f} s"


def _heard_since(room: Any, since: float) -> bool:
    heard = [at for name, at in room.metrics().items() if name.startswith("site_last_heard")]
    return len(heard) == SIMULATED + len(REAL) and min(heard) > since


def _ledger_size(room: Any) -> int:
    with closing(sqlite3.connect(f"file:{room.data / 'ledger.db'}?mode=ro", uri=True)) as ledger:
        return int(
            ledger.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()[0]
        )


def _at_rest(room: Any) -> str:
    script = room.broker.process.pid
    broker = int(Path(f"/proc/{script}/task/{script}/children").read_text().split()[0])
    pids = [*(process.pid for process in room.processes.values()), script, broker]
    processor, size = processor_seconds(pids), _ledger_size(room)
    time.sleep(60)
    share = (processor_seconds(pids) - processor) / 60
    memory = sum(memory_mib(pid, "Pss") for pid in pids)
    grown = _ledger_size(room) - size
    return f"at rest: {share:.0%} of a core, {memory:.0f} MiB, and the ledger grew by {grown:,} bytes"


def _falls(room: Any, site: Any, page: Any) -> Iterator[str]:
    to_the_wall, to_the_site = [], []
    random = Random(1)
    for number in range(SAMPLES):
        time.sleep(0.5 + random.random())
        page.evaluate(_NOTE_NEW_CARDS)
        sent = time.time()
        site.event(source=f"spot{number}", kind="fall")
        time.sleep(0.7)
        to_the_wall.append(eventually(lambda: page.evaluate("shown"))[0] - sent)
        time.sleep(random.random() * 2)
        copy = room.items("alerts", rule="remote")[0]
        sent = time.time()
        room.api(f"alerts/{copy['id']}/ack", "POST")
        eventually(lambda: site.items("alerts", rule="event")[0]["acked_by"])
        to_the_site.append(time.time() - sent)
    yield f"a fall to the wall: {_summary(to_the_wall)}"
    yield f"an acknowledgement to the site: {_summary(to_the_site)}"


def thousand_sites(folder: Path) -> Iterator[str]:
    names = [*REAL, *(f"site{number}" for number in range(SIMULATED))]
    with ExitStack() as held:
        receiver = held.enter_context(Receiver())
        parts = [*map(sites.watched_site, names), sites.target(url=receiver.url())]
        room = held.enter_context(five_processes(folder / "hq", *parts)).add_people("supervisor").start()
        real = []
        for name in REAL:
            (folder / name).mkdir()
            parts = [sites.device(), sites.checkpoint(), sites.control_room(name, at=room.ingest)]
            real.append(held.enter_context(Installation(folder / name, *parts)).start())
        started = time.time()
        fleet = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.fleet", str(room.ingest_port), str(SIMULATED)]
        )
        held.callback(fleet.wait)
        held.callback(fleet.kill)
        page = signed_in(held.enter_context(chromium()), room, "supervisor")
        eventually(lambda: all(each["timezone"] for each in room.items("sites")), 120)
        yield f"all had joined after {time.time() - started:.0f} s"
        time.sleep(20)
        yield _at_rest(room)
        yield from _falls(room, real[0], page)

        for service in SERVICES:
            room.kill(service)
        time.sleep(20)
        started = time.time()
        room.start()
        eventually(lambda: _heard_since(room, started), 120)
        yield f"after a restart, all were back in {time.time() - started:.0f} s"

        killed = time.time()
        real[1].kill("up")
        push = eventually(lambda: [each for each in receiver.accepted if b"Oak is silent" in each.body], 120)[
            0
        ]
        yield f"a killed site was pushed after {push.at - killed:.1f} s"
        time.sleep(10)
        yield f"other sites called silent: {len(room.items('alerts', rule='site_silent')) - 1}"
