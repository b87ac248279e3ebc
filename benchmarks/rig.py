"""What the benchmarks have in common."""

import json
import os
import re
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support import sites
from tests.support.installation import Installation
from tests.support.mosquitto import Mosquitto
from tests.support.waiting import eventually
from watchclock_shared.bus.base import Packet
from watchclock_shared.bus.mqtt import MqttBus
from watchclock_shared.site.load import load_site
from watchclock_shared.time.periods import day_at

HERE = Path(__file__).parent
SECONDS = 10
BOXES = 10  # each token may send 60,000 requests a minute


def site_of(checkpoints: int, threshold: str = "60m") -> list[str]:
    boxes = [sites.device(f"box{number}", heartbeat="1h") for number in range(BOXES)]
    points = [sites.checkpoint(f"p{n}", f"box{n % BOXES}", threshold) for n in range(checkpoints)]
    return boxes + points


@contextmanager
def five_processes(folder: Path, *parts: str) -> Iterator[Any]:
    """Not yet started, apart from Mosquitto."""
    folder.mkdir(exist_ok=True)
    with ExitStack() as held:
        broker = Mosquitto(folder / "broker", container=False)
        held.callback(broker.kill)
        yield held.enter_context(Installation(folder, *parts, broker=broker.start()))


def sync_shim(folder: Path, delay_microseconds: int) -> dict[str, str]:
    """An environment in which each disk sync takes that much longer, and adds a byte to `folder/syncs`."""
    library = folder / "sync_shim.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, HERE / "sync_shim.c", "-ldl"], check=True)
    return {
        "LD_PRELOAD": str(library),
        "SYNC_DELAY": str(delay_microseconds),
        "SYNC_TALLY": str(folder / "syncs"),
    }


@dataclass
class Load:
    requests: int
    rate: float


def wrk(url: str, shape: str, checkpoints: int, seconds: int = SECONDS) -> Load:
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "-s", str(HERE / "check_ins.lua"), url]
    report = subprocess.check_output([*command, "--", shape, str(checkpoints), str(BOXES)], text=True)
    assert "Non-2xx" not in report, report
    assert "Socket errors" not in report, report
    requests = re.search(r"(\d+) requests in", report)
    rate = re.search(r"Requests/sec: +([\d.]+)", report)
    assert requests and rate, report
    return Load(int(requests[1]), float(rate[1]))


class Beats:
    """Listens to the timer, to see how far behind the ledger falls."""

    def __init__(self, site: Any) -> None:
        self.head = 0
        self.judged_until = 0.0
        self.worst_lag = 0.0
        self._bus = MqttBus(site.broker.url())
        self._bus.subscribe("watchclock/test/internal/web/timer/Beat/#", self._hear)

    def __enter__(self) -> "Beats":
        self._bus.start()
        self.wait_for_now()
        self.worst_lag = 0
        return self

    def __exit__(self, *_: object) -> None:
        self._bus.stop()

    def wait_for_now(self) -> None:
        now = time.time()
        eventually(lambda: self.judged_until > now, 60)

    def _hear(self, packet: Packet) -> None:
        beat = json.loads(packet.payload)
        if self.judged_until:
            self.worst_lag = max(self.worst_lag, time.time() - self.judged_until)
        self.head = beat["head"]
        self.judged_until = (beat["judged_until"] or 0) / 1000


def count_as_sealed(site: Any, now: int) -> None:
    """Has a made-up history pass for sealed, as a real one would be, so that the timer has no backlog."""
    midnight, _ = day_at(now, load_site(site.config).zone)
    with closing(sqlite3.connect(site.data / "ledger.db")) as ledger, ledger:
        ledger.execute(
            "UPDATE states SET data = json_set(data, '$.sealed_until', ?) WHERE kind = 'chain'", (midnight,)
        )


def memory_mib(pid: int, measure: str) -> float:
    """`measure` is Pss, VmRSS for all that is resident, or VmHWM for the peak of that."""
    text = Path(f"/proc/{pid}/smaps_rollup").read_text() + Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"^{measure}:\s+(\d+)", text, re.MULTILINE)[0]) / 1024


def processor_seconds(pids: list[int]) -> float:
    """The processor time of those processes, with that of the children that they have waited for."""
    ticks = 0
    for pid in pids:
        after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2]
        times = after_name.split()[11:15]  # utime, stime, cutime and cstime
        ticks += sum(map(int, times))
    return ticks / os.sysconf("SC_CLK_TCK")
