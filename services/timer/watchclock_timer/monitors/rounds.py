"""Keeps the stored counts of a route's rounds true to its visits."""

from watchclock_shared.frozen import replace
from watchclock_shared.time.spans import Span

from ..context import Context
from ..route_reader import RouteReader
from ..rules.routes import after_late_visit

ROUTES = "routes"
"""The name of the monitor that judges routes."""


def note_visit(context: Context, checkpoint: str, at: int) -> None:
    """A visit has been added at that time, or moved away from it. A punctual one needs nothing read."""
    for route in context.routes_through.get(checkpoint, ()):
        state = context.ledger.routes[route]
        context.touch("routes", route, urgent=False)
        if at <= state.judged_to:
            context.ledger.routes.put(route, after_late_visit(state, at))
        if at <= state.judged_to or state.has_outstanding:
            context.wake(ROUTES, route)


def recount_after_late_visits(context: Context, route: str, changed: Span) -> int:
    """Recounts the rounds that they could count for, and goes on only while a changed count pushes the next.

    It gives the time when the last round that can have changed falls due.
    """
    ledger = context.ledger
    ledger.routes.put(route, replace(ledger.routes[route], changed=None))
    reader = RouteReader(ledger, ledger.schedules.all, route, context.now)
    first, reach = changed
    longest_early = max(terms.timetable.early for terms in reader.plan.terms)
    longest_apart = max(terms.timetable.apart for terms in reader.plan.terms)
    last_due = 0
    for stored in ledger.rounds.closing_from(route, first):
        before = reader.from_store(stored)
        if stored.slot.opens - longest_early > reach:
            return last_due
        (after,) = reader.count([before.expected])
        last_due = stored.slot.due
        if after != before:
            ledger.rounds.put(after)
            reach = max(reach, stored.slot.closes + longest_apart)
    return context.now


def reopen_rounds_from(context: Context, route: str, at: int) -> None:
    """Visits have been moved along the timetable, so the rounds from then on are judged afresh."""
    ledger = context.ledger
    if first := next(ledger.rounds.closing_from(route, at), None):
        ledger.rounds.forget_from(route, (first.slot.due, first.slot.opens, first.slot.number))
    last = RouteReader(ledger, ledger.schedules.all, route, context.now).last_stored()
    stored_to = last.expected.key if last else (ledger.head.kept_since, 0, 0)
    ledger.routes.put(
        route, replace(ledger.routes[route], stored_to=stored_to, judged_to=at, changed=(at, at))
    )
