"""How the watched sites stand now."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from zoneinfo import ZoneInfo

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room import messages
from watchclock_shared.features.control_room.link import MOST_COMMANDS, OperatorCommand, SiteState
from watchclock_shared.features.control_room.messages import (
    Replies,
    SiteBoard,
    SiteInFull,
    SiteMark,
    SiteView,
    WorstAlert,
)
from watchclock_shared.messages.question import Page
from watchclock_shared.text.language import later
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine.feature import StateTopic
from watchclock_timer.engine.queries import Snapshot, page_of_ids
from watchclock_timer.features.alerts.queries import title_for_reader, up_to_date

from .rules import silence
from .rules.silence import Contact
from .rules.states import zone_of
from .store import Contacts, HeldSeals, Links, Orders, SiteStates, StandingAlerts, standing_by_site

_ROWS_THAT_FIT = 14
_ROWS_ABOVE_MARKS = 7
_MOST_ROWS = 100
_MOST_MARKS = 1200
_LISTED = 50
_UNKNOWN = SiteState(name="", timezone="", version="")
_GRAVEST_FIRST = ["critical", "warning", "info", None]


def replies(snapshot: Snapshot, ask: messages.AskReplies) -> Replies:
    links = snapshot.ledger[Links].some(ask.cursors_of) if ask.cursors_of else {}
    commands: dict[str, list[OperatorCommand]] = defaultdict(list)
    for order in sorted(snapshot.ledger[Orders].all.values(), key=lambda each: each.given_at):
        commands[order.site].append(order.command)
    return Replies(
        cursors={name: links[name].cursor if name in links else None for name in ask.cursors_of},
        commands={name: waiting[:MOST_COMMANDS] for name, waiting in commands.items()},
    )


def page_of_sites(snapshot: Snapshot, ask: messages.AskSites) -> Page[SiteView]:
    return page_of_ids(snapshot.site.watched_site, ask, partial(site_views, snapshot))


def site_marks(snapshot: Snapshot, _ask: messages.AskSiteMarks) -> list[SiteMark]:
    return _marks(snapshot, snapshot.site.watched_site)


def site_board(snapshot: Snapshot, ask: messages.AskSiteBoard) -> SiteBoard:
    words = fold(ask.find or "").split()
    found = [
        site.id for site in snapshot.site.watched_sites if all(word in fold(site.label) for word in words)
    ]
    marks = _marks(snapshot, found)
    ranked = sorted(marks, key=_most_pressing_first)
    rows = ranked[: _MOST_ROWS if words or len(ranked) <= _ROWS_THAT_FIT else _ROWS_ABOVE_MARKS]
    is_marked = {each.id for each in ranked[:_MOST_MARKS]} if len(rows) < len(ranked) else set()
    return SiteBoard(
        now=snapshot.now,
        rows=site_views(snapshot, [each.id for each in rows]),
        marks=[each for each in marks if each.id in is_marked],  # each keeps its place
        states=Counter(each.state if each.last_heard_at else "yet_to_join" for each in marks),
    )


def one_site(snapshot: Snapshot, ask: messages.AskSite) -> SiteInFull:
    views = site_views(snapshot, [ask.id])
    if not views:
        raise Refusal(later("There is no such site"), 404)
    ledger = snapshot.ledger
    standing = snapshot.once(_standing).get(ask.id)
    ids = (standing.ids if standing else [])[:_LISTED]
    ids[:0] = (
        each for name, each in ledger.alerts.standing_ids(["site_silent"], [ask.id]).items() if name == ask.id
    )
    return SiteInFull(
        view=views[0],
        alerts=[up_to_date(snapshot, ledger.alerts.get(each)) for each in ids],
        seals=ledger[HeldSeals].latest(ask.id, ask.fingerprint or "", _LISTED),
        takes_commands=ledger[SiteStates].some([ask.id]).get(ask.id, _UNKNOWN).role != "viewer",
    )


def _for_reader(snapshot: Snapshot, worst: WorstAlert) -> WorstAlert:
    return replace(worst, title=title_for_reader(snapshot, worst.id, worst.title))


def site_views(snapshot: Snapshot, names: Collection[str]) -> list[SiteView]:
    contacts = snapshot.ledger[Contacts].some(names)
    states = snapshot.ledger[SiteStates].some(names)
    tunnels = snapshot.site.tunnels
    views = []
    for mark in _marks(snapshot, names):
        state = states.get(mark.id, _UNKNOWN)
        standing = snapshot.once(_standing).get(mark.id)
        allowed = snapshot.site.watched_site[mark.id].silent_after
        view = SiteView(
            id=mark.id,
            name=mark.name,
            state=mark.state,
            last_heard_at=mark.last_heard_at,
            has_stopped_judging=mark.state == "silent"
            and contacts[mark.id].has_stopped_judging(allowed, snapshot.now),
            token_changed=mark.token_changed,
            alerts=len(standing.ids) if standing else 0,
            worst_alert=_for_reader(snapshot, standing.worst) if standing else None,
            on_duty=state.on_duty,
            url=state.url,
            is_tunnelled=tunnels is not None and state.url == tunnels.address_of(mark.id),
            timezone=state.timezone or None,
            version=state.version or None,
            routes=state.routes,
            rounds=state.rounds,
        )
        views.append(view)
    return views


SITE_STATE = StateTopic(thing="sites", names=lambda snapshot: snapshot.site.watched_site, views=site_views)


def zone_at(snapshot: Snapshot, contact: Contact) -> ZoneInfo:
    return zone_of(contact.zone, snapshot.site.zone)


def _standing(snapshot: Snapshot) -> dict[str, StandingAlerts]:
    return standing_by_site(snapshot.ledger)


def _marks(snapshot: Snapshot, names: Collection[str]) -> list[SiteMark]:
    contacts = snapshot.ledger[Contacts].some(names) if names else {}
    marks = []
    for name in names:
        site, contact = snapshot.site.watched_site.get(name), contacts.get(name)
        if site and contact:
            standing = snapshot.once(_standing).get(name)
            duty = silence.duty_of(site, snapshot.site.holidays)
            state = silence.status(
                contact, site, duty, zone_at(snapshot, contact), bool(standing), snapshot.now
            )
            severity = standing.worst.severity if standing else None
            marks.append(
                SiteMark(
                    name,
                    site.label,
                    state,
                    contact.heard_at,
                    severity,
                    contact.token_changed,
                    contact.silent_since is not None,
                )
            )
    return marks


def _most_pressing_first(mark: SiteMark) -> tuple[int, bool, str]:
    has_died = mark.state == "silent" and mark.last_heard_at is not None
    gravity = _GRAVEST_FIRST.index("critical" if has_died else mark.severity)
    return (gravity * 2 + has_died, mark.state != "ok", fold(mark.name))
