"""What must hold once a simulated storm has healed."""

import hashlib
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from tests.faults.round_timelines import check_rounds
from tests.faults.short_days import assert_no_false_alarm
from tests.faults.simulated_site import SHORTEST, SILENT_AFTER, THRESHOLDS, TIMETABLE
from tests.support import round_checker, sites
from tests.support.checker import Facts
from watchclock_shared.features.checkpoints.messages import AskLapses
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.history.messages import AskEvents, AskVisits
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.rounds.messages import AskRounds, route_key
from watchclock_shared.storage.alchemy import read_only
from watchclock_shared.time.durations import DAY, FOREVER, MINUTE, SECOND
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.unwatched import DUTY_HOURS
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.rounds.store import Plans
from watchclock_timer.features.seals.store import AmendmentStore, Chains


class Promises:
    def __init__(self, run):
        self.run = run
        self.world = run.world

    def check(self):
        world = self.world
        alerts, lapses = world.alerts(), world.everything(AskLapses())
        events = world.everything(AskEvents())
        arrivals = {event.source: event.received_at for event in events if event.kind == "mark"}
        report = world.ask(AskReport(0, sites.START + 900 * DAY))
        rounds = world.everything(AskRounds())  # after the report, so that each one due by then is judged
        off = [
            (outage.start, outage.end)
            for outage in report.outages
            if outage.device is None and outage.cause != "web_down"
        ]
        self._check_events([event for event in events if event.kind not in ("scan", "panic")])
        self._check_scans([visit for visit in world.everything(AskVisits()) if visit.how == "tag"])
        self._check_panics([alert for alert in alerts if alert.rule == "panic"])
        blamed = [lapse for lapse in lapses if (lapse.checkpoint, lapse.verdict) == ("button", "missed")]
        assert not blamed, "a guard is blamed for a button that nothing vouched for"
        with read_only(world.folder / "ledger.db") as connection:
            ledger = Ledger(connection)
            schedules = ledger[Schedules].all
            # The report leaves out an outage that a correction has moved to the very start of history.
            outages = [*off, *ledger.stretches.outages_latest_first()]
            route = self._route_facts(ledger, arrivals, report.as_of)
            last_terms = ledger[Plans]["night"].latest
            self.run.counts.update(
                seals=ledger[Chains].latest.number, amendments=ledger[AmendmentStore].last_number()
            )
        assert_no_false_alarm(world.folder)
        self.run.counts["true times checked"] += self.run.clock.check(arrivals, outages)
        self._check_lapses(report, arrivals, off, schedules)
        self._check_rounds(
            rounds, route, report, removed_at=last_terms.since if last_terms.removed else FOREVER
        )
        self._check_alerts(alerts)
        self.run.counts.update(f"rounds {each.verdict or 'open'}" for each in rounds)
        self.run.counts.update("round alerts" for alert in alerts if alert.rule == "round")
        self.run.counts.update(
            events=len(self.run.sent), alerts=len(alerts), lapses=len(lapses), pushes=len(world.delivered)
        )
        return hashlib.sha256(repr((alerts, lapses, rounds, world.delivered)).encode()).hexdigest()

    def _check_events(self, events):
        in_ledger = Counter(event.id or event.source for event in events)
        accepted = {
            r.events[0].id or r.events[0].source
            for r, reply in self.run.sent
            if isinstance(r, Heard) and reply.done()
        }
        assert not accepted - in_ledger.keys(), "an event that got 200 is lost"
        assert max(in_ledger.values(), default=1) == 1, "an event is stored twice"

    def _check_scans(self, visits):
        made = [(visit.by, visit.checkpoint) for visit in visits]
        assert sorted(made) == sorted(self.run.scanned), "a scan is lost or stored twice"
        for visit, scan in zip(visits, made, strict=True):
            # Each pulse vouches for one millisecond more, and here a restart can take no time at all.
            assert self.run.has_clock_faults or 0 <= visit.at - self.run.scanned[scan] <= 5, (
                "a scan has the wrong time"
            )
        self.run.counts["scans"] += len(visits)

    def _check_panics(self, alerts):
        assert sum(alert.count for alert in alerts) == self.run.panics, "a panic is lost or counted twice"
        for alert in alerts:
            merged_for = alert.merges_until - alert.facts.arrived_at
            assert self.run.has_clock_faults or merged_for <= 30 * SECOND * alert.count, (
                "a panic joined an old one"
            )
        self.run.counts["panics"] += self.run.panics

    def _check_rounds(self, rounds, route, report, removed_at):
        """Only a done round outlasts its route, and those of a long outage are counted but not listed."""
        end = min(report.as_of, removed_at)
        assert all(each.verdict == "done" for each in rounds if each.due_at >= removed_at), (
            "a removed round counts"
        )
        listed = [slot for slot in route.slots if slot.due < end]
        check_rounds(
            [each for each in rounds if each.due_at < end], replace(route, slots=listed), report.as_of
        )
        asked_for = [slot for slot in TIMETABLE.slots(route.start, end) if slot.due < end]
        while_off = sum(each.rounds for each in report.rounds_while_off)
        assert while_off == len(asked_for) - len(listed), "the rounds of an outage are not counted"
        self.run.counts["rounds while off"] += while_off

    def _check_lapses(self, report, arrivals, off, schedules):
        # Each pulse vouches for one millisecond more, and here several can share an instant with a crash.
        unheard = [at for at in self.run.refused_at if not any(start - 5 <= at <= end for start, end in off)]
        assert self.run.has_clock_faults or not unheard, (
            "ingest was down at a time that does not count as blind"
        )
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
        mutes = ledger[MuteStore].during(always)
        box = round_checker.Device(list(arrivals.values()), True, SILENT_AFTER)
        points = []
        for name, threshold in THRESHOLDS.items():
            visits, held = self._visits_and_holds(name, threshold, arrivals)
            muted = [
                (each.start, each.end) for each in mutes if each.checkpoint in (name, route_key("night"))
            ]
            cut_out = _cut_out(ledger[Schedules][name].terms)
            points.append(
                round_checker.Point(box, [(at, at) for at in visits], muted, cut_out, held + wrong_hours)
            )
        terms = ledger[Plans]["night"].terms
        # A visit just before the power goes can count, early, for a round that opens inside the outage.
        outside = set(TIMETABLE.slots(terms[0].since, end, off))
        begun = {
            slot
            for at, _ in (visit for point in points for visit in point.visits)
            for slot in TIMETABLE.slots(max(at, terms[0].since), min(at + MINUTE, end))
            if slot.counts_from <= at < slot.opens
        }
        return round_checker.RouteFacts(
            start=terms[0].since,
            slots=sorted(outside | begun, key=lambda slot: slot.opens),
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
        for record in self.run.stored:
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
            {c["key"] for c in record["conditions"]}
            for record in self.run.stored
            if record["type"] == "report"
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
