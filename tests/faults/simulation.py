"""Seeded faults, then healing, then proof that nothing was lost.

python -m tests.faults.simulation FIRST_SEED COUNT
"""

import gc
import hashlib
import json
import logging
import sys
import traceback
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.faults.clock import BOOT_ERRORS, YEAR, FaultyClock
from tests.faults.round_timelines import check_rounds
from tests.support import round_checker, sites
from tests.support.checker import Facts
from tests.support.world import Faults, World
from watchclock_shared.messages import commands, queries
from watchclock_shared.messages.records import Condition, Event, Heard, Scan, WatcherReport, Who
from watchclock_shared.messages.rounds import AskRounds, route_key
from watchclock_shared.messages.timeline import AskVisits
from watchclock_shared.storage.database import read_only
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.vocabulary import SERVICES
from watchclock_timer.rules.sight import DUTY_HOURS
from watchclock_timer.store.ledger import Ledger

THRESHOLDS = {"east": 12 * SECOND, "west": 25 * SECOND}
SILENT_AFTER = 15 * SECOND
# Its duty is short, since an outage of an hour would otherwise hold hundreds of rounds.
TIMETABLE = round_checker.Timetable(
    [((), 10 * 60, 10 * 60 + 5)],
    "Asia/Singapore",
    every=20 * SECOND,
    within=12 * SECOND,
    early=2 * SECOND,
    apart=5 * SECOND,
)
SHORTEST = 4 * SECOND
SITE = [
    sites.device(heartbeat="5s", silent_after="15s") + sites.tagged(threshold="3000d"),
    *(sites.checkpoint(name, threshold=f"{threshold // SECOND}s") for name, threshold in THRESHOLDS.items()),
    sites.route(
        checkpoints=THRESHOLDS,
        duty="10:00-10:05",
        every="20s",
        within="12s",
        early="2s",
        apart="5s",
        shortest="4s",
        in_order=True,
    ),
    sites.watcher(),
    sites.target("phone"),
    sites.target("mail"),
]


class Run:
    def __init__(self, world):
        self.world = world
        self.random = world.random
        self.sent = []  # each request's record, with the future that became its reply
        self.stored = []  # what the spool committed, read from its file
        self.refused_at = []
        self.scanned = {}  # when each scan that was stored had been made, by its guard's name
        # In these runs check-ins are badges with no time, since the checker could not tell where a dated one
        # belongs, nor which presses the wrong clock made into one held input.
        self.has_clock_faults = self.random.random() < 0.5
        # Lines that are gone for over a day are gone for good, so runs with cuts have no outage that long.
        self.has_cuts = self.random.random() < 0.5
        self.clock = FaultyClock(world)
        self.whole_site = world.current.site
        self.counts = Counter()
        self._last_number = 0
        world.after_commit = self._after_commit
        world.after_crash = self._after_crash

    def storm(self):
        world, random = self.world.run("1s"), self.random
        # Before its first contact a notifier is owed only what still stands, which is not what we check.
        assert world["notifier"].store.cursor
        world.faults = Faults(
            *(random.choice([0, 0.02, 0.2]) for _ in range(3)), crash=random.choice([0, 0.002, 0.01])
        )
        outcomes = ["ok"] * random.choice([1, 4, 50]) + ["refuse", "timeout", "timeout after arriving"]
        world.receiver = lambda *_: random.choice(outcomes)
        for number in range(30):
            self._act(number)
            if random.random() < 0.2:
                self._scan(f"guard {random.randrange(number + 1)}")
            if random.random() < 0.15:
                self._mishap()
            world.run(random.choice([0, 30, 700, 2000, 4000, 7000]))

    def heal(self):
        world = self.world
        world.faults, world.receiver = Faults(), lambda *_: "ok"
        world.set_broker(True)
        world.power_on()
        world.run("5s")
        self._paste()
        self.clock.correct()
        world.run("5s")
        world.idle_step = 8 * SECOND
        for _ in range(200):
            world.run("8s")
            question = world["web"].beat.clock_question
            if question and question.kind == "set_back":
                world.do(commands.SettleClock, True, role="admin")
                world.run("3s")
                continue
            notifier = world["notifier"]
            if not (
                world["ingest"].spool.backlog
                or notifier.store.receipts.all
                or any(notifier.deliveries.owed.values())
            ):
                notifier_cursor = notifier.store.cursor.sequence
                if notifier_cursor == world["web"].beat.head and world["web"].judgement_age < 15 * SECOND:
                    return
        raise AssertionError("the queues did not drain")

    def _act(self, number):
        world, random = self.world, self.random
        roll = random.random()
        if roll < 0.08 and "web" in world.processes:
            signed = {"id": f"order-{number}", "author": "someone", "role": "supervisor"}
            muted = random.choice([*THRESHOLDS, "night"])
            mute = commands.MuteFor if muted in THRESHOLDS else commands.MuteRoute
            order = mute(muted, random.randrange(1, 20_000), "why", **signed)
            for _ in range(2):
                world.processes["web"].host.rpc.ask("timer", order)
            return
        if roll < 0.14 and "web" in world.processes and world.delivered:
            alert = random.choice(random.choice(world.delivered).push.about).alert
            order = commands.Acknowledge(
                [alert.id], str(number), id=f"order-{number}", author="someone", role="guard"
            )
            world.processes["web"].host.rpc.ask("timer", order)
            return
        if roll < 0.3:
            if "certs" not in world.current.site.watcher:
                return  # it would get 401, and say the same again next time
            record = WatcherReport("certs", [Condition(key) for key in "abc" if random.random() < 0.5])
        elif roll < 0.5:
            record = Heard(
                "box", [Event(f"spot-{number}", random.choice(["motion", "motion", "fall", "intrusion"]))]
            )
        elif roll < 0.6 and (again := [r for r, _ in self.sent if isinstance(r, Heard) and r.events[0].time]):
            first_try = random.choice(again)
            record = replace(first_try, events=first_try.events[:1])
        else:
            claimed = world.time.now - random.choice([0, 0, random.randrange(-5000, 40_000)])
            time = None if self.has_clock_faults else claimed
            kind = "access" if self.has_clock_faults else "input"
            press = Event(random.choice(list(THRESHOLDS)), kind, time=time, id=str(number))
            record = Heard("box", [press])
        if isinstance(record, Heard):
            # A resend leaves no event, so this one shows where in the ledger's time each request ended up.
            record.events.append(Event(f"mark-{number}", "mark"))
            self.clock.note_request(f"mark-{number}")
        if reply := world.request(record):
            self.sent.append((record, reply))
        else:
            self.refused_at.append(world.time.now)

    def _scan(self, guard):
        """Each guard has one scan, so a second from him is his phone sending it again."""
        world = self.world
        if "web" in world.processes and world["web"]:
            made_at = self.scanned.setdefault(guard, world.time.now - self.random.randrange(30_000))
            age = min(max(world.time.now - made_at, 0), DAY)
            world["web"].outbox.store(Scan(id=guard, by=Who(guard, guard), checkpoint="roof", age=age))

    def _mishap(self):
        world, random = self.world, self.random
        clock_faults = ["wrong boot", "wrong boot", "step"] if self.has_clock_faults else []
        cuts = ["cut", "cut"] if self.has_cuts else []
        mishap = random.choice(["crash", "crash", "broker", "power", *cuts, *clock_faults])
        self.counts[mishap] += 1
        if mishap == "crash":
            name = random.choice(SERVICES)
            world.crash(name)
            world.later(random.randrange(20_000), None, lambda: world.start(name))
        elif mishap == "broker":
            world.set_broker(False)
            world.later(random.randrange(20_000), None, lambda: world.set_broker(True))
        elif mishap == "cut":
            world.current.site = sites.site(*SITE[: random.randrange(1, len(SITE))])
            world.later(random.randrange(10_000), None, self._paste)
        elif mishap == "step":
            self.clock.step(random.choice([-MINUTE, -3 * SECOND, 4 * SECOND, 5 * MINUTE]))
        else:
            world.power_cut()
            world.time.now += random.choice([3 * SECOND, 3 * MINUTE, HOUR if self.has_cuts else DAY])
            if mishap == "wrong boot":
                self.clock.boot_wrong(random.choice(BOOT_ERRORS if self.has_cuts else [*BOOT_ERRORS, YEAR]))
                world.later(random.randrange(2000, 60_000), None, self.clock.correct)
            world.power_on()

    def _paste(self):
        self.world.current.site = self.whole_site

    def _after_commit(self, process, database):
        if process.name == "ingest":
            newer = "SELECT number, body FROM records WHERE number > ?"
            for number, body in database.connection.connection.execute(newer, [self._last_number]).fetchall():
                self._last_number = number
                self.stored.append(json.loads(body))
                if self.stored[-1]["type"] == "clock_step":
                    self.clock.correction_unrecorded = False

    def _after_crash(self, process):
        self.counts["deaths"] += 1
        if process.name == "ingest":
            self.clock.note_outage()
        if process.name == "notifier":
            # A push is recorded in the step that follows it, which comes at the same instant.
            for delivery in self.world.delivered:
                delivery.uncertain = delivery.uncertain or delivery.at == self.world.time.now

    def check(self):
        world = self.world
        alerts, lapses = world.alerts(), world.everything(queries.AskLapses())
        events = world.everything(queries.AskEvents())
        arrivals = {event.source: event.received_at for event in events if event.kind == "mark"}
        report = world.ask(queries.AskReport(0, sites.START + 900 * DAY))
        rounds = world.everything(AskRounds())  # after the report, so that each one due by then is judged
        off = [
            (outage.start, outage.end)
            for outage in report.outages
            if outage.device is None and outage.cause != "web_down"
        ]
        self._check_events([event for event in events if event.kind != "scan"])
        self._check_scans(world.everything(AskVisits(checkpoint="roof")))
        with read_only(world.folder / "ledger.db") as connection:
            ledger = Ledger(connection)
            schedules = ledger.schedules.all
            # The report leaves out an outage that a correction has moved to the very start of history.
            outages = [*off, *ledger.stretches.outages_latest_first()]
            route = self._route_facts(ledger, arrivals, report.as_of)
        self.counts["true times checked"] += self.clock.check(arrivals, outages)
        self._check_lapses(report, arrivals, off, schedules)
        check_rounds([each for each in rounds if each.due_at < report.as_of], route, report.as_of)
        self._check_alerts(alerts)
        self.counts.update(f"rounds {each.verdict or 'open'}" for each in rounds)
        self.counts.update("round alerts" for alert in alerts if alert.rule == "round")
        self.counts.update(
            events=len(self.sent), alerts=len(alerts), lapses=len(lapses), pushes=len(world.delivered)
        )
        return hashlib.sha256(repr((alerts, lapses, rounds, world.delivered)).encode()).hexdigest()

    def _check_events(self, events):
        in_ledger = Counter(event.id or event.source for event in events)
        accepted = {
            r.events[0].id or r.events[0].source
            for r, reply in self.sent
            if isinstance(r, Heard) and reply.done()
        }
        assert not accepted - in_ledger.keys(), "an event that got 200 is lost"
        assert max(in_ledger.values(), default=1) == 1, "an event is stored twice"

    def _check_scans(self, visits):
        assert sorted(visit.by for visit in visits) == sorted(self.scanned), "a scan is lost or stored twice"
        for visit in visits:
            assert self.has_clock_faults or visit.at == self.scanned[visit.by], "a scan has the wrong time"
        self.counts["scans"] += len(visits)

    def _check_lapses(self, report, arrivals, off, schedules):
        # Each pulse vouches for one millisecond more, and here several can share an instant with a crash.
        unheard = [at for at in self.refused_at if not any(start - 5 <= at <= end for start, end in off)]
        assert self.has_clock_faults or not unheard, "ingest was down at a time that does not count as blind"
        for name, threshold in THRESHOLDS.items():
            visits, held = self._visits_and_holds(name, threshold, arrivals)
            terms = schedules[name].terms
            mutes = [(mute.start, mute.end) for mute in report.mutes if mute.checkpoint == name]
            facts = Facts(
                terms[0].since,
                report.as_of,
                threshold,
                visits,
                list(arrivals.values()),
                True,
                SILENT_AFTER,
                off,
                mutes,
                cut_out=_cut_out(terms),
                held=held,
            )
            found = [(x.start, x.end, x.verdict) for x in report.lapses if x.checkpoint == name]
            # The instant at which judging stands has not itself been judged.
            assert found == facts.lapses() or found == replace(facts, end=facts.end - 1).lapses(), (
                "the lapses are wrong"
            )

    def _route_facts(self, ledger, arrivals, end):
        always = (0, end + 1)
        off = ledger.stretches.outages(always)
        wrong_hours = [(each.start, each.end) for each in ledger.stretches.during(always, [DUTY_HOURS])]
        mutes = ledger.mutes.during(always)
        box = round_checker.Device(list(arrivals.values()), True, SILENT_AFTER)
        points = []
        for name, threshold in THRESHOLDS.items():
            visits, held = self._visits_and_holds(name, threshold, arrivals)
            muted = [
                (each.start, each.end) for each in mutes if each.checkpoint in (name, route_key("night"))
            ]
            cut_out = _cut_out(ledger.schedules[name].terms)
            points.append(
                round_checker.Point(box, [(at, at) for at in visits], muted, cut_out, held + wrong_hours)
            )
        terms = ledger.plans["night"].terms
        return round_checker.RouteFacts(
            start=terms[0].since,
            slots=TIMETABLE.slots(terms[0].since, end, off),
            points=points,
            apart=TIMETABLE.apart,
            shortest=SHORTEST,
            in_order=True,
            off=off,
            cut_out=_cut_out(terms),
        )

    def _visits_and_holds(self, name, threshold, arrivals):
        visits = []
        held = []
        ids = set()
        pressed_at = None
        for record in self.stored:
            if record["type"] == "downtime":
                pressed_at = None
            event, mark = record.get("events") or ({}, {})
            if event.get("source") != name or event["id"] in ids:
                continue
            ids.add(event["id"])
            arrival = arrivals[mark["source"]]
            at = min(event.get("time") or arrival, arrival)
            if pressed_at is not None and abs(at - pressed_at) <= threshold // 5:
                at = max(at, pressed_at)
                held.append((pressed_at, at))
            else:
                visits.append(at)
            pressed_at = at if event["kind"] == "input" else None
        return visits, held

    def _check_alerts(self, alerts):
        reports = [
            {c["key"] for c in record["conditions"]} for record in self.stored if record["type"] == "report"
        ]
        returns = Counter(
            f"certs/{key}" for before, now in pairwise([set(), *reports]) for key in now - before
        )
        assert Counter(a.subject for a in alerts if a.rule == "signal") == returns, (
            "a condition did not open each time"
        )
        standing = Counter((alert.rule, alert.subject) for alert in alerts if alert.status != "resolved")
        assert max(standing.values(), default=1) == 1, "a key has two standing alerts"
        # A round that only a wrong clock had reached can be told again when it really falls due.
        about = Counter(
            a.facts.round
            for a in alerts
            if a.rule == "round" and not (a.reason == "withdrawn" and not a.withdrawn_by)
        )
        assert max(about.values(), default=1) == 1, "a round has two alerts"
        for alert in alerts:
            for target in ("phone", "mail"):
                told, taken_back = (self._pushes(target, kind, alert) for kind in ("first", "withdrawal"))
                assert all(each.uncertain for each in taken_back[:-1]), f"withdrawn twice: {alert}"
                assert told or alert.seeded or alert.reason == "withdrawn", f"nobody was told of {alert}"
                assert not (told and alert.seeded), "a seeded alert was pushed"
                assert all(each.uncertain for each in told[:-1]), f"told twice with no doubt: {alert}"
                assert alert.reason == "withdrawn" or (target in alert.told) == bool(told), (
                    f"the ledger does not know who was told of {alert}"
                )

    def _pushes(self, target, kind, alert):
        pushes = (each for each in self.world.delivered if each.target == target)
        return [each for each in pushes if (kind, alert.id) in [(k, a.id) for k, a in each.push.about]]


def _cut_out(terms):
    return [(before.since, after.since) for before, after in pairwise(terms) if before.away]


def simulate(seed):
    """A digest of all that happened, and counts of it. Raises if a promise was broken."""
    with TemporaryDirectory() as folder, World(Path(folder), *SITE, seed=seed) as world:
        run = Run(world)
        run.storm()
        run.heal()
        return run.check(), run.counts.copy()


def _try(seed):
    try:
        return simulate(seed)[1] + Counter(passed=1)
    except Exception:
        print(f"Seed {seed} failed:\n{traceback.format_exc(limit=-2)}", flush=True)
        return Counter(failed=1)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    first, count = map(int, sys.argv[1:])
    gc.freeze()
    with Pool(maxtasksperchild=100) as pool:
        totals = sum(pool.imap_unordered(_try, range(first, first + count), chunksize=5), Counter(failed=0))
    print(dict(totals))
    sys.exit(totals["failed"] > 0)
