"""Durable check-ins a second, beside Pushgateway and bare Flask. Each is the median of three turns."""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from tests.support.waiting import accepts, eventually, free_port

from .rig import HERE, Beats, five_processes, site_of, sync_shim, wrk

CHECKPOINTS = 180
TURNS = range(3)


def check_in_rate(site: Any, checkpoints: int) -> tuple[float, float]:
    """The rate, and the furthest that the ledger fell behind. Every answered request must be in it."""

    def stored() -> int:
        with closing(sqlite3.connect(site.data / "ledger.db")) as ledger:
            return int(ledger.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()[0])

    with Beats(site) as beats:
        before = stored()
        load = wrk(site.ingest, "watchclock", checkpoints)
        beats.wait_for_now()
    assert stored() - before >= load.requests
    return load.rate, beats.worst_lag


def watchclock(folder: Path, environment: dict[str, str]) -> tuple[float, float]:
    with five_processes(folder, *site_of(CHECKPOINTS)) as site:
        site.environment |= environment
        return check_in_rate(site.start(), CHECKPOINTS)


def _other(command: list[str], port: int, shape: str, environment: dict[str, str]) -> float:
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
    return _other([*command, *options], port, "pushgateway", {})


def _bare_flask(folder: Path, environment: dict[str, str]) -> float:
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.bare_flask", str(port), str(folder / f"{port}.db")]
    return _other(command, port, "watchclock", environment)


def beside_others(folder: Path) -> Iterator[str]:
    turns = [(*watchclock(folder / str(turn), {}), _pushgateway(), _bare_flask(folder, {})) for turn in TURNS]
    ours, lags, gateway, bare = zip(*turns, strict=True)
    yield f"Watchclock {median(ours):,.0f}/s ({min(ours):,.0f} to {max(ours):,.0f})"
    yield f"ledger at most {max(lags):.2f} s behind"
    yield f"Pushgateway {median(gateway):,.0f}/s; Watchclock is {median(ours) / median(gateway):.2f} times it"
    unchecked = _pushgateway("--push.disable-consistency-check")
    yield f"Pushgateway without its consistency check {unchecked:,.0f}/s"
    yield f"bare Flask {median(bare):,.0f}/s; Watchclock is {median(ours) / median(bare):.2f} of that"


def on_a_slow_disk(folder: Path) -> Iterator[str]:
    slow = sync_shim(folder, 5000)
    turns = [(*watchclock(folder / str(turn), slow), _bare_flask(folder, slow)) for turn in TURNS]
    ours, lags, bare = zip(*turns, strict=True)
    yield f"Watchclock {median(ours):,.0f}/s, ledger at most {max(lags):.2f} s behind"
    yield f"bare Flask {median(bare):,.0f}/s; Watchclock is {median(ours) / median(bare):.2f} of that"
