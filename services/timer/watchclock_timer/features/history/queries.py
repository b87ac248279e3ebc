"""History as one timeline, by when things happened."""

import json
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any, NamedTuple

from watchclock_shared.features import TRAITS
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.history.messages import (
    SORTS,
    AlertFilter,
    AskChoices,
    AskStory,
    AskTimeline,
    AskVisits,
    CheckpointPast,
    Choices,
    Filter,
    Moment,
    Outage,
    Story,
)
from watchclock_shared.features.people.messages import AskNamedByDevices, NamedByDevice
from watchclock_shared.features.rounds.alerts import RoundMissed
from watchclock_shared.features.rounds.messages import Round, route_key
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Lapse, Mute
from watchclock_shared.messages.facts import Tally
from watchclock_shared.messages.question import Page
from watchclock_shared.messages.wire import decode
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.ledger.actions import StoredAction
from watchclock_timer.engine.ledger.events import stored_event
from watchclock_timer.engine.queries import Snapshot, cursor_number, page_of
from watchclock_timer.engine.unwatched import WHOLE_SITE
from watchclock_timer.features.alerts.queries import action_view, up_to_date
from watchclock_timer.features.checkpoints.queries import checkpoint_views, judged_lapse
from watchclock_timer.features.checkpoints.rules.matching import place_named
from watchclock_timer.features.checkpoints.rules.schedule import Schedule
from watchclock_timer.features.checkpoints.rules.sight import PHONES
from watchclock_timer.features.checkpoints.store.lapses import LapseStore, StoredLapse
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.checkpoints.store.visits import VisitStore, position_in, proof_of
from watchclock_timer.features.people.rules import Roster, Signature, can_be_joined
from watchclock_timer.features.people.store import Joins, People
from watchclock_timer.features.rounds.queries import judged_round, known_route, reader_of
from watchclock_timer.features.rounds.store import Plans

from .events import event_view, senders_at
from .examples import discarded_examples
from .rounds import find_rounds, rounds_not_in_time, with_its_round
from .store import Found, HistoryRows, Position, Search, Timeline

_STORY_LINES = 500


class Tallier(NamedTuple):
    """Counts something over a period, or gives None. A later feature lists this among its `parts`."""

    tally: Callable[[Snapshot, Span], Tally | None]


def tallies(snapshot: Snapshot, period: Span) -> list[Tally]:
    return [tally for each in snapshot.hooks.parts(Tallier) if (tally := each.tally(snapshot, period))]


def page_of_timeline(snapshot: Snapshot, ask: AskTimeline) -> Page[Moment]:
    search = replace(
        search_for(snapshot, ask.filter, ask.alerts), entries=ask.entries, with_earlier_alerts=True
    )
    if place := search.place:
        routes = list(snapshot.ledger[Plans].routes_through(place.checkpoint))
        its_rounds = [
            each for route in routes for each in rounds_not_in_time(snapshot, route, place.checkpoint)
        ]
        search = replace(
            search, its_routes=routes, its_rounds=its_rounds, its_senders=senders_at(snapshot, place)
        )
    past = _position(ask.cursor)
    found: list[Found] = []
    for sort in ask.sorts:
        if sort == "round":
            found += find_rounds(snapshot, search, ask.rounds, past, ask.limit + 1)
        else:
            found += Timeline(snapshot).find(sort, search, past=past, limit=ask.limit + 1)
    found.sort(key=lambda each: each.position, reverse=True)
    return page_of(found, ask, lambda each: _moment(snapshot, each, search), _cursor)


def page_of_visits(snapshot: Snapshot, ask: AskVisits) -> Page[VisitView]:
    wanted = Filter(
        checkpoint=ask.checkpoint,
        person=ask.person,
        start=ask.start or 0,
        end=FOREVER if ask.end is None else ask.end,
    )
    search = search_for(snapshot, wanted, AlertFilter())
    found = Timeline(snapshot).find(
        "visit", search, past=_position(ask.cursor), limit=ask.limit + 1, oldest_first=True
    )
    return page_of(found, ask, lambda each: visit_view(each.row, snapshot.now), _cursor)


def history_choices(snapshot: Snapshot, ask: AskChoices) -> Choices:
    removed = (
        snapshot.ledger[Schedules].all.keys() - snapshot.site.checkpoint.keys() - discarded_examples(snapshot)
    )
    found = Choices(
        now=snapshot.now,
        kept_since=snapshot.ledger.head.kept_since,
        removed_checkpoints={name: snapshot.ledger[Schedules][name].latest.name for name in sorted(removed)},
        routes={name: plan.latest.name for name, plan in snapshot.ledger[Plans].all.items()},
        people={member.id: member.name for member in roster_of(snapshot).members},
        checkpoint=_checkpoint_past(snapshot, ask.checkpoint) if ask.checkpoint else None,
        tallies=tallies(snapshot, ask.tallied) if ask.tallied else [],
    )
    return snapshot.completed(found)


def _checkpoint_past(snapshot: Snapshot, text: str) -> CheckpointPast:
    checkpoint = place_named(text, snapshot.ledger[Schedules].all).checkpoint
    schedule = snapshot.ledger[Schedules][checkpoint]
    latest = schedule.latest
    views = checkpoint_views(snapshot, [checkpoint] if checkpoint in snapshot.site.checkpoint else [])
    return CheckpointPast(
        id=checkpoint,
        name=latest.name,
        rule=latest.rule,
        former_names=list(dict.fromkeys(terms.name for terms in schedule.terms if terms.name != latest.name)),
        removed_at=latest.since if latest.removed else None,
        view=views[0] if views else None,
    )


def search_for(snapshot: Snapshot, wanted: Filter, alerts: AlertFilter) -> Search:
    all_terms = snapshot.ledger[Plans][known_route(snapshot, wanted.route)].terms if wanted.route else ()
    return Search(
        route=wanted.route,
        route_points=sorted({name for terms in all_terms for name in terms.checkpoints}),
        place=place_named(wanted.checkpoint, snapshot.ledger[Schedules].all) if wanted.checkpoint else None,
        person=_signatures(snapshot, wanted.person) if wanted.person else None,
        start=wanted.start,
        end=wanted.end,
        alerts=alerts,
        has_phones=any_depend_on_phones(snapshot.ledger[Schedules].all.values()),
    )


def _signatures(snapshot: Snapshot, text: str) -> list[Signature]:
    """Every signature of whoever has this id or has had this name, so that other names are found too."""
    return [each for member in roster_of(snapshot).matching(text) for each in member.signatures]


def _moment(snapshot: Snapshot, found: Found, search: Search) -> Moment:
    at = found.position.at
    row = found.row
    match SORTS[found.position.rank]:
        case "visit":
            return Moment(at=at, visit=visit_view(row, snapshot.now), photo=row.photo)
        case "round":
            return Moment(at=at, round=judged_round(snapshot, row))
        case "lapse":
            return Moment(
                at=at, lapse=judged_lapse(snapshot, StoredLapse(decode(Lapse, row.data), row.settled))
            )
        case "alert":
            return Moment(at=at, alert=decode(Alert, row.data))
        case "mute":
            return Moment(at=at, mute=Mute(**_columns_for(Mute, row)))
        case "action":
            photo = row.text if row.kind == "sent_unread_photo" else None
            return Moment(
                at=at, action=with_its_round(snapshot, _as_seen_from(snapshot, search, row)), photo=photo
            )
        case "outage":
            name = device_name(snapshot.site, row.device)
            return Moment(at=at, outage=Outage(at, min(row.end, snapshot.now), row.cause, name, row.source))
        case "refusal":
            return Moment(at=at, refusal=event_view(stored_event(row)))
        case sort:
            (rows,) = (each for each in snapshot.hooks.parts(HistoryRows) if each.sort == sort)
            return rows.moment(snapshot, found)


def visit_view(row: Any, now: int) -> VisitView:
    return VisitView(
        checkpoint=row.checkpoint,
        at=row.at,
        received_at=row.received_at,
        device_time=row.device_time,
        until=min(row.until, now) if row.until and row.until > row.at else None,
        via=row.via,
        by=row.by,
        by_id=row.by_id,
        how=row.how or "device",
        sent_by=row.sent_by,
        proof=proof_of(row.how, row.proof, row.photo),
        time_uncertain=bool(row.time_uncertain),
        position=position_in(row),
        far=row.far_metres is not None,
        far_metres=row.far_metres,
    )


def action_in(snapshot: Snapshot, row: Any) -> Action:
    return action_view(snapshot, StoredAction(**_columns_for(StoredAction, row)))


def _as_seen_from(snapshot: Snapshot, search: Search, row: Any) -> Action:
    """An action as shown under a filter.

    A large change's summary may not name the place, so its lines lead.
    """
    action = action_in(snapshot, row)
    place = search.place.checkpoint if search.place else search.route and route_key(search.route)
    if not (place and row.lines_by_place):
        return action
    own = json.loads(row.lines_by_place).get(place, [])
    summary = row.text.splitlines()
    if set(own) <= set(summary):
        return action
    return replace(action, text="\n".join([*own, "That was part of a larger change:", *summary]))


def _columns_for(shape: Any, row: Any) -> dict[str, Any]:
    return {field.name: getattr(row, field.name) for field in fields(shape)}


def _cursor(found: Found) -> str:
    return ".".join(map(str, found.position))


def _position(cursor: str | None) -> Position | None:
    if not cursor:
        return None
    at, rank, name, number = (*cursor.split(".", 3), "", "", "")[:4]
    return Position(cursor_number(at), cursor_number(rank), name, cursor_number(number))


def device_name(site: Site, owner: str) -> str | None:
    """The name of a stretch's owner, or None if that is no device."""
    if owner in (WHOLE_SITE, PHONES):
        return None
    return site.device[owner].label if owner in site.device else owner


def any_depend_on_phones(schedules: Iterable[Schedule]) -> bool:
    """Whether any checkpoint was ever visited with a phone. If not, a stopped web service blinded nothing."""
    return any(terms.takes_phones or terms.covered_by_tags for each in schedules for terms in each.terms)


def roster_of(snapshot: Snapshot) -> Roster:
    """Everyone who has made a visit or done something."""
    ledger = snapshot.ledger
    present_names = {author_id: person.name for author_id, person in ledger[People].all.items()}
    others = (author for rows in snapshot.hooks.parts(HistoryRows) for author in rows.authors(ledger))
    return Roster(
        [*Timeline(snapshot).authors(), *others, *ledger[VisitStore].visitors()],
        present_names,
        ledger[Joins].all,
    )


def named_by_devices(snapshot: Snapshot, _: AskNamedByDevices) -> list[NamedByDevice]:
    joins = snapshot.ledger[Joins]
    oldest_first = sorted(snapshot.ledger[VisitStore].visitors(), key=lambda pair: pair[1])
    latest = {
        by_id: NamedByDevice(by_id, name, at, joins.get(by_id))
        for (name, by_id), at in oldest_first
        if by_id and can_be_joined(by_id)
    }
    return sorted(latest.values(), key=lambda each: -each.last_at)


def story(snapshot: Snapshot, ask: AskStory) -> Story:
    ledger = snapshot.ledger
    alert = ledger.alerts.get(ask.alert)
    lines = [action_view(snapshot, stored) for stored in ledger.actions.about_alert(alert.id, _STORY_LINES)]
    stored_lapse = None
    if TRAITS[alert.rule].about_checkpoint:
        stood = (alert.opened_at, alert.resolved_at or FOREVER)
        stored_lapse = ledger[LapseStore].latest_overdue_during(alert.subject, stood)
    return Story(
        up_to_date(snapshot, alert),
        lines,
        judged_lapse(snapshot, stored_lapse) if stored_lapse else None,
        _round_of(snapshot, alert),
    )


def _round_of(snapshot: Snapshot, alert: Alert) -> Round | None:
    """The round that an alert is about, if there is one and it is still kept."""
    if not isinstance(alert.facts, RoundMissed) or alert.subject not in snapshot.ledger[Plans].all:
        return None
    reader = reader_of(snapshot, alert.subject)
    counted = reader.find(alert.facts.round)
    return judged_round(snapshot, counted) if counted else None
