"""How routes stand now, and their rounds."""

from collections.abc import Collection, Iterator
from functools import partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features.rounds.messages import (
    AskOpenings,
    AskRound,
    AskRounds,
    AskRoutes,
    Openings,
    Round,
    RouteView,
    route_key,
    route_of,
)
from watchclock_shared.messages.question import Page
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.feature import StateTopic
from watchclock_timer.engine.queries import Snapshot, cursor_number, page_of, page_of_ids
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import Schedules

from .reader import RouteReader
from .rules.counts import Counted
from .rules.progress import has_begun, last_over, opening_of, progress, state_of, to_be_walked
from .store import Plans, RoundStore

Place = tuple[int, str, int]
"""Where a round stands in a list of rounds: when it opens, its route, and its number."""


def page_of_routes(snapshot: Snapshot, ask: AskRoutes) -> Page[RouteView]:
    return page_of_ids(snapshot.site.route, ask, partial(route_views, snapshot))


def route_views(snapshot: Snapshot, names: Collection[str]) -> list[RouteView]:
    known = [name for name in names if name in snapshot.site.route and name in snapshot.ledger[Plans].all]
    return [_route_view(snapshot, reader_of(snapshot, name)) for name in known]


def page_of_rounds(snapshot: Snapshot, ask: AskRounds) -> Page[Round]:
    past = None
    if ask.cursor:
        route, opens, number = (*ask.cursor.split(".", 2), "", "")[:3]
        past = (cursor_number(opens), route, cursor_number(number))
    period = (ask.start or 0, FOREVER if ask.end is None else ask.end)
    names = [known_route(snapshot, ask.route)] if ask.route else None
    found = counted_rounds(snapshot, period, names, past=past, limit=ask.limit + 1)
    return page_of(found, ask, partial(judged_round, snapshot), cursor=lambda each: each.expected.id)


def one_round(snapshot: Snapshot, ask: AskRound) -> Round:
    counted = reader_of(snapshot, known_route(snapshot, route_of(ask.round))).find(ask.round)
    if counted is None:
        raise Refusal(later("There is no such round"), 404)
    return judged_round(snapshot, counted)


def known_route(snapshot: Snapshot, name: str) -> str:
    if name not in snapshot.ledger[Plans].all:
        raise Refusal(f'There is no route "{name[:64]}"', 404)
    return name


def judged_round(snapshot: Snapshot, counted: Counted) -> Round:
    round = reader_of(snapshot, counted.expected.route).judged(counted)
    return snapshot.completed(round)


def counted_rounds(
    snapshot: Snapshot,
    period: Span,
    names: list[str] | None,
    *,
    past: Place | None = None,
    limit: int | None = None,
    newest_first: bool = False,
) -> list[Counted]:
    """Those of these routes, or of all, that opened in the period, in the order of their `Place`."""
    stored = snapshot.ledger[RoundStore].opening_in(
        period, routes=names, past=past, limit=limit, newest_first=newest_first
    )
    found = [reader_of(snapshot, each.route).from_store(each) for each in stored]
    for each in _unstored(snapshot, period, names):
        if past is None or (place_of(each) < past if newest_first else place_of(each) > past):
            found.append(each)
    return sorted(found, key=place_of, reverse=newest_first)[:limit]


def place_of(counted: Counted) -> Place:
    expected = counted.expected
    return (expected.slot.opens, expected.route, expected.slot.number)


def _unstored(snapshot: Snapshot, period: Span, names: list[str] | None) -> Iterator[Counted]:
    start, end = period
    for name in snapshot.ledger[Plans].all if names is None else names:
        reader = reader_of(snapshot, name)
        if reader.may_have_unstored_before(end):
            for each in reader.unstored:
                if start <= each.expected.slot.opens < end and has_begun(each, snapshot.now):
                    yield each


def _route_view(snapshot: Snapshot, reader: RouteReader) -> RouteView:
    now = snapshot.now
    ledger = snapshot.ledger
    current = to_be_walked(reader.unstored, now)
    last = last_over(reader.unstored, now) or reader.last_stored()
    alert_id = ledger.alerts.standing_ids(["round"], [reader.route]).get(reader.route)
    alert = ledger.alerts.get(alert_id) if alert_id else None
    mute = next(iter(ledger[MuteStore].during((now, now + 1), route_key(reader.route))), None)
    return RouteView(
        id=reader.route,
        name=reader.plan.latest.name,
        state=state_of(current is not None, alert, is_muted=mute is not None),
        checkpoints=list(reader.plan.latest.checkpoints),
        next_opens_at=reader.next_to_walk.slot.opens if reader.next_to_walk else None,
        round=progress(reader.judged(current)) if current else None,
        last_round=progress(reader.judged(last)) if last else None,
        alert=alert_id,
        mute=mute,
        settled=reader.state.closed,
    )


def reader_of(snapshot: Snapshot, route: str) -> RouteReader:
    """The same reader each time for one route, since it holds what it has read."""
    return snapshot.once(_new_reader, route)


def _new_reader(snapshot: Snapshot, route: str) -> RouteReader:
    return RouteReader(snapshot.ledger, route, snapshot.now)


ROUTE_STATE = StateTopic(
    thing="routes",
    names=lambda snapshot: snapshot.site.route,
    views=route_views,
    # A route takes as long to work out as all of its points would.
    cost=lambda site, name: len(site.route[name].checkpoints) if name in site.route else 1,
)


def openings(snapshot: Snapshot, _ask: AskOpenings) -> Openings:
    now = snapshot.now
    readers = [
        reader_of(snapshot, name) for name in snapshot.site.route if name in snapshot.ledger[Plans].all
    ]
    # A mute is dated by the clock, so one that was set a moment ago starts after the time judged.
    mutes = [mute for mute in snapshot.ledger[MuteStore].during((now, FOREVER)) if mute.end > now]

    def name_of(checkpoint: str) -> str:
        return snapshot.ledger[Schedules][checkpoint].latest.name

    return Openings(
        items=[opening for each in readers if (opening := opening_of(each.unstored, mutes, name_of, now))],
        next_at=min((each.next_round.slot.opens for each in readers if each.next_round), default=None),
    )
