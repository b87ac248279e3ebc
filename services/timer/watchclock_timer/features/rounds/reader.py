"""Puts one route's rounds together from the ledger, for the monitor and for queries alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from watchclock_shared.features.rounds.messages import PointVerdict, Round, RoundVerdict, route_key
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.time.durations import FOREVER, HOUR, SECOND
from watchclock_shared.time.spans import Span, clip
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import stored_number
from watchclock_timer.engine.unwatched import DUTY_HOURS, WHOLE_SITE, Unwatched, is_long
from watchclock_timer.features.checkpoints.rules.sight import (
    Evidence,
    Sight,
    every_owner_for,
    only_checkpoint,
)
from watchclock_timer.features.checkpoints.store.lapses import ExcuseStore
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import Schedules, sight_of, unwatched_during
from watchclock_timer.features.checkpoints.store.visits import VisitStore

from .rules.counts import Counted, count_rounds
from .rules.timetable import LONGEST_WINDOW, Expected, RouteTerms, expected_after, skipped_after
from .rules.verdicts import (
    Surroundings,
    findings,
    judge_points,
    points_while_off,
    round_verdict,
    round_with_excuses,
)
from .store import Plans, RoundStore, RouteStates, StoredRound

_CLOCK_CHANGE = 2 * HOUR


class RouteReader:
    """Puts one route's rounds together. It holds what it has read, so use one for one judgement or answer."""

    def __init__(self, ledger: Ledger, route: str, now: int) -> None:
        self._ledger = ledger
        self._schedules = ledger[Schedules]
        self._now = now
        self.route = route
        self.plan = ledger[Plans][route]
        self.state = ledger[RouteStates][route]

    @cached_property
    def unstored(self) -> list[Counted]:
        """The rounds after the last stored one, as far as a visit could count for them by now."""
        # An edit can put a round that has opened behind some that have not, but never by much.
        near = takewhile(lambda each: each.slot.due <= self._far_edge, self._expected())
        counted = self.count([each for each in near if each.counts_from <= self._now])
        # Nobody is expected to finish a round of a route that has been removed, but a done one stays done.
        return [each for each in counted if each.is_done or not self.plan.left_during(each.expected.slot)]

    def skipped(self, period: Span) -> Iterator[Expected]:
        """The rounds of long outages that opened in the period, but for any that a late visit has stored."""
        start, end = period
        outages = list(filter(is_long, self._ledger.stretches.outages(period)))
        if not outages:
            return
        stored = {
            (each.slot.opens, each.slot.number)
            for during in clip(outages, start, end)
            for each in self._ledger[RoundStore].opening_in(during, routes=[self.route])
        }
        for each in skipped_after(self.route, self.plan, (start, 0, 0), outages):
            if each.slot.due - LONGEST_WINDOW > end:
                return
            if start <= each.slot.opens < end and (each.slot.opens, each.slot.number) not in stored:
                yield each

    @property
    def skipped_until(self) -> int:
        """When the last long outage ended, if no round has been stored since. Otherwise it may be 0."""
        return max((back for _, back in filter(is_long, self._outages) if back <= self._now), default=0)

    def verdict_while_off(self, counted: Counted) -> RoundVerdict | None:
        """Its verdict, without judging it, if it counts no visit and passed inside an outage."""
        expected = counted.expected
        due = expected.slot.due
        if counted.times or not any(
            off <= expected.counts_from and due <= back for off, back in self._outages
        ):
            return None
        return round_verdict(points_while_off(expected, self._recent_mutes))

    @cached_property
    def next_round(self) -> Expected | None:
        """The first that has not opened."""
        return next(self._unopened(), None)

    @cached_property
    def next_to_walk(self) -> Expected | None:
        """The first that has not opened, and that nobody has finished early."""
        done = {each.expected.id for each in self.unstored if each.is_done}
        return next((each for each in self._unopened() if each.id not in done), None)

    def _unopened(self) -> Iterator[Expected]:
        return (each for each in self._expected(due_from=self._now) if each.slot.opens > self._now)

    def may_have_unstored_before(self, at: int) -> bool:
        """A quick test that spares a question about the past the counting of open rounds."""
        due_from, _, _ = self.state.stored_to
        return due_from - LONGEST_WINDOW < at

    def count(self, rounds: list[Expected]) -> list[Counted]:
        """Counts those rounds afresh from the visits. They are in order, and all before them are stored."""
        if not rounds:
            return []
        start = min(each.counts_from for each in rounds)
        apart = max(each.terms.timetable.apart for each in rounds)
        earlier = self._ledger[RoundStore].before(self.route, rounds[0].key, closing_from=start - apart)
        checkpoints = {name for terms in {each.terms for each in rounds} for name in terms.checkpoints}
        visits = self._ledger[VisitStore].seen_at(
            checkpoints, start, max(each.slot.closes for each in rounds)
        )
        return list(count_rounds(rounds, visits, map(self.from_store, earlier)))

    def without_late_scans(self, expected: Expected) -> Counted:
        """How one round would have been counted if no visit that was sent late had come at all."""
        start = expected.counts_from
        closing_from = start - expected.terms.timetable.apart
        earlier = list(
            map(self.from_store, self._ledger[RoundStore].before(self.route, expected.key, closing_from))
        )
        if expected.key > self.state.stored_to:
            earlier += [each for each in self.unstored if each.expected.key < expected.key]
        visits = self._ledger[VisitStore].seen_at(expected.terms.checkpoints, start, expected.slot.closes)
        punctual = {name: [each for each in seen if not each.is_sent_late] for name, seen in visits.items()}
        return next(count_rounds([expected], punctual, earlier))

    def from_store(self, stored: StoredRound) -> Counted:
        return Counted(Expected(self.route, stored.slot, self.plan.terms_at(stored.slot.opens)), stored.count)

    def latest_due(self) -> Counted | None:
        due = [each for each in self.unstored if each.expected.slot.due < self._now]
        return due[-1] if due else self.last_stored()

    def last_stored(self) -> Counted | None:
        stored = self._ledger[RoundStore].last(self.route)
        return self.from_store(stored) if stored else None

    def find(self, round_id: str) -> Counted | None:
        _, opens, number = (*round_id.split(".", 2), "", "")[:3]
        stored = self._ledger[RoundStore].get(
            self.route, stored_number(opens) or 0, stored_number(number) or 0
        )
        if stored:
            return self.from_store(stored)
        return next((each for each in self.unstored if each.expected.id == round_id), None)

    def span(self, expected: Expected) -> Span:
        return (max(expected.counts_from, self.plan.configured_at(expected.slot.opens)), expected.slot.due)

    def judged(self, counted: Counted) -> Round:
        expected = counted.expected
        slot = expected.slot
        terms = expected.terms
        visited = counted.times
        unvisited = [name for name in terms.checkpoints if name not in visited]
        span = (expected.counts_from, slot.closes + 1)
        around = self._surroundings(expected, *self._evidence(terms, unvisited, span, self._now > slot.due))
        names = {name: self._schedules[name].terms_at(slot.opens).name for name in terms.checkpoints}
        points = judge_points(counted, around, names, self._now)
        verdict = round_verdict(point.verdict for point in points)
        round = Round(
            id=expected.id,
            route=self.route,
            name=terms.name,
            counts_from=expected.counts_from,
            opens_at=slot.opens,
            due_at=slot.due,
            closes_at=slot.closes,
            shortest_seconds=terms.shortest // SECOND if terms.shortest else None,
            verdict=verdict,
            first_verdict=verdict,
            flags=list(counted.count.flags),
            points=points,
        )
        return round_with_excuses(round, self._ledger[ExcuseStore].of_round(round.id)) if verdict else round

    def point_verdicts(self, due: Sequence[Counted]) -> Iterator[tuple[PointVerdict, ...]]:
        """The verdicts that `judged` would give the points of each of many rounds that have fallen due.

        It reads the evidence once for them all, and puts none of it into the answer.
        """
        span = (
            min((each.expected.counts_from for each in due), default=0),
            max((each.expected.slot.closes for each in due), default=0) + 1,
        )
        evidence: dict[int, tuple[Evidence, Mapping[str, str]]] = {}  # by the start of the route's terms
        for counted in due:
            terms = counted.expected.terms
            if terms.since not in evidence:
                evidence[terms.since] = self._evidence(terms, terms.checkpoints, span, is_due=True)
            found = findings(counted, self._surroundings(counted.expected, *evidence[terms.since]))
            yield tuple([each.verdict if each else "visited" for each in found])

    def sight_now(self, checkpoint: str) -> Sight:
        return sight_of(self._ledger, checkpoint, (self._now, self._now))

    @cached_property
    def _far_edge(self) -> int:
        """The latest that a round which has begun to count can fall due."""
        edges = [self._now]
        for terms, (_, end) in self.plan.in_force():
            if not terms.removed and end + LONGEST_WINDOW > self._now:
                timetable = terms.timetable
                # On the night when clocks go back, `every` can be an hour or two longer.
                allowed = LONGEST_WINDOW if timetable.every is None else timetable.every + _CLOCK_CHANGE
                edges.append(self._now + timetable.early + min(allowed, timetable.within or FOREVER))
        return max(edges)

    @cached_property
    def _outages(self) -> list[Span]:
        due_from, _, _ = self.state.stored_to
        return self._ledger.stretches.outages((due_from, FOREVER))

    @cached_property
    def _recent_mutes(self) -> list[Mute]:
        due_from, _, _ = self.state.stored_to
        return self._ledger[MuteStore].during((due_from, FOREVER))

    def _expected(self, due_from: int = 0) -> Iterator[Expected]:
        after = max(self.state.stored_to, (due_from, 0, 0))
        return expected_after(self.route, self.plan, after, self._outages)

    def _surroundings(
        self, expected: Expected, evidence: Evidence, stand_ins: Mapping[str, str]
    ) -> Surroundings:
        whole_route = route_key(self.route)
        return Surroundings(
            span=self.span(expected),
            sight=lambda checkpoint, span: evidence.sight(checkpoint, self._schedules[checkpoint], span),
            mute_when_due=lambda checkpoint: evidence.mute_at(expected.slot.due, checkpoint, whole_route),
            earlier_mute=lambda checkpoint: evidence.last_mute_ending_in(
                (expected.slot.opens, expected.slot.due), checkpoint, whole_route
            ),
            stand_ins=stand_ins,
        )

    def _evidence(
        self, terms: RouteTerms, checkpoints: Sequence[str], span: Span, is_due: bool
    ) -> tuple[Evidence, Mapping[str, str]]:
        """The evidence for those checkpoints alone, whatever else the site has, and the stand-in of each."""
        mutes = self._ledger[MuteStore].during(span) if checkpoints else []
        if not (checkpoints and is_due):
            return Evidence([], mutes), {}  # no point needs a verdict
        schedules = {name: self._schedules[name] for name in checkpoints}
        owners = {owner for name, schedule in schedules.items() for owner in every_owner_for(name, schedule)}
        # A route always has hours, whether or not its checkpoints have any of their own.
        unwatched = [
            replace(each, owner=WHOLE_SITE) if each.owner == DUTY_HOURS else each
            for each in unwatched_during(self._ledger, span, owners | {DUTY_HOURS})
        ]
        unwatched += [
            Unwatched(owner=WHOLE_SITE, start=start, end=end, cause="removed")
            for each, (start, end) in self.plan.in_force()
            if each.away and each is terms
        ]
        unwatched += [
            Unwatched(owner=only_checkpoint(name), start=start, end=end, cause="removed")
            for name, schedule in schedules.items()
            for each, (start, end) in schedule.parts(*span)
            if each.removed
        ]
        evidence = Evidence(unwatched, mutes)
        return evidence, evidence.stand_ins(schedules)
