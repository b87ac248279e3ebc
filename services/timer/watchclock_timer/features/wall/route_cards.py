"""The routes on the wall screen.

Counting a round reads its route's visits. So routes are first put in order by their timetables and by when
each point was last seen, and counted only until there are enough with a round to walk.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from watchclock_shared.features.rounds.messages import Round, route_key
from watchclock_shared.features.wall.messages import LastSeen, Pace, RoundSummary, RouteCard, RouteCards, Stop
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.time.durations import FOREVER, MINUTE
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.queries import mutes_in_force
from watchclock_timer.features.checkpoints.rules.sight import Evidence
from watchclock_timer.features.checkpoints.store.states import CheckpointStates, Schedules
from watchclock_timer.features.rounds.queries import reader_of
from watchclock_timer.features.rounds.reader import RouteReader
from watchclock_timer.features.rounds.rules.counts import Counted
from watchclock_timer.features.rounds.rules.progress import last_over, lets_off, opening_of
from watchclock_timer.features.rounds.rules.timetable import LONGEST_WINDOW, Expected, expected_after
from watchclock_timer.features.rounds.store import Plans, RoundStore, RouteStates

from . import rules

ROUTES_SHOWN = 5
MUTED_ROUTES_SHOWN = 5  # besides those, so that whoever muted one can still find it to unmute it
_MOST_COUNTED = 20
_JUST_OPENED = MINUTE


@dataclass(frozen=True, slots=True)
class _Glance:
    """What can be told of a route without its visits."""

    route: str
    has_opened: bool
    pace: Pace
    urgency: tuple[int, int]


def route_cards(snapshot: Snapshot, names: Sequence[str]) -> RouteCards:
    names = [name for name in names if name in snapshot.ledger[Plans].all]
    if not names:
        return RouteCards()
    now = snapshot.now
    mutes = mutes_in_force(snapshot)
    upcoming = {name: _first_not_closed(snapshot, name) for name in names}
    muted = [
        name
        for name, each in upcoming.items()
        if lets_off(mutes.get(route_key(name)), each.slot.due if each else now)
    ]
    for name in muted:
        del upcoming[name]
    blindness = Evidence(snapshot.ledger.stretches.blind_since(now), mutes=[])

    def card_of(route: str) -> RouteCard:
        return _card(snapshot, reader_of(snapshot, route), mutes, blindness)

    glances = sorted(_glances(snapshot, upcoming, mutes), key=lambda each: each.urgency)
    counted: list[RouteCard] = []
    for glance in glances[:_MOST_COUNTED]:
        rivals = [card for card in counted if card.is_being_walked] if glance.has_opened else counted
        if len(rivals) >= ROUTES_SHOWN:
            break
        counted.append(card_of(glance.route))
    counted.sort(key=_urgency)
    latest_muted = sorted(muted, key=lambda name: -mutes[route_key(name)].start)[:MUTED_ROUTES_SHOWN]
    cards = [*counted[:ROUTES_SHOWN], *map(card_of, latest_muted)]
    return RouteCards(
        cards=sorted(cards, key=_urgency),
        left_out=len(names) - len(cards),
        left_out_unfinished=sum(each.pace != "waiting" for each in glances[len(counted) :]),
        just_opened_at=_just_opened_at(snapshot, upcoming, list(mutes.values())),
    )


def _just_opened_at(
    snapshot: Snapshot, upcoming: Mapping[str, Expected | None], mutes: list[Mute]
) -> int | None:
    """When a round opened in the last minute that is still to be walked, if one did."""
    now = snapshot.now
    opened = [each for each in upcoming.values() if each and now - _JUST_OPENED < each.slot.opens <= now]
    for each in sorted(opened, key=lambda each: -each.slot.opens):
        if opening_of(reader_of(snapshot, each.route).unstored, mutes, str, now):
            return each.slot.opens
    return None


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
    unfinished = _surely_unfinished(snapshot, opened, mutes) if len(upcoming) > ROUTES_SHOWN else set()
    glances = []
    for route, expected in upcoming.items():
        slot = expected.slot if expected else None
        pace = rules.pace_of(slot if route in unfinished else None, is_muted=False, now=now)
        next_opens_at = slot.opens if slot else None
        if expected and route in opened:
            # A walk that has reached every point may not be the last that is wanted, above all with `times`.
            next_opens_at = now if expected.terms.timetable.times else now + 1
        urgency = rules.urgency(pace, due_at=slot.due if slot else None, next_opens_at=next_opens_at)
        glances.append(_Glance(route, route in opened, pace, urgency))
    return glances


def _surely_unfinished(
    snapshot: Snapshot, opened: Mapping[str, Expected], mutes: Mapping[str, Mute]
) -> set[str]:
    """The routes that have a point which nobody has come to since their round began to count."""
    wanted = {
        route: [
            name for name in expected.terms.checkpoints if not lets_off(mutes.get(name), expected.slot.due)
        ]
        for route, expected in opened.items()
    }
    last_seen = snapshot.once(_seen_at_each) if opened else {}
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
    counted = rules.round_to_show(reader.unstored, places.values(), now)
    last = last_over(reader.unstored, now) or reader.last_stored()
    mute = mutes.get(route_key(reader.route))
    upcoming = reader.next_to_walk
    between_rounds = RouteCard(
        id=reader.route,
        name=latest.name,
        pace=rules.pace_of(None, is_muted=lets_off(mute, upcoming.slot.due if upcoming else now), now=now),
        mute=mute,
        round=None,
        last_round=_summary(last, reader.judged(last)) if last else None,
        next_opens_at=upcoming.slot.opens if upcoming else None,
        stops=[places[name] for name in latest.checkpoints],
        next=None,
    )
    if counted is None:
        return replace(between_rounds, last_seen=_last_seen(snapshot, between_rounds.stops))

    round = reader.judged(counted)
    too_soon = _too_soon_until(snapshot, reader, counted.expected)
    stops = [
        replace(
            places[point.checkpoint],
            is_let_off=lets_off(mutes.get(point.checkpoint), round.due_at),
            verdict="excused" if round.excuse and point.verdict != "visited" else point.verdict,
            visited_at=point.visited_at,
            by=point.by,
            received_at=point.received_at,
            counts_from=None if point.visited_at else too_soon.get(point.checkpoint),
        )
        for point in round.points
    ]
    is_muted = lets_off(mute, round.due_at)
    needs_walking = any(map(rules.is_wanted, stops)) and not is_muted
    return replace(
        between_rounds,
        pace=rules.pace_of(counted.expected.slot if needs_walking else None, is_muted=is_muted, now=now),
        round=_summary(counted, round),
        stops=stops,
        next=rules.next_stop(stops, in_order=counted.expected.terms.in_order) if needs_walking else None,
    )


def _seen_at_each(snapshot: Snapshot) -> dict[str, int | None]:
    return snapshot.ledger[CheckpointStates].field_of_each("seen_here")


def _last_seen(snapshot: Snapshot, stops: Sequence[Stop]) -> LastSeen | None:
    seen_at = snapshot.once(_seen_at_each)
    latest = max(stops, key=lambda stop: seen_at.get(stop.checkpoint) or 0)
    if (at := seen_at.get(latest.checkpoint)) is None:
        return None
    visit = snapshot.ledger[CheckpointStates][latest.checkpoint].last_visit
    return LastSeen(latest.name, at, None if visit.via else visit.by)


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
