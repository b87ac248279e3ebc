"""Large sites, long histories and long backlogs."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import requests

from tests.support import sites
from tests.support.waiting import eventually
from watchclock.simulation.rehearsal import Rehearsal, check_in
from watchclock_shared.site.load import load_site
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.time.instants import rfc3339

from .rig import BOXES, Beats, count_as_sealed, five_processes, memory_mib, site_of, wrk
from .throughput import CHECKPOINTS, TURNS, check_ins, watchclock

LARGE = 10_000
VISITS_EACH = 500
DOWNLOADS = 5


def _write_hourly_visits(site: Any) -> None:
    """Straight into the tables, since judging five million visits would take minutes."""
    now = wall_time()
    start = now - VISITS_EACH * HOUR
    visits = LARGE * VISITS_EACH
    site.data.mkdir()
    Rehearsal(load_site(site.config), site.data, start).close()
    with closing(sqlite3.connect(site.data / "ledger.db")) as ledger:
        ledger.executescript(f"""
            WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {visits})
            INSERT INTO events (device, source, kind, active, received_at)
                SELECT 'box' || (i % {BOXES}), 'p' || (i % {LARGE}), 'input', 1,
                       {start} + (i / {LARGE} + 1) * {HOUR} FROM n;
            INSERT INTO visits (checkpoint, at, event, device_time, received_at, via, until)
                SELECT source, received_at, number, NULL, received_at, NULL, NULL FROM events ORDER BY 1, 2;
            UPDATE states SET data = json_set(data, '$.last_seen', {now}) WHERE kind = 'checkpoint';
            UPDATE states SET data = json_set(data, '$.last_sign', {now}) WHERE kind = 'device';
            UPDATE states SET data = json_set(data, '$.judged_until', {now}, '$.last_event', {visits})
                WHERE kind = 'head';
        """)
    count_as_sealed(site, now)
    os.sync()


def is_healthy(site: Any) -> bool:
    return all(requests.get(f"{url}/healthz").ok for url in (site.web, site.ingest))


def large_site(folder: Path) -> Iterator[str]:
    small_turns = []
    large_turns = []
    seconds_to_ready = []
    with five_processes(folder / "large", *site_of(LARGE, "2h")) as site:
        _write_hourly_visits(site)
        for number in TURNS:
            small_turns.append(watchclock(folder / str(number), {}))
            started = time.monotonic()
            with Beats(site.start(wait=False)):
                eventually(lambda: is_healthy(site))
            seconds_to_ready.append(time.monotonic() - started)
            large_turns.append(check_ins(site, LARGE))
            site.stop()
    small_rate = median(turn.rate for turn in small_turns)
    large_rate = median(turn.rate for turn in large_turns)
    worst_lag = max(turn.worst_lag_seconds for turn in large_turns)
    yield f"{large_rate:,.0f}/s, {large_rate / small_rate:.2f} of the small site's"
    yield f"ledger at most {worst_lag:.2f} s behind"
    yield f"ready and judging {median(seconds_to_ready):.1f} s after starting"


def history_of_a_large_site(folder: Path) -> Iterator[str]:
    with five_processes(folder, *site_of(LARGE, "2h")) as site:
        _write_hourly_visits(site)
        week_ago = wall_time() - 7 * DAY
        two_hours = {"from": rfc3339(week_ago), "to": rfc3339(week_ago + 2 * HOUR)}
        with Beats(site.start()):
            for what, path, query in [
                ("everything", "/history", {}),
                ("two hours", "/history", two_hours),
                ("a checkpoint", "/history", {"checkpoint": "p7"}),
                ("a checkpoint's two hours", "/history", {"checkpoint": "p7"} | two_hours),
                ("a person", "/history", {"person": "nobody"}),
                ("its raw events then", "/history/events", {"checkpoint": "p7"} | two_hours),
                ("all its raw events", "/history/events", {"checkpoint": "p7"}),
                ("its own page", "/checkpoints/p7", {}),
                ("GET /visits", "visits", two_hours),
            ]:
                replies = [site.api(path, params=query) for _ in range(DOWNLOADS)]
                assert all(reply.ok for reply in replies)
                yield f"{what}: {median(reply.elapsed.total_seconds() for reply in replies) * 1000:.0f} ms"


def _rehearse_a_year(site: Any, now: int) -> None:
    """A round every 45 minutes, which skips one checkpoint in fifty."""
    plan = load_site(site.config)
    random = Random(1)
    start = now - 365 * DAY
    site.data.mkdir()
    rehearsal = Rehearsal(plan, site.data, start)
    for round_start in range(start, now - 45 * MINUTE, 45 * MINUTE):
        for number, point in enumerate(plan.checkpoints):
            if random.random() > 0.02:
                rehearsal.hear(round_start + number * 50 * SECOND, check_in(point, None))
    rehearsal.pulse(wall_time())
    rehearsal.close()


def _download_seconds(site: Any, period: dict[str, str], shape: str) -> float:
    replies = [site.api("report", params=period | {"format": shape}) for _ in range(DOWNLOADS)]
    assert all(reply.ok for reply in replies)
    return float(median(reply.elapsed.total_seconds() for reply in replies))


def month_in_a_year(folder: Path) -> Iterator[str]:
    with five_processes(folder, *site_of(50)) as site:
        now = wall_time()
        _rehearse_a_year(site, now)
        month = {"from": rfc3339(now - 200 * DAY), "to": rfc3339(now - 169 * DAY)}
        with Beats(site.start()) as beats:
            yield f"json: {_download_seconds(site, month, 'json'):.2f} s"
            yield f"csv: {_download_seconds(site, month, 'csv'):.2f} s"
            web = site.processes["web"].pid
            before = memory_mib(web, "VmRSS")
            yield f"pdf: {_download_seconds(site, month, 'pdf'):.2f} s"
            after = memory_mib(web, "VmRSS")
            yield f"web's resident memory: {before:.0f} MiB before {DOWNLOADS} PDFs, {after:.0f} MiB after"
        total = site.api("report", params=month).json()["total"]
        yield f"{total['visits']:,} visits and {total['missed']:,} lapses"
        yield f"judging at most {beats.worst_lag:.2f} s old meanwhile"


def backlog(folder: Path) -> Iterator[str]:
    with five_processes(folder, *site_of(CHECKPOINTS)) as site:
        site.start().kill("timer")
        spooled = 0
        while spooled < 100_000:
            spooled += wrk(site.ingest, "watchclock", CHECKPOINTS, 2).requests
        started = time.monotonic()
        with Beats(site.start("timer", wait=False)):
            yield f"{spooled:,} events drained {time.monotonic() - started:.1f} s after the timer was started"
        ingest_peak = memory_mib(site.processes["ingest"].pid, "VmHWM")
        timer_peak = memory_mib(site.processes["timer"].pid, "VmHWM")
        yield f"peak resident memory: ingest {ingest_peak:.0f} MiB, timer {timer_peak:.0f} MiB"


def large_report(folder: Path) -> Iterator[str]:
    with five_processes(folder, sites.watcher(), sites.target()) as site, Beats(site.start()) as beats:
        site.report()
        for what, first, changes in [
            ("all new", 0, LARGE),
            ("one changed", 1, 2),
            ("all replaced", 50_000, 2 * LARGE),
        ]:
            wanted = beats.head + changes
            started = time.monotonic()
            site.report(*(f"condition-{number}" for number in range(first, first + LARGE)))
            while beats.head < wanted:
                time.sleep(0.005)
            yield f"10,000 conditions, {what}: {time.monotonic() - started:.2f} s from sending to committed"
            time.sleep(15)
