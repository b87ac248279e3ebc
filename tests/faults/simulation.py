"""Seeded faults, then healing, then proof that nothing was lost.

python -m tests.faults.simulation FIRST_SEED COUNT
"""

import gc
import json
import logging
import sys
import traceback
from collections import Counter
from dataclasses import replace
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.faults.clock import BOOT_ERRORS, YEAR, FaultyClock
from tests.faults.promises import Promises
from tests.faults.short_days import assert_no_false_alarm, short_days
from tests.faults.simulated_site import SITE, THRESHOLDS
from tests.support import sites
from tests.support.reuse import reusing
from tests.support.world import Faults, World
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.devices.records import Heard, Link
from watchclock_shared.features.engine.messages import SettleClock
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import Scan, Who
from watchclock_shared.features.rounds.messages import MuteRoute
from watchclock_shared.features.watchers.records import Condition, WatcherReport
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_shared.vocabulary import SERVICES


class Run:
    def __init__(self, world):
        self.world = world
        self.random = world.random
        self.sent = []  # each request's record, with the future that became its reply
        self.stored = []  # what the spool committed, read from its file
        self.refused_at = []
        self.scanned = {}  # when each scan that was stored had been made, by its guard's name and its point
        self.panics = 0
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
        self._hub_gives_a_sign()
        world.run(100)
        world.faults = Faults(
            *(random.choice([0, 0.02, 0.2]) for _ in range(3)),
            crash=random.choice([0, 0.002, 0.01]),
            stall=random.choice([0, 0, 0.2]),
        )
        outcomes = ["ok"] * random.choice([1, 4, 50]) + ["refuse", "timeout", "timeout after arriving"]
        world.receiver = lambda *_: random.choice(outcomes)
        for number in range(30):
            self._act(number)
            if random.random() < 0.2:
                self._scan(f"guard {random.randrange(number + 1)}")
            if random.random() < 0.1:
                self._panic()
            if random.random() < 0.3:
                self._hub_gives_a_sign()
            if random.random() < 0.15:
                self._mishap()
            world.run(random.choice([0, 30, 700, 2000, 4000, 7000]))
            if number % 10 == 9:
                assert_no_false_alarm(world.folder)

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
                world.do(SettleClock, True, role="admin")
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
            mute = MuteFor if muted in THRESHOLDS else MuteRoute
            order = mute(muted, random.randrange(1, 20_000), "why", **signed)
            for _ in range(2):
                world.processes["web"].host.rpc.ask("timer", order)
            return
        if roll < 0.14 and "web" in world.processes and world.delivered:
            alert = random.choice(random.choice(world.delivered).push.about).alert
            order = Acknowledge([alert.id], str(number), id=f"order-{number}", author="someone", role="guard")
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
        """Each guard uses one id, so a second scan at one point is his phone sending the first again."""
        world = self.world
        point = self.random.choice(["roof", "yard"])
        if "web" in world.processes and world["web"]:
            made_at = self.scanned.setdefault((guard, point), world.time.now - self.random.randrange(30_000))
            age = min(max(world.time.now - made_at, 0), DAY)
            world["web"].outbox.store(Scan(id=guard, by=Who(guard, guard), checkpoint=point, age=age))

    def _panic(self):
        if "web" in self.world.processes and self.world["web"]:
            self.panics += 1
            self.world["web"].outbox.store(Panic(id=f"press {self.panics}", by=Who("Aisha", "person:aisha")))

    def _hub_gives_a_sign(self):
        """It never says whether its button works."""
        self.world.request(Link("hub", doubted={"button": 0}))

    def _mishap(self):
        world, random = self.world, self.random
        clock_faults = ["wrong boot", "wrong boot", "step"] if self.has_clock_faults else []
        cuts = ["cut", "cut", "remove the route"] if self.has_cuts else []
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
        elif mishap == "remove the route":
            points = sites.site(*(part for part in SITE if "[[route]]" not in part))
            self.whole_site = world.current.site = points
        elif mishap == "step":
            self.clock.step(random.choice([-MINUTE, -3 * SECOND, 4 * SECOND, 5 * MINUTE]))
        else:
            world.power_cut()
            world.time.now += random.choice(
                [3 * SECOND, 3 * MINUTE, HOUR if self.has_cuts else random.choice([1, 3]) * DAY]
            )
            if mishap == "wrong boot":
                self.clock.boot_wrong(random.choice(BOOT_ERRORS if self.has_cuts else [*BOOT_ERRORS, YEAR]))
                world.later(random.randrange(2000, 60_000), None, self.clock.correct)
            world.power_on()

    def _paste(self):
        self.world.current.site = self.whole_site

    def _after_commit(self, process, database):
        if process.name == "ingest":
            newer = "SELECT number, body FROM records WHERE number > ?"
            for number, body in database.read().execute(newer, [self._last_number]).fetchall():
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


def simulate(seed):
    """A digest of all that happened, and counts of it. Raises if a promise was broken."""
    with TemporaryDirectory() as folder, short_days(), World(Path(folder), *SITE, seed=seed) as world:
        run = Run(world)
        run.storm()
        run.heal()
        return Promises(run).check(), run.counts.copy()


def _counts(seed):
    return simulate(seed)[1]


def _try(simulate, seed):
    try:
        return simulate(seed) + Counter(passed=1)
    except Exception:
        print(f"Seed {seed} failed:\n{traceback.format_exc(limit=-2)}", flush=True)
        return Counter(failed=1)


def run_seeds(simulate):
    """Runs those that the command line names, on every core. `simulate` gives a seed's counts."""
    logging.disable(logging.WARNING)
    first, count = map(int, sys.argv[1:])
    gc.freeze()
    gc.set_threshold(20_000)
    with reusing(), Pool(maxtasksperchild=100) as pool:
        each = pool.imap_unordered(partial(_try, simulate), range(first, first + count), chunksize=5)
        totals = sum(each, Counter(failed=0))
    print(dict(totals))
    sys.exit(totals["failed"] > 0)


if __name__ == "__main__":
    run_seeds(_counts)
