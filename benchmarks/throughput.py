"""Durable check-ins a second, beside Pushgateway and bare Flask. Each is the median of three turns."""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from tests.support.waiting import accepts, eventually, free_port

from .rig import HERE, Beats, five_processes, processor_seconds, site_of, sync_shim, wrk

CHECKPOINTS = 180
TURNS = range(3)


@dataclass
class Turn:
    rate: float
    worst_lag_seconds: float
    """The furthest that the ledger fell behind."""
    microseconds: dict[str, float]
    """The processor time that each check-in took, in ingest and in the timer."""


def check_ins(site: Any, checkpoints: int) -> Turn:
    """Every answered request must be in the ledger afterwards."""

    def stored() -> int:
        with closing(sqlite3.connect(site.data / "ledger.db")) as ledger:
            return int(ledger.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()[0])

    def used() -> dict[str, float]:
        return {name: processor_seconds([site.processes[name].pid]) for name in ("ingest", "timer")}

    with Beats(site) as beats:
        before = stored()
        used_before = used()
        load = wrk(site.ingest, "watchclock", checkpoints)
        beats.wait_for_now()
    assert stored() - before >= load.requests
    each = {name: (seconds - used_before[name]) / load.requests * 1e6 for name, seconds in used().items()}
    return Turn(load.rate, beats.worst_lag, each)


def watchclock(folder: Path, environment: dict[str, str]) -> Turn:
    with five_processes(folder, *site_of(CHECKPOINTS)) as site:
        site.environment |= environment
        return check_ins(site.start(), CHECKPOINTS)


def _rate_of(command: list[str], port: int, shape: str, environment: dict[str, str]) -> float:
    with subprocess.Popen(
        command, env=os.environ | environment, cwd=HERE.parent, stderr=subprocess.DEVNULL
    ) as process:
        try:
            eventually(lambda: accepts(port))
            return wrk(f"http://127.0.0.1:{port}", shape, CHECKPOINTS).rate
        finally:
            process.kill()


def _pushgateway(*options: str) -> float:
    port = free_port()
    command = ["prometheus-pushgateway", f"--web.listen-address=127.0.0.1:{port}", "--persistence.file="]
    return _rate_of([*command, *options], port, "pushgateway", {})


def _bare_flask(folder: Path, environment: dict[str, str]) -> float:
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.bare_flask", str(port), str(folder / f"{port}.db")]
    return _rate_of(command, port, "watchclock", environment)


def beside_others(folder: Path) -> Iterator[str]:
    ours = []
    gateway_rates = []
    bare_rates = []
    for number in TURNS:
        ours.append(watchclock(folder / str(number), {}))
        gateway_rates.append(_pushgateway())
        bare_rates.append(_bare_flask(folder, {}))
    rates = [turn.rate for turn in ours]
    rate = median(rates)
    worst_lag = max(turn.worst_lag_seconds for turn in ours)
    gateway = median(gateway_rates)
    unchecked = _pushgateway("--push.disable-consistency-check")
    bare = median(bare_rates)
    yield f"Watchclock {rate:,.0f}/s ({min(rates):,.0f} to {max(rates):,.0f})"
    yield f"ledger at most {worst_lag:.2f} s behind"
    for name in ("ingest", "timer"):
        yield f"{name} {median(turn.microseconds[name] for turn in ours):.0f} µs for each check-in"
    yield f"Pushgateway {gateway:,.0f}/s; Watchclock is {rate / gateway:.2f} times it"
    yield f"Pushgateway without its consistency check {unchecked:,.0f}/s"
    yield f"bare Flask {bare:,.0f}/s; Watchclock is {rate / bare:.2f} of that"


def on_a_slow_disk(folder: Path) -> Iterator[str]:
    slow_disk = sync_shim(folder, delay_microseconds=5000)
    ours = []
    bare_rates = []
    for number in TURNS:
        ours.append(watchclock(folder / str(number), slow_disk))
        bare_rates.append(_bare_flask(folder, slow_disk))
    rate = median(turn.rate for turn in ours)
    worst_lag = max(turn.worst_lag_seconds for turn in ours)
    bare = median(bare_rates)
    yield f"Watchclock {rate:,.0f}/s, ledger at most {worst_lag:.2f} s behind"
    yield f"bare Flask {bare:,.0f}/s; Watchclock is {rate / bare:.2f} of that"
