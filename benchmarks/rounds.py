"""A site of 200 routes of 50 points, with a year of rounds behind it."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from tests.support import sites
from tests.support.receivers import Receiver
from tests.support.waiting import eventually
from tests.support.wrong_clock import WrongClock
from watchclock.simulation.rehearsal import Rehearsal, check_in
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.rounds.messages import AskRounds
from watchclock_shared.site.load import load_site
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.time.instants import rfc3339

from .rig import BOXES, Beats, count_as_sealed, five_processes
from .scale import DOWNLOADS, is_healthy
from .throughput import TURNS, check_ins, watchclock

ROUTES = 200
POINTS = 50
EVERY = 2 * HOUR
WITHIN = 90 * MINUTE
EARLY = 10 * MINUTE
HISTORY = 365 * DAY
WITH_VISITS = 5
"""So many routes have a whole year of visits. For all of them that would be 44 million rows."""
RECENT = 30 * DAY
"""The others have visits for so long. All have a year of rounds."""


def _site(routes: int = ROUTES, each: int = POINTS) -> list[str]:
    parts = [sites.device(f"box{number}", heartbeat="1h") for number in range(BOXES)]
    parts += [sites.route_points(f"p{n}", device=f"box{n % BOXES}") for n in range(routes * each)]
    for route in range(routes):
        points = [f"p{route * each + n}" for n in range(each)]
        parts.append(sites.route(f"r{route}", points, every="2h", within="90m"))
    return parts


def _write_a_year(site: Any, now: int, is_sealed: bool = True) -> None:
    """Straight into the tables. Each round takes a minute a point, and one in ten skips its last point."""
    this_round = now - now % EVERY  # the site's zone is a whole number of rounds from UTC
    start = this_round - HISTORY
    last = this_round - EVERY
    count = (this_round - start) // EVERY
    times = ", ".join(f"opens + {n * MINUTE}" for n in range(POINTS - 1))
    last_time = f"CASE WHEN skips THEN NULL ELSE opens + {(POINTS - 1) * MINUTE} END"
    site.data.mkdir()
    Rehearsal(load_site(site.config), site.data, start).close()
    with closing(sqlite3.connect(site.data / "ledger.db")) as ledger:
        ledger.executescript(f"""
            CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 10000)
                SELECT i FROM n;
            CREATE TEMP TABLE slots AS
                SELECT {start} + i * {EVERY} AS opens, i % 10 = 0 AS skips FROM n WHERE i < {count};
            INSERT INTO rounds (route, due, opens, number, closes, count)
                SELECT 'r' || i, opens + {WITHIN}, opens, (opens + {8 * HOUR}) % {DAY} / {EVERY} + 1,
                       opens + {EVERY - EARLY}, json_object('times', json_array({times}, {last_time}))
                FROM n CROSS JOIN slots WHERE i < {ROUTES};
            INSERT INTO visits (checkpoint, at, event, received_at)
                SELECT 'p' || i, opens + i % {POINTS} * {MINUTE}, 0, opens + i % {POINTS} * {MINUTE}
                FROM n CROSS JOIN slots
                WHERE (i < {WITH_VISITS * POINTS} OR opens >= {this_round - RECENT})
                    AND NOT (skips AND i % {POINTS} = {POINTS - 1});
            UPDATE states SET data = json_set(
                data,
                '$.stored_to', json_array({last + WITHIN}, {last}, {DAY // EVERY}),
                '$.judged_to', {this_round - EARLY},
                '$.alerted', (SELECT route || '.' || opens || '.' || number FROM rounds
                              WHERE route = states.id AND due = {last + WITHIN})
            ) WHERE kind = 'route';
            UPDATE states SET data = json_set(data, '$.last_sign', {now}) WHERE kind = 'device';
            UPDATE states SET data = json_set(data, '$.judged_until', {now}) WHERE kind = 'head';
        """)
    if is_sealed:
        count_as_sealed(site, now)
    os.sync()


def _seconds_to_get(site: Any, path: str, query: dict[str, str]) -> float:
    replies = [site.api(path, params=query) for _ in range(DOWNLOADS)]
    assert all(reply.ok for reply in replies), replies[0].text
    return float(median(reply.elapsed.total_seconds() for reply in replies))


def check_ins_on_routes(folder: Path) -> Iterator[str]:
    small_turns = []
    large_turns = []
    with five_processes(folder / "large", *_site()) as site:
        _write_a_year(site, wall_time())
        for number in TURNS:
            small_turns.append(watchclock(folder / str(number), {}))
            with Beats(site.start(wait=False)):
                eventually(lambda: is_healthy(site))
            large_turns.append(check_ins(site, ROUTES * POINTS))
            site.stop()
    small_rate = median(turn.rate for turn in small_turns)
    large_rate = median(turn.rate for turn in large_turns)
    yield f"{large_rate:,.0f}/s, {large_rate / small_rate:.2f} of the small site's"
    yield f"ledger at most {max(turn.worst_lag_seconds for turn in large_turns):.2f} s behind"


def sealing_a_year(folder: Path) -> Iterator[str]:
    """As at the first start after an upgrade from a release that had no seals."""
    with five_processes(folder, *_site()) as site:
        _write_a_year(site, wall_time(), is_sealed=False)
        with Beats(site.start()) as beats:
            time.sleep(60)
            sealed = len(site.items("seals"))
        yield f"{sealed} days in the first minute, with the ledger at most {beats.worst_lag:.1f} s behind"


def reading_routes(folder: Path) -> Iterator[str]:
    with five_processes(folder, *_site()) as site:
        now = wall_time()
        _write_a_year(site, now)
        month = {"route": "r1", "from": rfc3339(now - 200 * DAY), "to": rfc3339(now - 169 * DAY)}
        with Beats(site.start()):
            for what, path, query in [
                ("a month's report for one route", "report", month),
                ("its rounds", "rounds", month | {"limit": "1000"}),
                ("GET /routes, all 200", "routes", {"limit": "1000"}),
            ]:
                yield f"{what}: {_seconds_to_get(site, path, query):.2f} s"


def _processor_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def judging_routes(folder: Path) -> Iterator[str]:
    """The timer alone, on a virtual clock, since rounds fall due only every two hours."""
    with five_processes(folder, *_site()) as site:
        opens = wall_time() // EVERY * EVERY
        _write_a_year(site, opens)
        plan = load_site(site.config)
        with closing(Rehearsal(plan, site.data, opens)) as timer:

            def pass_time(until: int) -> None:
                """A turn at a time, so that the retained state is published too."""
                for at in range(timer.time.now, until + 1, SECOND // 4):
                    timer.pulse(at)

            def hear_boxes(at: int) -> None:
                for device in plan.device:
                    timer.hear(at, Heard(device))

            timer.hear(opens, check_in(plan.checkpoint["p1"], None))  # the first visit builds an index
            pass_time(opens + 30 * SECOND)
            skipped = timer.ask(AskRounds(route="r1", start=opens - 21 * DAY, limit=10)).items
            round = next(each for each in skipped if each.verdict != "done")
            timer.hear(timer.time.now, check_in(plan.checkpoint[round.points[-1].checkpoint], round.due_at))
            seconds = _processor_seconds(lambda: pass_time(timer.time.now + SECOND))
            assert timer.ask(AskRounds(route="r1", start=round.opens_at, limit=1)).items[0].verdict == "done"
            yield f"a visit three weeks late: {seconds * 1000:.0f} ms of processor time"

            for number, point in enumerate(plan.checkpoints):
                if number % POINTS:
                    timer.hear(opens + 10 * MINUTE + number, check_in(point, None))
            timer.pulse(opens + WITHIN - MINUTE)
            pass_time(opens + WITHIN)
            hear_boxes(opens + WITHIN + 1)
            seconds = _processor_seconds(lambda: pass_time(opens + WITHIN + 5 * SECOND))
            assert sum(alert.rule == "round" for alert in timer.alerts()) == ROUTES
            yield f"{ROUTES} rounds fall due together, each a point short: {seconds:.2f} s of processor time"


def fall_after_a_day_off(folder: Path) -> Iterator[str]:
    """From ingest's first 200 to the push, and then the slowest of the pushes in the seconds that follow."""
    for routes, points in [(30, 12), (ROUTES, POINTS)]:
        with Receiver() as receiver:
            parts = [*_site(routes, points), sites.target("phone", receiver.url(), rules="event")]
            with five_processes(folder / str(routes), *parts) as site:
                clock = WrongClock(site)
                clock.set_error(-23 * 3600)
                site.start().stop()
                clock.set_error(0)
                site.start(wait=False)
                first, *later = (_seconds_to_push(site, receiver, f"stairs-{n}-") for n in range(6))
                yield f"{routes} routes of {points}: {first:.1f} s, and then {max(later):.1f} s at worst"


def _seconds_to_push(site: Any, receiver: Any, place: str) -> float:
    eventually(lambda: site.event("box0", source=place, kind="fall").ok, 60)
    accepted = time.time()
    eventually(lambda: any(place.encode() in push.body for push in receiver.accepted), 120)
    seconds = time.time() - accepted
    time.sleep(3)  # closer alerts are gathered into a digest on purpose
    return seconds


def report_of_undone_rounds(folder: Path) -> Iterator[str]:
    """A month in which nobody walked any of 84 routes, while each box was silent for an hour every day."""
    routes, days = 84, 30
    for points in (12, POINTS):
        with five_processes(folder / str(points), *_site(routes, points)) as site:
            end = wall_time() // EVERY * EVERY - DAY
            start = end - days * DAY
            site.data.mkdir()
            plan = load_site(site.config)
            Rehearsal(plan, site.data, start).close()
            _write_undone_rounds(site.data, routes, points, start, days)
            with closing(Rehearsal(plan, site.data, end)) as timer:
                started = time.perf_counter()
                total = timer.ask(AskReport(start, end)).routes_total
                seconds = time.perf_counter() - started
            assert (
                total and total.missed and total.unverified and total.rounds == routes * days * DAY // EVERY
            )
            yield f"{total.rounds:,} undone rounds of {points} points: {seconds:.1f} s"


def _write_undone_rounds(data: Path, routes: int, points: int, start: int, days: int) -> None:
    end = start + days * DAY
    unvisited = json.dumps({"times": [None] * points})
    rounds = [
        (f"r{route}", opens + WITHIN, opens, 1, opens + EVERY - EARLY, unvisited)
        for route in range(routes)
        for opens in range(start, end, EVERY)
    ]
    silences = [(f"box{box}", at, at + HOUR) for box in range(BOXES) for at in range(start, end, DAY)]
    with closing(sqlite3.connect(data / "ledger.db")) as ledger, ledger:
        ledger.executemany("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?)", rounds)
        ledger.executemany("INSERT INTO stretches VALUES (?, NULL, ?, ?, 'silent')", silences)
        for kind, key, value in [
            ("route", "stored_to", [end, 0, 0]),
            ("device", "last_sign", end),
            ("head", "judged_until", end),
        ]:
            change = f"UPDATE states SET data = json_set(data, '$.{key}', json(?)) WHERE kind = ?"
            ledger.execute(change, (json.dumps(value), kind))
