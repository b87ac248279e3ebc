"""Reads across the ledger's tables, in order of time."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Index,
    Table,
    false,
    func,
    literal,
    literal_column,
    or_,
    select,
    text,
    tuple_,
)

from watchclock_shared.features import CHECKPOINT_RULES, TRAITS, Rule
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED
from watchclock_shared.features.history.messages import SORTS, AlertFilter, EntryFilter, Moment, Sort
from watchclock_shared.features.rounds.messages import route_key
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.ledger.actions import ACTIONS
from watchclock_timer.engine.ledger.alerts import ALERTS
from watchclock_timer.engine.ledger.events import EVENTS
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import ROW_ID
from watchclock_timer.engine.ledger.stretches import STRETCHES
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.engine.unwatched import BLIND_CAUSES, WHOLE_SITE
from watchclock_timer.features.checkpoints.rules.matching import Place
from watchclock_timer.features.checkpoints.rules.sight import PHONES
from watchclock_timer.features.checkpoints.store.lapses import LAPSES
from watchclock_timer.features.checkpoints.store.mutes import MUTES
from watchclock_timer.features.checkpoints.store.visits import VISITS
from watchclock_timer.features.people.rules import Signature

Condition = ColumnElement[bool]
_visits = VISITS.c
_lapses = LAPSES.c
_alerts = ALERTS.c
_mutes = MUTES.c
_stretches = STRETCHES.c
_actions = ACTIONS.c
_events = EVENTS.c
ALERT_ID = func.json_extract(_alerts.data, "$.id")
_DEVICE_RULES = [rule for rule, traits in TRAITS.items() if traits.about_device]
_SHOWN_AS_MUTES = ("muted", "took_break")
_CHANGED_BY_NO_ACCOUNT = (_actions.kind == "changed_site") & _actions.author_id.is_(None)
# It is text, since SQLite uses a partial index only for a query that spells it alike.
_IS_A_REFUSAL = f"kind = '{ACCESS_DENIED}'"
Index("events_refused", _events.device, _events.received_at, sqlite_where=text(_IS_A_REFUSAL))


class Position(NamedTuple):
    """Where a row stands in the timeline. No two rows have the same."""

    at: int
    rank: int  # of its sort
    name: str
    number: int


class Found(NamedTuple):
    position: Position
    row: Any


@dataclass(frozen=True, kw_only=True)
class Search:
    place: Place | None
    route: str | None
    route_points: list[str]  # every checkpoint that the route has had
    person: list[Signature] | None  # all that he has signed with
    start: int
    end: int
    alerts: AlertFilter
    has_phones: bool  # whether any checkpoint has ever been visited with one
    entries: EntryFilter = field(default_factory=EntryFilter)
    only_rules: list[Rule] | None = None  # of alerts
    mutes_as_actions: bool = False  # History shows the mute itself instead
    with_earlier_alerts: bool = False  # those that opened before `start`, and still stood then
    # These three are of the place.
    its_routes: Sequence[str] = ()
    its_rounds: Sequence[str] = ()  # the ids of those that did not get it in time
    its_senders: Collection[tuple[str, str]] = ()  # devices and sources, as their events spell them


@dataclass(frozen=True, kw_only=True)
class Source:
    """A table, what is wanted of it, and the columns that make up a row's `Position`."""

    table: Table
    wanted: list[Condition]
    at: ColumnElement[int]
    lasts_until: ColumnElement[int] | None = None
    name: ColumnElement[str] | None = None
    number: ColumnElement[int] | None = None


@dataclass(frozen=True, kw_only=True)
class HistoryRows:
    """One more sort of row in History. A later feature lists this among its `parts`."""

    sort: Sort
    sources: Callable[[Search], list[Source]]
    moment: Callable[[Snapshot, Found], Moment]
    authors: Callable[[Ledger], list[tuple[Signature, int]]]
    """Each name and id under which a person has made such a row, and when he last did."""


class Timeline:
    """Finds the rows of each sort, in order of time."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._ledger = snapshot.ledger
        self._sources = _SOURCES | {each.sort: each.sources for each in snapshot.hooks.parts(HistoryRows)}

    def find(
        self, sort: Sort, search: Search, *, past: Position | None, limit: int, oldest_first: bool = False
    ) -> list[Found]:
        """The rows that come after `past`, in the order asked for."""
        sources = self._sources[sort](search)
        rank = SORTS.index(sort)
        found = [row for each in sources for row in self._read(each, rank, search, past, limit, oldest_first)]
        return sorted(found, key=lambda each: each.position, reverse=not oldest_first)[:limit]

    def _read(
        self,
        source: Source,
        rank: int,
        search: Search,
        past: Position | None,
        limit: int,
        oldest_first: bool,
    ) -> list[Found]:
        name = literal("") if source.name is None else source.name
        number = literal(0) if source.number is None else source.number
        start = search.start
        end = search.end
        wanted = list(source.wanted)
        if past:
            position = tuple_(source.at, literal(rank), name, number)
            wanted.append(position > tuple(past) if oldest_first else position < tuple(past))
            # This follows from that, but SQLite can use an index only for one plain bound on each side.
            start = max(start, past.at) if oldest_first else start
            end = end if oldest_first else min(end, past.at + 1)
        wanted.append(source.at < end)
        wanted.append(source.at >= start if source.lasts_until is None else source.lasts_until > start)
        keys = [each for each in (source.at, source.name, source.number) if each is not None]
        query = (
            select(source.at.label("_at"), name.label("_name"), number.label("_number"), source.table)
            .where(*wanted)
            .order_by(*(key if oldest_first else key.desc() for key in keys))
            .limit(limit)
        )
        rows = self._ledger.read_across(query)
        return [Found(Position(row[0], rank, row[1], row[2]), row) for row in rows]

    def count_actions(self, search: Search) -> list[tuple[Signature, str, int]]:
        """How many of each kind were done under each signature."""
        groups = (_actions.author, _actions.author_id, _actions.kind)
        (source,) = _find_actions(search)
        during = (_actions.at >= search.start, _actions.at < search.end)
        query = select(*groups, func.count()).where(*source.wanted, *during).group_by(*groups)
        rows = self._ledger.read_across(query)
        return [(Signature(name, author_id), kind, count) for name, author_id, kind, count in rows]

    def authors(self) -> list[tuple[Signature, int]]:
        """Each name and id under which a person has acted, and when he last did."""
        query = (
            select(_actions.author, _actions.author_id, func.max(_actions.at))
            .where(_actions.by_person, ~_CHANGED_BY_NO_ACCOUNT)
            .group_by(_actions.author, _actions.author_id)
            .order_by(func.max(_actions.number))
        )
        return [(Signature(name, author_id), at) for name, author_id, at in self._ledger.read_across(query)]


def _find_visits(search: Search) -> list[Source]:
    """Finds visits, by each of a person's signatures apart, as the index is in order within each."""
    # A post's own timeline has the visits that covered it. Anywhere else each would be there twice.
    wanted = [_visits.checkpoint == search.place.checkpoint if search.place else _visits.via.is_(None)]
    if search.route:
        wanted.append(_visits.checkpoint.in_(search.route_points))
    source = Source(table=VISITS, wanted=wanted, at=_visits.at, name=_visits.checkpoint, number=_visits.event)
    if search.person is None:
        return [source]
    # With IS in place of =, SQLite reads one checkpoint's few visits and not all of the person's.
    return [
        replace(source, wanted=[*wanted, _visits.by == name, _visits.by_id.is_not_distinct_from(by_id)])
        for name, by_id in search.person
    ]


def _find_lapses(search: Search) -> list[Source]:
    wanted = [_lapses.checkpoint == search.place.checkpoint] if search.place else []
    if search.route:
        wanted.append(false())  # a route has rounds instead
    return [
        Source(
            table=LAPSES,
            wanted=wanted + _nobody_did_it(search),
            at=_lapses.due_at,
            lasts_until=_lapses.end,
            name=_lapses.checkpoint,
        )
    ]


def _find_alerts(search: Search) -> list[Source]:
    wanted = [alerts_at(search.place, search.its_rounds)] if search.place else []
    if search.route:
        wanted.append(alerts_of_route(search.route))
    if search.person is not None:
        wanted.append(ALERT_ID.in_(select(_actions.alert).where(done_by(search.person, ACTIONS))))
    if status := search.alerts.status:
        wanted.append(_alerts.status.in_(status))
        if "resolved" not in status:
            wanted.append(_alerts.end == FOREVER)  # this follows from the status, but it has an index
    if search.alerts.rule:
        wanted.append(_alerts.rule == search.alerts.rule)
    if search.only_rules is not None:
        wanted.append(_alerts.rule.in_(search.only_rules))
    if search.alerts.text:
        wanted.append(_alerts.title.icontains(search.alerts.text, autoescape=True))
    source = Source(table=ALERTS, wanted=wanted, at=_alerts.opened_at, number=_alerts.number)
    # One that ends at the instant when it opens must still be found.
    return [
        replace(source, lasts_until=func.max(_alerts.end, _alerts.opened_at + 1))
        if search.with_earlier_alerts
        else source
    ]


def _find_mutes(search: Search) -> list[Source]:
    wanted: list[Condition] = []
    if search.place:
        wanted.append(_mutes.checkpoint.in_([search.place.checkpoint, *map(route_key, search.its_routes)]))
    if search.route:
        wanted.append(_mutes.checkpoint.in_([route_key(search.route), *search.route_points]))
    if search.person is not None:
        wanted.append(done_by(search.person, MUTES))
    return [
        Source(table=MUTES, wanted=wanted, at=_mutes.start, lasts_until=_mutes.end, name=_mutes.checkpoint)
    ]


def _find_outages(search: Search) -> list[Source]:
    wanted: list[Condition] = [_stretches.cause.in_(BLIND_CAUSES), *_nobody_did_it(search)]
    if not search.has_phones:
        wanted.append(_stretches.device != PHONES)
    if place := search.place:
        owners = [WHOLE_SITE, *place.devices, *([PHONES] if place.takes_phones else [])]
        whole = _stretches.device.in_(owners) & _stretches.source.is_(None)
        wanted.append(whole | tuple_(_stretches.device, _stretches.source).in_(place.sources))
    return [
        Source(table=STRETCHES, wanted=wanted, at=_stretches.start, lasts_until=_stretches.end, number=ROW_ID)
    ]


def _find_actions(search: Search) -> list[Source]:
    wanted: list[Condition] = [_actions.by_person.is_(True)]
    if search.mutes_as_actions:
        # This is for the client's report, and a change of the site file names keys and targets.
        wanted.append(_actions.kind != "changed_site")
    else:
        wanted.append(_actions.kind.not_in(_SHOWN_AS_MUTES))
    if place := search.place:
        on_its_alerts = _actions.alert.in_(select(ALERT_ID).where(alerts_at(place, search.its_rounds)))
        unmuted_its_route = _actions.checkpoint.in_(map(route_key, search.its_routes)) & (
            _actions.kind == "unmuted"
        )
        on_its_rounds = among(_actions.round, search.its_rounds)
        wanted.append(_done_to(place.checkpoint) | on_its_alerts | on_its_rounds | unmuted_its_route)
    if route := search.route:
        on_its_alerts = _actions.alert.in_(select(ALERT_ID).where(alerts_of_route(route)))
        wanted.append(_done_to(route_key(route)) | on_its_alerts)
    if search.person is not None:
        wanted.append(done_by(search.person, ACTIONS))
    return [Source(table=ACTIONS, wanted=wanted, at=_actions.at, number=_actions.number)]


def _find_refusals(search: Search) -> list[Source]:
    """Finds refused badges, but only at one checkpoint. A whole site's would bury everything else."""
    if not search.its_senders or search.person is not None:
        return []
    wanted: list[Condition] = [
        literal_column(_IS_A_REFUSAL),
        _events.active,
        or_(
            *(
                (_events.device == device) & (_events.source.collate("NOCASE") == source)
                for device, source in search.its_senders
            )
        ),
    ]
    return [Source(table=EVENTS, wanted=wanted, at=_events.received_at, number=_events.number)]


def among(column: ColumnElement[Any], values: Sequence[str]) -> Condition:
    """Like `in_`, for more values than a query has room for."""
    return column.in_(select(func.json_each(json.dumps(values)).table_valued("value")))


def alerts_at(place: Place, its_rounds: Sequence[str]) -> Condition:
    """Its own, those of its rounds, its device's faults, and the alarms from its source."""
    subjects = [*place.devices, *(f"{device}/{source}" for device, source in place.sources)]
    alarms = (
        # "0" follows "/", so this is every subject that starts with the device, the source and a slash.
        (_alerts.subject > f"{device}/{source}/") & (_alerts.subject < f"{device}/{source}0")
        for device, source in place.sources
    )
    return or_(
        (_alerts.subject == place.checkpoint) & _alerts.rule.in_(CHECKPOINT_RULES),
        _alerts.subject.in_(subjects) & _alerts.rule.in_(_DEVICE_RULES),
        *(subject & (_alerts.rule == "event") for subject in alarms),
        (_alerts.rule == "round") & among(func.json_extract(_alerts.data, "$.facts.round"), its_rounds),
        _alerts.rule == "web_down" if place.takes_phones else false(),
    )


def alerts_of_route(route: str) -> Condition:
    return (_alerts.subject == route) & (_alerts.rule == "round")


def _done_to(place: str) -> Condition:
    """Picks what was done to a checkpoint's id or a `route_key`, neither of which has a quotation mark."""
    changed_it = func.json_type(_actions.lines_by_place, f'$."{place}"').is_not(None)
    return (_actions.checkpoint == place) | changed_it


def done_by(person: list[Signature], table: Table) -> Condition:
    """Picks what was done under one of his ids, or under one of his names before people had ids."""
    from_before_ids = table.c.author_id.is_(None) & table.c.author.in_([each.name for each in person])
    return table.c.author_id.in_([each.id for each in person if each.id]) | from_before_ids


def _nobody_did_it(search: Search) -> list[Condition]:
    return [] if search.person is None else [false()]


_SOURCES: dict[Sort, Callable[[Search], list[Source]]] = {
    "visit": _find_visits,
    "lapse": _find_lapses,
    "alert": _find_alerts,
    "mute": _find_mutes,
    "outage": _find_outages,
    "action": _find_actions,
    "refusal": _find_refusals,
}
