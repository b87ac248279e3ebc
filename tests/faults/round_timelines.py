"""Seeded timelines of two routes that share a checkpoint, for the real timer and for the checker.

python -m tests.faults.round_timelines FIRST_SEED COUNT
"""

import logging
import sys
import traceback
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from multiprocessing import Pool
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.support import round_checker as checker
from tests.support import sites
from watchclock.simulation.rehearsal import Rehearsal, check_in
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.rounds.messages import MuteRoute
from watchclock_shared.messages.records import Downtime
from watchclock_shared.time.durations import DAY, MINUTE, SECOND

ZONE = "Europe/London"
STARTS = ["2026-03-28T23:00Z", "2026-10-24T23:00Z", "2026-06-05T22:00Z"]  # clocks go forward, back, nowhere
END = 240  # in minutes, like the other times in a timeline
ROUTES = {"night": ["a", "b", "c", "d"], "short": ["e", "b"]}
DUTIES = [
    [((), 0, 1440)],
    [((), 23 * 60 + 20, 2 * 60 + 20)],
    [((), 23 * 60 + 10, 30), ((), 30, 150)],
    [((), 23 * 60 + 15, 15), ((), 90, 170)],
    [(("fri", "sat"), 23 * 60 + 30, 50), (("sat", "sun"), 60, 180)],
    [((), 10, 130), (("holiday",), 40, 100), (("holiday",), 125, 190)],
]


@dataclass
class Timeline:
    start: int
    holidays: list
    devices: dict  # whether each is supervised, and its `silent_after`
    device_of: dict
    routes: dict  # the keys of each in the site file
    heartbeats: list  # (when, device)
    visits: list  # (when it arrived, when it happened, checkpoint)
    off: list
    mutes: list  # (from, until, checkpoint or route)
    restarts: list

    def instant(self, minute):
        return self.start + minute * MINUTE

    @property
    def end(self):
        return self.instant(END) + SECOND


def random_timeline(seed):
    random = Random(seed)
    start = datetime.fromisoformat(random.choice(STARTS))

    def spans(most, longest):
        edges = sorted(random.sample(range(1, END), 2 * random.randint(0, most)))
        return [(a, min(b, a + random.choice(longest))) for a, b in zip(edges[::2], edges[1::2], strict=True)]

    off = spans(2, [1, 4, 20, 70]) if random.random() < 0.5 else []

    def is_heard(minute):
        return minute <= END and not any(a <= minute < b for a, b in off)

    devices = {name: (random.random() < 0.5, random.choice([7, 30, 600])) for name in ("box", "reader")}
    heartbeats = []
    for name, (is_supervised, _) in devices.items():
        dead = spans(2, [6, 15, 90])
        if is_supervised or random.random() < 0.3:
            beats = range(random.randrange(3), END + 1, 3)
            heartbeats += [(at, name) for at in beats if not any(a <= at < b for a, b in dead)]
    reader_share = random.choice([0, 0.4])
    mutes = [
        (a, b, name) for name in random.sample([*ROUTES, *"abcde"], 2) for a, b in spans(1, [10, 40, 90])
    ]
    return Timeline(
        start=int(start.timestamp()) * SECOND,
        holidays=random.sample([start.date(), start.date() + timedelta(days=1), date(2026, 1, 1)], 1),
        devices=devices,
        device_of={name: "reader" if random.random() < reader_share else "box" for name in "abcde"},
        routes={name: _random_route(random) for name in ROUTES},
        heartbeats=[each for each in heartbeats if is_heard(each[0])],
        visits=[each for each in _random_visits(random) if is_heard(each[0])],
        off=off,
        mutes=[each for each in mutes if is_heard(each[0])],
        restarts=[],
    )


def _random_route(random):
    keys = {
        "duty": random.choice(DUTIES),
        "early": random.choice([0, 5, 15]),
        "apart": random.choice([2, 15]),
    }
    pace = random.choice([{"every": 20}, {"every": 45}, {"every": 60}, {"times": 2}, {"times": 3}, {}])
    within = None if "times" in pace else random.choice([None, 10, 30])
    return keys | pace | {"within": within, "shortest": random.choice([None, 5]), "in_order": True}


def _random_visits(random):
    """No two are late by the same amount, so that none looks like a wrong clock."""
    delays = random.sample(range(1, 150), 149)
    late_share = random.choice([0, 0.2, 0.8])
    for _ in range(random.randint(0, 12)):
        at = random.randrange(END)
        for name in random.choice([*ROUTES.values(), "abcde", "dcba", "dabcd"]):
            at += random.choice([0, 1, 2, 2, 6])
            if random.random() < 0.85:
                yield at + (delays.pop() if random.random() < late_share else 0), at, name


def duty_lines(duty):
    def clock(minute):
        return f"{minute // 60:02}:{minute % 60:02}"

    return [f"{','.join(days)} {clock(first)}-{clock(last)}".strip() for days, first, last in duty]


def _site(timeline):
    header = f'[site]\nid = "test"\ntimezone = "{ZONE}"\nholidays = [{timeline.holidays[0]}]\n'
    parts = [
        sites.device(name, silent_after=f"{silent_after}m", **({"heartbeat": "3m"} if is_supervised else {}))
        for name, (is_supervised, silent_after) in timeline.devices.items()
    ]
    parts += [sites.route_points(name, device=device) for name, device in timeline.device_of.items()]
    for name, keys in timeline.routes.items():
        spelt = {key: value for key, value in keys.items() if key in ("times", "in_order")}
        for key in ("every", "within", "early", "apart", "shortest"):
            if keys.get(key) is not None:
                spelt[key] = f"{keys[key]}m"
        parts.append(sites.route(name, ROUTES[name], duty=duty_lines(keys["duty"]), **spelt))
    return sites.site(*parts, header=header)


def play(timeline):
    """The rounds that fell due, and their alerts, as the real timer has them."""
    site = _site(timeline)
    steps = [(until, 0, "back", since) for since, until in timeline.off]
    steps += [(at, 1, "mute", (until, name)) for at, until, name in timeline.mutes]
    steps += [(at, 2, "record", Heard(device)) for at, device in timeline.heartbeats]
    steps += [
        (at, 2, "record", check_in(site.checkpoint[name], timeline.instant(happened)))
        for at, happened, name in timeline.visits
    ]
    steps += [(at, 3, "restart", None) for at in timeline.restarts]
    with TemporaryDirectory() as folder:
        rehearsal = Rehearsal(site, Path(folder), timeline.start)
        for minute, _, what, detail in sorted(steps, key=lambda step: step[:2]):
            at = timeline.instant(minute)
            if what == "back":
                rehearsal.hear(at, Downtime(timeline.instant(detail), "off"))
            elif what == "record":
                rehearsal.hear(at, detail)
            elif what == "restart":
                rehearsal.restart_timer(at)
            else:
                until, name = detail
                command = MuteRoute if name in ROUTES else MuteFor
                signed = {"id": f"{name}-{minute}", "author": "someone", "role": "supervisor"}
                rehearsal.pulse(at)
                rehearsal.ask(command(name, (until - minute) * MINUTE, "why", **signed))
        rehearsal.pulse(timeline.end)
        rounds = [each for each in rehearsal.rounds() if each.due_at < timeline.end]
        alerts = rehearsal.alerts()
        report = rehearsal.ask(AskReport(timeline.start - DAY, timeline.end, whole_grids=True))
        rehearsal.close()
    # The report judges rounds in bulk, which must come to the same as judging each.
    in_report = {row.id: row.cells for grid in report.grids for row in grid.rounds}
    for each in rounds:
        assert Counter(in_report[each.id]) >= Counter(point.verdict for point in each.points), "wrong report"
    assert "rule_failed" not in [alert.rule for alert in alerts]
    return rounds, [alert for alert in alerts if alert.rule == "round"]


def facts(timeline, route):
    """The same timeline, for the checker."""
    instant = timeline.instant

    def timetable(name):
        keys = timeline.routes[name]
        lengths = {key: keys[key] * MINUTE for key in ("every", "within") if keys.get(key)}
        return checker.Timetable(
            keys["duty"],
            ZONE,
            early=keys["early"] * MINUTE,
            apart=keys["apart"] * MINUTE,
            times=keys.get("times"),
            holidays=timeline.holidays,
            **lengths,
        )

    def device(name):
        own = {point for point, device in timeline.device_of.items() if device == name}
        signs = [at for at, device in timeline.heartbeats if device == name]
        signs += [at for at, _, point in timeline.visits if point in own]
        duty = [
            (table.instant(first), table.instant(last))
            for table in (timetable(each) for each, points in ROUTES.items() if own & set(points))
            for first, last in table.windows(timeline.start, timeline.end)
        ]
        is_supervised, silent_after = timeline.devices[name]
        return checker.Device(list(map(instant, signs)), is_supervised, silent_after * MINUTE, duty)

    def point(name):
        visits = [(instant(when), instant(at)) for at, when, point in timeline.visits if point == name]
        mutes = [(instant(a), instant(b)) for a, b, muted in timeline.mutes if muted in (name, route)]
        return checker.Point(device(timeline.device_of[name]), visits, mutes)

    keys = timeline.routes[route]
    return checker.RouteFacts(
        start=timeline.start,
        slots=timetable(route).slots(timeline.start, timeline.end),
        points=[point(name) for name in ROUTES[route]],
        apart=keys["apart"] * MINUTE,
        shortest=keys["shortest"] and keys["shortest"] * MINUTE,
        in_order=keys["in_order"],
        off=[(instant(a), instant(b)) for a, b in timeline.off],
    )


def check_rounds(rounds, truth, now):
    """`rounds` are the timer's, for one route."""
    rounds = sorted(rounds, key=lambda each: each.due_at)
    found = [
        checker.Judged(
            checker.Slot(each.counts_from, each.opens_at, each.due_at, each.closes_at),
            [point.visited_at for point in each.points],
            [point.verdict for point in each.points],
            each.verdict,
            each.flags,
        )
        for each in rounds
    ]
    wanted = truth.rounds(now)
    assert found == wanted, f"the rounds are wrong: {_first_difference(found, wanted)}"
    counted = Counter((p.checkpoint, p.visited_at) for each in rounds for p in each.points if p.visited_at)
    assert max(counted.values(), default=1) == 1, "a visit counts twice"
    sights = [truth.sight(point, now) for point in truth.points]
    for each, judged in zip(rounds, wanted, strict=True):
        for index, point in enumerate(each.points):
            if point.verdict == "missed":
                assert point.proof in truth.proofs(judged.slot, judged.counted, index, sights), "no proof"


def _first_difference(found, wanted):
    return next(pair for pair in zip([*found, None], [*wanted, None], strict=False) if pair[0] != pair[1])


def _as_told(alert):
    return (alert.since, alert.opened_at, alert.resolved_at, alert.reason)


def check_against_the_checker(seed):
    """Counts of what the timeline held."""
    timeline = random_timeline(seed)
    rounds, alerts = play(timeline)
    for route in ROUTES:
        truth = facts(timeline, route)
        check_rounds([each for each in rounds if each.route == route], truth, timeline.end)
        found = [_as_told(alert) for alert in alerts if alert.subject == route]
        # A deadline has passed one millisecond after it.
        told = truth.alerts(timeline.instant(minute) + past for minute in range(END + 1) for past in (0, 1))
        wanted = [(each.due, each.opened, each.resolved, each.reason) for each in told]
        assert found == wanted, f"the alerts of {route} are wrong: {_first_difference(found, wanted)}"
    return Counter(
        [each.verdict for each in rounds]
        + [flag for each in rounds for flag in each.flags]
        + [point.proof for each in rounds for point in each.points if point.proof]
        + [f"alert {alert.reason or 'standing'}" for alert in alerts]
    )


def check_order_and_duplicates(seed):
    """Both runs get every visit in one flush at the end, so that they have the same signs of life."""
    random = Random(seed)
    timeline = random_timeline(seed)
    flush = sorted((END, happened, name) for _, happened, name in timeline.visits)
    jumbled = flush + random.sample(flush, len(flush) // 3)
    random.shuffle(jumbled)
    rounds, _ = play(replace(timeline, visits=jumbled))
    assert rounds == play(replace(timeline, visits=flush))[0]
    as_they_came, _ = play(timeline)
    assert _counts(rounds) == _counts(as_they_came)


def _counts(rounds):
    return [(each.id, each.flags, [point.visited_at for point in each.points]) for each in rounds]


def check_restarts(seed):
    timeline = random_timeline(seed)
    up = [at for at in range(END) if not any(a <= at < b for a, b in timeline.off)]
    rounds, alerts = play(timeline)
    rounds_after, alerts_after = play(replace(timeline, restarts=Random(seed).sample(up, 4)))
    assert rounds_after == rounds
    assert list(map(_as_told, alerts_after)) == list(map(_as_told, alerts))


def _try(seed):
    try:
        counts = check_against_the_checker(seed)
        if seed % 10 == 0:
            check_order_and_duplicates(seed)
            check_restarts(seed)
        return counts + Counter(passed=1)
    except Exception:
        print(f"Seed {seed} failed:\n{traceback.format_exc(limit=-1)}", flush=True)
        return Counter(failed=1)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    first, count = map(int, sys.argv[1:])
    with Pool(maxtasksperchild=100) as pool:
        totals = sum(pool.imap_unordered(_try, range(first, first + count), chunksize=5), Counter(failed=0))
    print(dict(totals))
    sys.exit(totals["failed"] > 0)
