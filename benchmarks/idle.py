"""A site of five checkpoints and one target, whose box sends a heartbeat every 30 seconds."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.support import sites
from tests.support.installation import Installation

from .rig import five_processes, memory_mib, processor_seconds, sync_shim

_PARTS = [
    sites.device(heartbeat="30s"),
    sites.target(),
    *(sites.checkpoint(f"p{number}") for number in range(5)),
]


def _measure(site: Any, folder: Path, other_pids: list[int]) -> str:
    site.environment |= sync_shim(folder, 0)
    site.start().api("/")
    time.sleep(15)
    pids = [process.pid for process in site.processes.values()] + other_pids
    sync_tally = folder / "syncs"
    syncs_before = sync_tally.stat().st_size
    processor_before = processor_seconds(pids)
    for _ in range(2):
        site.event(kind="heartbeat")
        time.sleep(30)
    share = (processor_seconds(pids) - processor_before) / 60
    memory = sum(memory_mib(pid, "Pss") for pid in pids)
    syncs = sync_tally.stat().st_size - syncs_before
    return f"{memory:.0f} MiB, {share:.2%} of a core, {syncs} syncs a minute"


def at_rest(folder: Path) -> Iterator[str]:
    with Installation(folder, *_PARTS) as site:
        yield f"watchclock up: {_measure(site, folder, [])}"
    with five_processes(folder / "five", *_PARTS) as site:
        script = site.broker.process.pid
        broker = int(Path(f"/proc/{script}/task/{script}/children").read_text().split()[0])
        yield f"five processes: {_measure(site, folder, [script, broker])}"
