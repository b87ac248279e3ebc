"""A route's terms over time, and the rounds that they ask for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import merge
from typing import NamedTuple

from watchclock_shared.features.rounds.messages import RoundVerdict
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import ClockCorrection, Stamp
from watchclock_shared.time.durations import DAY, FOREVER, HOUR
from watchclock_shared.time.spans import Span
from watchclock_shared.time.timetable import Slot, Timetable, slots_from
from watchclock_shared.vocabulary import Severity
from watchclock_timer.engine.unwatched import is_long, outage_stands_for
from watchclock_timer.features.site_file.rules import RETURN_WITHIN

LONGEST_WINDOW = 2 * DAY
"""No round opens this long before it closes, even on the night when clocks go back."""
RoundKey = tuple[int, int, int]
"""When a round is due, when it opens, and its number. Rounds take their visits in this order."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RouteTerms:
    """What the site file said of a route from `since` on. They hold for each round that opens under them."""

    since: Stamp
    name: str
    checkpoints: tuple[str, ...]
    timetable: Timetable
    shortest: int | None
    in_order: bool
    severity: Severity | None
    removed: bool = False
    away: bool = False  # it was out of the site file, but soon came back, so its rounds went on unseen

    @staticmethod
    def of(route: Route, site: Site, since: int) -> "RouteTerms":
        return RouteTerms(
            since=since,
            name=route.label,
            checkpoints=tuple(route.checkpoints),
            timetable=site.timetable(route),
            shortest=route.shortest,
            in_order=route.in_order,
            severity=route.severity,
        )


def round_id(route: str, opens: int, number: int) -> str:
    return f"{route}.{opens}.{number}"


class Expected(NamedTuple):
    """A round that the timetable asks for."""

    route: str
    slot: Slot
    terms: RouteTerms

    @property
    def id(self) -> str:
        return round_id(self.route, self.slot.opens, self.slot.number)

    @property
    def key(self) -> RoundKey:
        return (self.slot.due, self.slot.opens, self.slot.number)

    @property
    def counts_from(self) -> int:
        return self.slot.opens - self.terms.timetable.early


@dataclass(frozen=True, slots=True)
class Plan:
    """All the terms that one route has had, oldest first. It rests in the ledger as JSON."""

    terms: tuple[RouteTerms, ...]

    @property
    def latest(self) -> RouteTerms:
        return self.terms[-1]

    @property
    def longest_early(self) -> int:
        return max(terms.timetable.early for terms in self.terms)

    def amended(self, terms: RouteTerms) -> "Plan":
        """The plan with those terms added, or itself if they say the same as the latest."""
        if replace(terms, since=self.latest.since) == self.latest:
            return self
        earlier = [each for each in self.terms if each.since < terms.since]
        if earlier and earlier[-1].removed and self.is_taken_up_by(terms):
            earlier[-1] = replace(earlier[-1], removed=False, away=True)
        return Plan((*earlier, terms))

    def is_taken_up_by(self, terms: RouteTerms) -> bool:
        """Whether those terms bring the route back soon enough for it to go on where it was."""
        return self.latest.removed and not terms.removed and terms.since - self.latest.since <= RETURN_WITHIN

    def in_force(self) -> Iterator[tuple[RouteTerms, Span]]:
        ends = [*(terms.since for terms in self.terms[1:]), FOREVER]
        return ((terms, (terms.since, end)) for terms, end in zip(self.terms, ends, strict=True))

    def terms_at(self, at: int) -> RouteTerms:
        return next((terms for terms in reversed(self.terms) if terms.since <= at), self.terms[0])

    def left_during(self, slot: Slot) -> bool:
        """Whether the route left the site file after that round had opened, and before it fell due."""
        return any(terms.removed and slot.opens < terms.since <= slot.due for terms in self.terms)

    def has_had(self, checkpoint: str) -> bool:
        return any(checkpoint in terms.checkpoints for terms in self.terms)

    def configured_at(self, at: int) -> int:
        """The start of the unbroken time in the site file that holds `at`."""
        since = at
        for terms in reversed(self.terms):
            if terms.since <= at and terms.removed:
                break
            since = min(since, terms.since)
        return since


@dataclass(frozen=True)
class RouteState:
    """How far a route has been judged."""

    stored_to: RoundKey = (0, 0, 0)  # the last round that has closed, and whose count is in the ledger
    judged_to: int = 0  # a visit that is dated up to here can change a round that has been judged
    changed: tuple[Span, ...] = ()  # the first and last of each group of such visits still to be counted
    outstanding: tuple[str, ...] = ()  # a visit to one of these checkpoints may open or end its alert
    alerted: str | None = None  # the last round that opened an alert
    settled: dict[RoundVerdict, int] = field(default_factory=dict)
    settled_to: Stamp = 0  # so that a round which is stored again after a wrong clock is not counted again
    skipped: dict[RoundVerdict, int] = field(default_factory=dict)  # like `settled`, for long outages
    skipped_to: RoundKey = (0, 0, 0)

    @property
    def closed(self) -> dict[RoundVerdict, int]:
        """How many rounds have closed, by the verdict that each had then."""
        return dict(Counter(self.settled) + Counter(self.skipped))

    def after_closing(self, expected: "Expected", verdict: RoundVerdict | None) -> "RouteState":
        slot = expected.slot
        stored = replace(self, stored_to=expected.key, judged_to=max(self.judged_to, slot.closes))
        if verdict is None or slot.due < self.settled_to:
            return stored
        settled = self.settled | {verdict: self.settled.get(verdict, 0) + 1}
        return replace(stored, settled=settled, settled_to=slot.due + 1)


def expected_after(route: str, plan: Plan, after: RoundKey, outages: Sequence[Span]) -> Iterator[Expected]:
    """The rounds that a plan asks for, in the order in which they fall due.

    An edit applies to those that have not yet opened. It skips those whose duty window passed wholly inside a
    long outage, which `skipped_after` gives.
    """
    due_from, _, _ = after
    long_outages = list(filter(is_long, outages))
    under_each = [
        _opening_in(route, terms, (start, end), due_from, long_outages)
        for terms, (start, end) in plan.in_force()
        if not terms.removed and end + LONGEST_WINDOW > due_from
    ]
    return (each for each in merge(*under_each, key=lambda each: each.key) if each.key > after)


def skipped_after(route: str, plan: Plan, after: RoundKey, outages: Sequence[Span]) -> Iterator[Expected]:
    """The rounds that `expected_after` skips, in order. They are worked out when wanted, and not stored."""
    for outage in sorted(filter(is_long, outages)):
        off, back = outage
        for expected in expected_after(route, plan, max(after, (off, 0, 0)), outages=()):
            if expected.slot.due > back:
                break
            if outage_stands_for(expected.slot.window, [outage]):
                yield expected


def _opening_in(
    route: str, terms: RouteTerms, span: Span, due_from: int, long_outages: list[Span]
) -> Iterator[Expected]:
    start, end = span
    slots = slots_from(terms.timetable, max(start, due_from))
    while (slot := next(slots, None)) and slot.opens < end:
        if outage_stands_for(slot.window, long_outages):
            # Going through a year off one round at a time would take long.
            back_at = next(back for off, back in long_outages if off <= slot.due <= back)
            slots = slots_from(terms.timetable, max(slot.window[1] + 1, back_at - LONGEST_WINDOW))
        elif slot.opens >= start:
            yield Expected(route, slot, terms)


def after_late_visit(state: RouteState, at: int) -> RouteState:
    """Notes a visit that is still to be counted. Far-off ones stay apart, to spare the rounds between."""
    near = [(first, last) for first, last in state.changed if first - HOUR <= at <= last + HOUR]
    times = [at, *(edge for span in near for edge in span)]
    far = [span for span in state.changed if span not in near]
    return replace(state, changed=tuple(sorted([*far, (min(times), max(times))])))


def moved_plan(plan: Plan, correction: ClockCorrection) -> Plan:
    """Re-dates a route's terms. Of terms that now start at the same instant, the last holds."""
    by_start = {correction(terms.since): terms for terms in plan.terms}
    return Plan(tuple(replace(terms, since=since) for since, terms in by_start.items()))
