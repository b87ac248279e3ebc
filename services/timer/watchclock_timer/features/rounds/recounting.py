"""Keeps the stored counts of a route's rounds true to its visits."""

from collections.abc import Iterator

from watchclock_shared.frozen import replace
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.unwatched import is_long
from watchclock_timer.features.checkpoints.monitor.lapses import JudgedAgain, VisitChanged
from watchclock_timer.features.checkpoints.store.visits import VisitStore

from .reader import RouteReader
from .rules.counts import Counted
from .rules.timetable import LONGEST_WINDOW, RoundKey, after_late_visit
from .store import Plans, RoundStore, RouteStates

ROUTES = "routes"
"""The name of the monitor that judges routes."""
_REWORDED_WITHIN = 5 * SECOND
"""A visit that cannot end a standing alert only shortens its list, so a burst of them is judged once."""


def note_visit(context: Context, change: VisitChanged) -> None:
    """Has each route that a visit could change judged again. A punctual one needs nothing read."""
    checkpoint, at = change
    for route in context.ledger[Plans].routes_through(checkpoint):
        state = context.ledger[RouteStates][route]
        context.touch("routes", route, urgent=False)
        if at <= max(state.judged_to, context.outage[1]):
            context.ledger[RouteStates].put(route, after_late_visit(state, at))
            context.wake(ROUTES, route)
        elif checkpoint in state.outstanding:
            left = tuple(name for name in state.outstanding if name != checkpoint)
            context.ledger[RouteStates].put(route, replace(state, outstanding=left))
            alert = context.ledger.alerts.standing("round").get(route)
            # If a later round has fallen due, what is left may be that one's, and the alert is over.
            only_rewords = left and alert and alert.since == state.judged_to
            context.wake(ROUTES, route, context.now + _REWORDED_WITHIN if only_rewords else 0)


def wake_routes(context: Context, judged: JudgedAgain) -> None:
    """Has each route through a checkpoint judged again, since its verdicts rest on what we could see."""
    for route in context.ledger[Plans].routes_through(judged.checkpoint):
        context.wake(ROUTES, route)


def recount_after_late_visits(context: Context, route: str, changed: Span) -> int:
    """Recounts the rounds that they could count for, and goes on only while a changed count pushes the next.

    No round that opens after the time which it gives can have changed.
    """
    ledger = context.ledger
    reader = RouteReader(ledger, route, context.now)
    first, last = changed
    early = reader.plan.longest_early
    apart = max(terms.timetable.apart for terms in reader.plan.terms)
    opening_by = last + early
    for counted in _skipped_with_visits(context, reader, changed):
        ledger[RoundStore].put(counted)
        opening_by = max(opening_by, counted.expected.slot.closes + apart + early)
    done_to: RoundKey = (0, 0, 0)
    while stored := ledger[RoundStore].first_after(route, done_to, closing_from=first, opening_by=opening_by):
        before = reader.from_store(stored)
        (after,) = reader.count([before.expected])
        if after != before:
            ledger[RoundStore].put(after)
            opening_by = max(opening_by, stored.slot.closes + apart + early)
        done_to = before.expected.key
    return opening_by


def _skipped_with_visits(context: Context, reader: RouteReader, changed: Span) -> Iterator[Counted]:
    """The rounds of long outages that those visits count for. Guards scan on while the computer is off."""
    first, last = changed
    checkpoints = {name for terms in reader.plan.terms for name in terms.checkpoints}
    for off, back in filter(is_long, context.ledger.stretches.outages((first - 1, last))):
        seen = context.ledger[VisitStore].seen_at(checkpoints, max(first, off), min(last, back))
        if times := [visit.at for visits in seen.values() for visit in visits]:
            for expected in reader.skipped((min(times) - LONGEST_WINDOW, max(times) + LONGEST_WINDOW)):
                yield from (counted for counted in reader.count([expected]) if counted.times)


def reopen_rounds_from(context: Context, route: str, at: int) -> None:
    """Forgets the stored rounds from then on, to be judged afresh, since their visits have been moved."""
    ledger = context.ledger
    # The outage that brought the error may now be long enough to stand for the rounds inside it.
    at = min([at, *(start for start, _ in ledger.stretches.outages((at - 1, at)))])
    if first := ledger[RoundStore].first_after(route, (0, 0, 0), closing_from=at, opening_by=FOREVER):
        ledger[RoundStore].forget_from(route, (first.slot.due, first.slot.opens, first.slot.number))
    last = RouteReader(ledger, route, context.now).last_stored()
    stored_to = last.expected.key if last else (ledger.head.kept_since, 0, 0)
    state = ledger[RouteStates][route]
    changed = (*state.changed, (at, FOREVER))
    ledger[RouteStates].put(route, replace(state, stored_to=stored_to, judged_to=at, changed=changed))
