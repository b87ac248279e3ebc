"""Verifying a year of an ordinary site."""

import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median

from tests.support import sites
from tests.support.installation import Installation
from watchclock.simulation.rehearsal import Rehearsal, check_in
from watchclock_shared.site.load import load_site
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import DAY, HOUR, MINUTE

POINTS = [f"p{number}" for number in range(12)]
POSTS = ["desk", "gate"]


def _walk_a_year(site: Installation) -> str:
    """A round every two hours and a visit to each post every 20 minutes. One visit in 200 is skipped."""
    plan = load_site(site.config)
    random = Random(1)
    now = wall_time()
    start = now - now % DAY - 365 * DAY
    site.data.mkdir()
    rehearsal = Rehearsal(plan, site.data, start)
    visits = 0
    for opens in range(start, now - 2 * HOUR, 2 * HOUR):
        due = [(2 * number + 1, name) for number, name in enumerate(POINTS)]
        due += [(minute, name) for minute in range(0, 120, 20) for name in POSTS]
        for minute, name in sorted(due):
            if random.random() > 0.005:
                rehearsal.hear(opens + minute * MINUTE, check_in(plan.checkpoint[name], None))
                visits += 1
    counts = f"{visits:,} visits, {len(rehearsal.rounds()):,} rounds and {len(rehearsal.lapses()):,} lapses"
    rehearsal.close()
    return counts


def verify_a_year(folder: Path) -> Iterator[str]:
    points = [*(sites.tagged(name, None) for name in POINTS), *(sites.tagged(name, "30m") for name in POSTS)]
    site = Installation(folder, *points, sites.route(checkpoints=POINTS, every="2h", within="45m"))
    yield _walk_a_year(site)
    seconds = []
    for _ in range(3):
        started = time.monotonic()
        verified = site.cli("verify")
        seconds.append(time.monotonic() - started)
        assert verified.returncode == 0, verified
    yield f"{median(seconds):.1f} s: {verified.stdout.splitlines()[0]}"
