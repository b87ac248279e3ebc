"""Routes: their rounds, and the one alert for a round that was not walked."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, takewhile

from watchclock_shared.features.rounds.alerts import RoundMissed
from watchclock_shared.features.rounds.messages import route_key
from watchclock_shared.messages.records import Downtime
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Open, Resolve
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import EVERY_SUBJECT, Monitor
from watchclock_timer.engine.unwatched import WHOLE_SITE, Unwatched, is_long
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import CheckpointStates, Schedules
from watchclock_timer.features.devices.rules.states import DeviceState
from watchclock_timer.features.devices.store import DeviceStates

from .reader import RouteReader
from .recounting import ROUTES, recount_after_late_visits, reopen_rounds_from
from .rules.alerts import (
    Situation,
    after_late_evidence,
    fell_due_only_by_a_wrong_clock,
    last_to_arrive,
    not_heard_since,
    opening,
    outstanding_points,
    reviewing,
    round_of,
    was_walked_in_time,
)
from .rules.counts import Counted
from .rules.timetable import Plan, RouteState, RouteTerms, skipped_after
from .rules.verdicts import points_while_off, round_verdict
from .store import Plans, RoundStore, RouteStates

_POINTS_A_SECOND = 500
_LONGEST_TURNS = 30 * SECOND

_ALL_ROUTES = "all"
_EACH_SECOND = 2000
"""A year off may hold a million rounds, and no alarm may wait while they are counted."""


class Routes(Monitor):
    """Judges each route's rounds as they fall due, and stores their counts once they have closed."""

    name = ROUTES
    minds_acknowledgements_of = ("round",)
    schedules = uses(Schedules)
    plans = uses(Plans)
    states = uses(RouteStates)

    def configure(self, since: int) -> None:
        site = self.context.site
        for route in site.routes:
            terms = RouteTerms.of(route, site, since)
            if route.id in self.plans.all:
                self._amend(route.id, terms)
            else:
                self.plans.put(route.id, Plan((terms,)))
                self.states.put(route.id, RouteState())
        for name, plan in list(self.plans.all.items()):
            if name not in site.route:
                self._amend(name, replace(plan.latest, since=since, removed=True))

    def subjects(self) -> Iterable[str]:
        return self.plans.all

    def begin(self, at: int) -> None:
        for name, plan in list(self.plans.all.items()):
            self.plans.put(name, Plan((replace(plan.latest, since=max(plan.latest.since, at)),)))

    def judge(self, subject: str) -> None:
        if (turn := self._turn_after_outage(subject)) > self.context.now:
            self.wake(subject, turn)
            return
        self.context.touch("routes", subject)
        self._take_late_visits(subject)
        reader = self._reader(subject)
        outstanding = self._review_standing_alert(reader)
        latest = reader.latest_due()
        if latest and latest.expected.id != reader.state.alerted and not reader.plan.latest.removed:
            of_latest = self._consider_opening(reader, latest)
            has_taken_over = self.states[subject].alerted == latest.expected.id
            outstanding = of_latest if has_taken_over else outstanding | of_latest
        self._store_closed_rounds(reader)
        state = self.states[subject]
        judged_to = max(state.judged_to, latest.expected.slot.due if latest else 0, reader.skipped_until)
        judged = replace(state, outstanding=tuple(sorted(outstanding)), judged_to=judged_to)
        self.states.put(subject, judged)
        self._wake_for_next_change(reader)

    def redated(self, correction: ClockCorrection) -> None:
        for name in self.plans.all:
            reopen_rounds_from(self.context, name, correction.unchanged_until)
            reader = self._reader(name)
            alerted = reader.find(reader.state.alerted) if reader.state.alerted else None
            if not alerted or fell_due_only_by_a_wrong_clock(reader.judged(alerted), self.context.now):
                # When that round really falls due, it must be able to open an alert.
                self.states.put(name, replace(reader.state, alerted=None))

    def doubt_while_failing(self, subject: str) -> list[Unwatched]:
        """All of the site, if an edit could not be taken up, since guards would be judged by the old
        timetable.
        """
        if subject == EVERY_SUBJECT:
            return [Unwatched(owner=WHOLE_SITE, start=self.context.now, cause="fault")]
        return []

    def _reader(self, route: str) -> RouteReader:
        return RouteReader(self.ledger, route, self.context.now)

    def _review_standing_alert(self, reader: RouteReader) -> set[str]:
        """Gives the checkpoints that it still waits for."""
        route = reader.route
        now = self.context.now
        if alert := self.ledger.alerts.standing("round").get(route):
            counted = reader.find(round_of(alert))
            situation = self._situation(reader, counted) if counted else None
            if situation is None or fell_due_only_by_a_wrong_clock(situation.round, now):
                alerts.withdraw(self.context, alert, by=None)
                self.states.put(route, replace(self.states[route], alerted=None))
            elif was_walked_in_time(situation.round):
                alerts.withdraw(self.context, alert, last_to_arrive(situation.round))
            else:
                self.carry_out("round", route, reviewing(alert, situation, now))
                if route in self.ledger.alerts.standing("round"):
                    return {point.checkpoint for point in situation.outstanding}
        return set()

    def _consider_opening(self, reader: RouteReader, latest: Counted) -> set[str]:
        """Gives its outstanding checkpoints."""
        route = reader.route
        if latest.is_done or reader.verdict_while_off(latest):
            return set()
        situation = self._situation(reader, latest)
        decision = opening(situation, self.ledger.alerts.standing("round").get(route), self.context.now)
        self.carry_out("round", route, decision)
        if isinstance(decision, Open):
            self.states.put(route, replace(self.states[route], alerted=latest.expected.id))
        return {point.checkpoint for point in situation.outstanding}

    def _take_late_visits(self, route: str) -> None:
        state = self.states[route]
        self.states.put(route, replace(state, changed=()))
        for first, last in state.changed:
            opening_by = recount_after_late_visits(self.context, route, (first, last))
            self._review_resolved_alerts(route, first, opening_by)

    def _review_resolved_alerts(self, route: str, since: int, opening_by: int) -> None:
        reader = self._reader(route)
        for alert in self.ledger.alerts.resolved_during(["round"], route, (since, FOREVER)):
            if isinstance(alert.facts, RoundMissed) and alert.facts.opens_at <= opening_by:
                counted = reader.find(alert.facts.round)
                round = reader.judged(counted) if counted else None
                if revised := after_late_evidence(alert, round, self.context.now):
                    alerts.save(self.context, revised, "update", self.context.now)

    def _store_closed_rounds(self, reader: RouteReader) -> None:
        """Stores and tallies closed rounds in order, each only once its verdict awaits no sign of life."""
        route = reader.route
        for counted in reader.unstored:
            slot = counted.expected.slot
            if self.context.now <= slot.closes:
                return
            verdict = reader.verdict_while_off(counted)
            if verdict is None:
                visited = counted.times
                unvisited = [name for name in counted.expected.terms.checkpoints if name not in visited]
                if awaited := not_heard_since(slot.due, self._devices_of(unvisited, slot.due)):
                    for device in awaited:
                        self.context.agenda.await_device(self.name, route, device)
                    return
                verdict = reader.judged(counted).verdict
            self.ledger[RoundStore].put(counted)
            self.states.put(route, self.states[route].after_closing(counted.expected, verdict))

    def _wake_for_next_change(self, reader: RouteReader) -> None:
        now = self.context.now
        times = [self.ledger[MuteStore].muted_until(route_key(reader.route), now) or 0]
        upcoming = [reader.next_round] if reader.next_round else []
        for expected in [*(each.expected for each in reader.unstored), *upcoming]:
            times += [expected.slot.opens, expected.slot.due + 1, expected.slot.closes + 1]
        self.wake(reader.route, min((at for at in times if at > now), default=FOREVER))

    def _turn_after_outage(self, route: str) -> int:
        """When to deal with all of a route's rounds in the latest outage, in which no alert could open.

        Routes take turns, so that an alarm which comes just after a start waits behind only a few of them.
        """
        _, back_at = self.context.outage
        if self.context.now >= back_at + _LONGEST_TURNS:
            return back_at
        ahead = takewhile(lambda each: each.id != route, self.context.site.routes)
        seconds = sum(len(each.checkpoints) for each in ahead) // _POINTS_A_SECOND
        return back_at + min(seconds * SECOND, _LONGEST_TURNS)

    def _situation(self, reader: RouteReader, counted: Counted) -> Situation:
        round = reader.judged(counted)
        unvisited = outstanding_points(round, lambda name: self.ledger[CheckpointStates][name].seen_here)
        outstanding = [each for each in unvisited if not self.schedules[each.checkpoint].latest.removed]
        return Situation(
            round=round,
            span=reader.span(counted.expected),
            severity=counted.expected.terms.severity,
            outstanding=outstanding,
            some_were_removed=len(outstanding) < len(unvisited),
            devices=self._devices_of([point.checkpoint for point in outstanding], round.due_at),
            is_blind_now=lambda name: reader.sight_now(name).blind_still is not None,
            listening_from=self.context.outage[1],
        )

    def _devices_of(self, checkpoints: list[str], at: int) -> dict[str, DeviceState]:
        names = {self.schedules[name].terms_at(at).device for name in checkpoints}
        return {name: state for name in names if name and (state := self.ledger[DeviceStates].get(name))}

    def _amend(self, name: str, terms: RouteTerms) -> None:
        plan = self.plans[name]
        amended = plan.amended(terms)
        if amended is plan:
            return
        self.plans.put(name, amended)
        if plan.is_taken_up_by(terms):
            alerts.reinstate(self.context, ["round"], name, removed_at=plan.latest.since, at=terms.since)
        elif terms.removed:
            self.carry_out("round", name, Resolve("removed"), at=terms.since)


class SkippedRounds(Monitor):
    """Tallies the rounds of long outages for the metrics, a few at a time, since those are never stored."""

    name = "rounds in a long outage"
    hears = (Downtime,)
    states = uses(RouteStates)

    def subjects(self) -> Iterable[str]:
        return [_ALL_ROUTES] if self.ledger[Plans].all else []

    def hear(self, arrival: Arrival) -> None:
        self.wake(_ALL_ROUTES)

    def judge(self, subject: str) -> None:
        ledger = self.ledger
        outages = list(filter(is_long, ledger.stretches.outages((0, FOREVER))))
        room = _EACH_SECOND
        for route, plan in ledger[Plans].all.items() if outages else ():
            state = ledger[RouteStates][route]
            if rounds := list(islice(skipped_after(route, plan, state.skipped_to, outages), room)):
                mutes = ledger[MuteStore].during((rounds[0].slot.due, FOREVER))
                verdicts = Counter(state.skipped)
                verdicts.update(
                    filter(None, (round_verdict(points_while_off(each, mutes)) for each in rounds))
                )
                ledger[RouteStates].put(
                    route, replace(state, skipped=dict(verdicts), skipped_to=rounds[-1].key)
                )
                room -= len(rounds)
            if not room:
                self.wake(subject, self.context.now + SECOND)
                return

    def redated(self, correction: ClockCorrection) -> None:
        """An outage that has been counted may have been no more than a wrong clock."""
        changed = self.ledger.stretches.outages((correction.unchanged_until - 1, FOREVER))
        changed_from = min([correction.unchanged_until, *(off for off, _ in changed)])
        for route, state in list(self.states.all.items()):
            if state.skipped_to >= (changed_from, 0, 0):
                self.states.put(route, replace(state, skipped={}, skipped_to=(0, 0, 0)))
        self.judge(_ALL_ROUTES)
