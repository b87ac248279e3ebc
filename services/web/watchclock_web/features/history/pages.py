"""History: one timeline under one filter, and each checkpoint's own page."""

from dataclasses import dataclass, replace
from typing import Any

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue

from watchclock_reports.round_evidence import walkers
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.words import was_sent_late
from watchclock_shared.features.history.messages import (
    SORTS,
    AlertFilter,
    AskChoices,
    AskRawEvents,
    AskTimeline,
    EntryFilter,
    Filter,
    Sort,
)
from watchclock_shared.features.rounds.messages import route_in
from watchclock_shared.messages.question import Page
from watchclock_shared.vocabulary import KINDS, PHONE, fold
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import read_query
from watchclock_web.core.api.parameters import SEARCH_SECONDS
from watchclock_web.core.context import ask, context

from .filter import HistoryQuery, for_time_field, link_to_page, link_to_tab

history = Blueprint("history", __name__)
PHONE_KINDS = {"scan": "Scan or “I'm OK”", "unread_photo": "Unreadable photograph", "panic": "Panic"}


@dataclass(frozen=True)
class Tab:
    label: str
    sorts: tuple[Sort, ...]
    needs_checkpoints: bool = False
    needs_routes: bool = False
    needs_entries: bool = False


TABS = {
    "": Tab("Everything", SORTS),
    "entries": Tab("Entries", ("entry",), needs_entries=True),
    "rounds": Tab("Rounds", ("round",), needs_routes=True),
    "visits": Tab("Visits", ("visit",), needs_checkpoints=True),
    "lapses": Tab("Lapses", ("lapse",), needs_checkpoints=True),
    "alerts": Tab("Alerts", ("alert",)),
    "outages": Tab("Outages", ("outage",)),
    "actions": Tab("What people did", ("mute", "action")),
    "events": Tab("Raw events", ()),
}


@history.get("/history")
@history.get("/history/<tab>")
@needs("viewer")
def timeline(tab: str = "") -> ResponseReturnValue:
    if tab not in TABS:
        abort(404)
    return _page("history.html", tab, read_query(HistoryQuery))


@history.get("/checkpoints/<checkpoint>")
@needs("viewer")
def checkpoint_page(checkpoint: str) -> ResponseReturnValue:
    query = read_query(HistoryQuery).model_copy(update={"checkpoint": checkpoint})
    ask(AskChoices(checkpoint))  # if there is no such checkpoint, there is no such page
    return _page("checkpoint.html", "", query)


def _page(template: str, tab: str, query: HistoryQuery) -> ResponseReturnValue:
    """A mistake in the filter is shown beside it, so that it can be put right."""
    site = context().site
    if query.alerts != AlertFilter():
        tab = "alerts"
    elif query.entries != EntryFilter():
        tab = "entries"
    choices = None
    wanted = Filter()
    page: Page[Any] = Page([])
    error = None
    try:
        wanted = query.as_filter(site)
        is_of_whole_site = not (tab or wanted.checkpoint or wanted.route or wanted.person)
        tallied = (wanted.start, wanted.end) if is_of_whole_site else None
        choices = ask(AskChoices(query.checkpoint, tallied), seconds=SEARCH_SECONDS)
        page = _ask_for(tab, wanted, query)
    except Refusal as refusal:
        error = refusal
    removed = choices.removed_checkpoints if choices else {}
    kinds = (KINDS - {"heartbeat"}) | (PHONE_KINDS.keys() if site.uses_phones else set())
    html = render_template(
        template,
        tab=tab,
        tabs=TABS,
        query=query,
        wanted=wanted,
        choices=choices,
        page=page,
        error=error,
        removed=removed,
        routes=choices.routes if choices else {route.id: route.label for route in site.routes},
        route_in=route_in,
        names=removed | {point.id: point.label for point in site.checkpoints},
        kinds=sorted(kinds | ({query.kind} if query.kind else set())),
        points_at=lambda event: site.checkpoints_at.get((event.device, fold(event.source))),
        PHONE=PHONE,
        PHONE_KINDS=PHONE_KINDS,
        walkers=walkers,
        was_sent_late=was_sent_late,
        link_to_tab=link_to_tab,
        link_to_page=link_to_page,
        for_time_field=for_time_field,
    )
    return html, error.status if error else 200


def _ask_for(tab: str, wanted: Filter, query: HistoryQuery) -> Page[Any]:
    if tab == "events":
        raw = AskRawEvents(replace(wanted, person=None), query.device, query.kind, cursor=query.cursor)
        return ask(raw, seconds=SEARCH_SECONDS)
    question = AskTimeline(wanted, TABS[tab].sorts, query.alerts, query.entries, cursor=query.cursor)
    return ask(question, seconds=SEARCH_SECONDS)
