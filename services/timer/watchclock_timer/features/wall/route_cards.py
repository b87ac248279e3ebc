"""The routes on the wall screen.

Counting a round reads its route's visits. So routes are first put in order by their timetables and by when
each point was last seen, and only the few that will be shown are counted.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from watchclock_shared.features.rounds.messages import Round, route_key
from watchclock_shared.features.wall.messages import Pace, RoundSummary, RouteCard, RouteCards, Stop
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.time.durations import FOREVER, MINUTE
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.queries import mutes_in_force
from watchclock_timer.features.checkpoints.rules.sight import Evidence
from watchclock_timer.features.checkpoints.store.states import CheckpointStates, Schedules
from watchclock_timer.features.rounds.queries import reader_of
from watchclock_timer.features.rounds.reader import RouteReader
from watchclock_timer.features.rounds.rules.counts import Counted
from watchclock_timer.features.rounds.rules.progress import last_over
from watchclock_timer.features.rounds.rules.timetable import LONGEST_WINDOW, Expected, expected_after
from watchclock_timer.features.rounds.store import Plans, RoundStore, RouteStates

from . import rules

ROUTES_SHOWN = 5
MUTED_ROUTES_SHOWN = 5  # besides those, so that whoever muted one can still find it to unmute it
_JUST_OPENED = MINUTE


@dataclass(frozen=True, slots=True)
class _Glance:
    """What can be told of a route without its visits."""

    route: str
    pace: Pace
    urgency: tuple[int, int]


def route_cards(snapshot: Snapshot, names: Sequence[str]) -> RouteCards:
    names = [name for name in names if name in snapshot.ledger[Plans].all]
    if not names:
        return RouteCards()
    now = snapshot.now
    mutes = mutes_in_force(snapshot)
    muted = [name for name in names if route_key(name) in mutes]
    upcoming = {name: _first_not_closed(snapshot, name) for name in names if route_key(name) not in mutes}
    shown = list(upcoming)
    left_out: list[_Glance] = []
    if len(shown) > ROUTES_SHOWN:
        glances = sorted(_glances(snapshot, upcoming, mutes), key=lambda each: each.urgency)
        shown = [each.route for each in glances[:ROUTES_SHOWN]]
        left_out = glances[ROUTES_SHOWN:]
    shown += sorted(muted, key=lambda name: -mutes[route_key(name)].start)[:MUTED_ROUTES_SHOWN]

    blindness = Evidence(snapshot.ledger.stretches.blind_since(now), mutes=[])
    cards = [_card(snapshot, reader_of(snapshot, name), mutes, blindness) for name in shown]
    openings = [each.slot.opens for each in upcoming.values() if each]
    return RouteCards(
        cards=sorted(cards, key=_urgency),
        left_out=len(names) - len(cards),
        left_out_unfinished=sum(each.pace != "waiting" for each in left_out),
        just_opened_at=max((at for at in openings if now - _JUST_OPENED < at <= now), default=None),
    )


def _first_not_closed(snapshot: Snapshot, route: str) -> Expected | None:
    ledger = snapshot.ledger
    after = max(ledger[RouteStates][route].stored_to, (snapshot.now - LONGEST_WINDOW, 0, 0))
    rounds = expected_after(route, ledger[Plans][route], after, outages=[])
    return next((each for each in rounds if each.slot.closes > snapshot.now), None)


def _glances(
    snapshot: Snapshot, upcoming: Mapping[str, Expected | None], mutes: Mapping[str, Mute]
) -> list[_Glance]:
    now = snapshot.now
    opened = {route: each for route, each in upcoming.items() if each and each.slot.opens <= now}
    unfinished = _surely_unfinished(snapshot, opened, mutes)
    glances = []
    for route, expected in upcoming.items():
        slot = expected.slot if expected else None
        pace = rules.pace_of(slot if route in unfinished else None, is_muted=False, now=now)
        next_opens_at = slot.opens if slot else None
        if expected and route in opened:
            # With `times`, a walk that has reached every point may not be the last that is wanted.
            next_opens_at = now if expected.terms.timetable.times else expected.slot.closes
        urgency = rules.urgency(pace, due_at=slot.due if slot else None, next_opens_at=next_opens_at)
        glances.append(_Glance(route, pace, urgency))
    return glances


def _surely_unfinished(
    snapshot: Snapshot, opened: Mapping[str, Expected], mutes: Mapping[str, Mute]
) -> set[str]:
    """The routes that have a point which nobody has come to since their round began to count."""
    wanted = {
        route: [name for name in expected.terms.checkpoints if name not in mutes]
        for route, expected in opened.items()
    }
    last_seen = snapshot.ledger[CheckpointStates].field_of_each("seen_here") if opened else {}
    return {
        route
        for route, names in wanted.items()
        if min((last_seen.get(name) or 0 for name in names), default=FOREVER) < opened[route].counts_from
    }


def _card(
    snapshot: Snapshot, reader: RouteReader, mutes: Mapping[str, Mute], blindness: Evidence
) -> RouteCard:
    now = snapshot.now
    latest = reader.plan.latest
    # A round that opened before an edit keeps the points that it had.
    on_any_round = {name for each in reader.unstored for name in each.expected.terms.checkpoints}
    places = {name: _place(snapshot, name, mutes, blindness) for name in {*latest.checkpoints, *on_any_round}}
    out_of_reach = {name for name, stop in places.items() if stop.blind or not rules.is_wanted(stop)}
    counted = rules.round_to_show(reader.unstored, out_of_reach, now)
    last = last_over(reader.unstored, now) or reader.last_stored()
    mute = mutes.get(route_key(reader.route))
    between_rounds = RouteCard(
        id=reader.route,
        name=latest.name,
        pace=rules.pace_of(None, is_muted=mute is not None, now=now),
        mute=mute,
        round=None,
        last_round=_summary(last, reader.judged(last)) if last else None,
        next_opens_at=reader.next_round.slot.opens if reader.next_round else None,
        stops=[places[name] for name in latest.checkpoints],
        next=None,
    )
    if counted is None:
        return between_rounds

    round = reader.judged(counted)
    too_soon = _too_soon_until(snapshot, reader, counted.expected)
    stops = [
        replace(
            places[point.checkpoint],
            verdict=point.verdict,
            visited_at=point.visited_at,
            by=point.by,
            received_at=point.received_at,
            counts_from=None if point.visited_at else too_soon.get(point.checkpoint),
        )
        for point in round.points
    ]
    needs_walking = any(map(rules.is_wanted, stops)) and not mute and not round.excuse
    return replace(
        between_rounds,
        pace=rules.pace_of(counted.expected.slot if needs_walking else None, is_muted=bool(mute), now=now),
        round=_summary(counted, round),
        stops=stops,
        next=rules.next_stop(stops, in_order=counted.expected.terms.in_order) if needs_walking else None,
    )


def _place(snapshot: Snapshot, name: str, mutes: Mapping[str, Mute], blindness: Evidence) -> Stop:
    """A stop as it stands, apart from any round."""
    schedule = snapshot.ledger[Schedules][name]
    sight = blindness.sight(name, schedule, (snapshot.now, snapshot.now))
    return Stop(
        checkpoint=name,
        name=schedule.latest.name,
        blind=sight.blind_still if snapshot.listening else "off",
        mute=mutes.get(name),
        is_removed=name not in snapshot.site.checkpoint,
    )


def _too_soon_until(snapshot: Snapshot, reader: RouteReader, expected: Expected) -> dict[str, int]:
    apart = expected.terms.timetable.apart
    stored = snapshot.ledger[RoundStore].before(reader.route, expected.key, closing_from=snapshot.now - apart)
    unstored = [each for each in reader.unstored if each.expected.key < expected.key]
    return rules.too_soon_until([*map(reader.from_store, stored), *unstored], apart, snapshot.now)


def _summary(counted: Counted, round: Round) -> RoundSummary:
    return RoundSummary(
        id=round.id,
        number=counted.expected.slot.number,
        times=counted.expected.terms.timetable.times,
        opens_at=round.opens_at,
        due_at=round.due_at,
        closes_at=round.closes_at,
        verdict=round.verdict,
        flags=round.flags,
        visited=round.visited,
        total=len(round.points),
    )


def _urgency(card: RouteCard) -> tuple[int, int]:
    due_at = card.round.due_at if card.round else None
    return rules.urgency(card.pace, due_at=due_at, next_opens_at=card.next_opens_at)
