"""History: one timeline under one filter, and each checkpoint's own page."""

from dataclasses import dataclass, replace
from typing import Annotated, Any
from urllib.parse import urlencode

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BeforeValidator, Field

from watchclock_reports.round_evidence import sent_late, walkers
from watchclock_shared.errors import Refusal
from watchclock_shared.features import Rule
from watchclock_shared.features.checkpoints.words import was_sent_late
from watchclock_shared.features.history.messages import (
    SORTS,
    AlertFilter,
    AskChoices,
    AskRawEvents,
    AskTimeline,
    EntryFilter,
    Filter,
    RoundFilter,
    Sort,
)
from watchclock_shared.features.rounds.messages import Flag, RoundVerdict, opening_in, route_in, route_of
from watchclock_shared.messages.question import Page
from watchclock_shared.site.model import Site
from watchclock_shared.text.language import Labels, later
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.instants import local
from watchclock_shared.vocabulary import KINDS, PHONE, Status, fold
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import Input, read_query
from watchclock_web.core.api.parameters import SEARCH_SECONDS
from watchclock_web.core.context import ask, context
from watchclock_web.core.periods import read_time
from watchclock_web.features.phones.photos import ScanPhotos

history = Blueprint("history", __name__)
PHONE_KINDS = Labels(
    {
        "scan": later("Scan or “I'm OK”"),
        "unread_photo": later("Unreadable photograph"),
        "panic": later("Panic"),
    }
)

_SIDE_BY_SIDE = 60
_ON_EVERY_TAB = ("checkpoint", "route", "person", "from", "to")


@dataclass(frozen=True)
class Tab:
    label: str
    sorts: tuple[Sort, ...]
    needs_checkpoints: bool = False
    needs_routes: bool = False
    needs_entries: bool = False


TABS = {
    "": Tab(later("Everything"), SORTS),
    "entries": Tab(later("Entries"), ("entry",), needs_entries=True),
    "rounds": Tab(later("Rounds"), ("round",), needs_routes=True),
    "visits": Tab(later("Visits"), ("visit",), needs_checkpoints=True),
    "lapses": Tab(later("Lapses"), ("lapse",), needs_checkpoints=True),
    "alerts": Tab(later("Alerts"), ("alert",)),
    "outages": Tab(later("Outages"), ("outage",)),
    "actions": Tab(later("What people did"), ("mute", "action")),
    "events": Tab(later("Raw events"), ()),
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


@history.get("/checkpoints/<checkpoint>/photographs")
@needs("supervisor")
def photographs(checkpoint: str) -> str:
    """A point's latest photographs side by side, where one of a copied label stands out."""
    point = ask(AskChoices(checkpoint)).checkpoint
    visits = AskTimeline(
        Filter(checkpoint=checkpoint), ("visit",), limit=_SIDE_BY_SIDE, cursor=request.args.get("cursor")
    )
    page = ask(visits, seconds=SEARCH_SECONDS)
    scans = [each for each in page.items if each.visit and each.visit.how == "tag" and not each.visit.via]
    kept = context().part(ScanPhotos).still_kept([each.photo for each in scans if each.photo])
    return render_template(
        "photographs.html", point=point, scans=scans, kept=kept, earlier=page.next and link_to_page(page.next)
    )


class HistoryQuery(Input):
    checkpoint: str | None = Field(None, max_length=200)
    route: str | None = Field(None, max_length=200)
    person: str | None = Field(None, max_length=200)
    start: str | None = Field(None, alias="from")
    end: str | None = Field(None, alias="to")
    cursor: str | None = None
    # These narrow the alerts, and the next two the raw events.
    status: Annotated[tuple[Status, ...], BeforeValidator(lambda text: text.split(","))] = ()
    rule: Rule | None = None
    text: str | None = Field(None, max_length=200)
    device: str | None = None
    kind: str | None = None
    # These narrow the occurrence book's entries.
    words: str | None = Field(None, max_length=200)
    open: bool = False
    released: bool | None = None
    # And these the rounds.
    verdict: RoundVerdict | None = None
    flag: Flag | None = None

    def as_filter(self, site: Site) -> Filter:
        # When the clocks go back an hour happens twice. Taking the wider reading hides nothing.
        start = read_time("from", self.start, site, 0) or 0
        end = read_time("to", self.end, site, FOREVER)
        if end is not None and end <= start:
            raise Refusal(later('"To" must be later than "From"'))
        return Filter(
            checkpoint=self.checkpoint, route=self.route, person=self.person, start=start, end=end or FOREVER
        )

    @property
    def alerts(self) -> AlertFilter:
        return AlertFilter(status=self.status, rule=self.rule, text=self.text)

    @property
    def entries(self) -> EntryFilter:
        return EntryFilter(words=self.words, only_open=self.open, released=self.released)

    @property
    def rounds(self) -> RoundFilter:
        return RoundFilter(verdict=self.verdict, flag=self.flag)


def _page(template: str, tab: str, query: HistoryQuery) -> ResponseReturnValue:
    """Draws History. A mistake in the filter is shown beside it, so that it can be put right."""
    site = context().site
    if query.alerts != AlertFilter():
        tab = "alerts"
    elif query.entries != EntryFilter():
        tab = "entries"
    elif query.rounds != RoundFilter():
        tab = "rounds"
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
        route_of=route_of,
        opening_in=opening_in,
        names=removed | {point.id: point.label for point in site.checkpoints},
        kinds=sorted(kinds | ({query.kind} if query.kind else set())),
        points_at=lambda event: site.checkpoints_at.get((event.device, fold(event.source))),
        PHONE=PHONE,
        PHONE_KINDS=PHONE_KINDS,
        walkers=walkers,
        sent_late=sent_late,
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
    question = AskTimeline(
        wanted, TABS[tab].sorts, query.alerts, query.entries, query.rounds, cursor=query.cursor
    )
    return ask(question, seconds=SEARCH_SECONDS)


def link_to_tab(path: str, **changes: str | None) -> str:
    kept = {name: request.args.get(name) for name in _ON_EVERY_TAB}
    return _link(path, kept | changes)


def link_to_page(cursor: str | None) -> str:
    return _link(request.path, {**request.args.to_dict(), "cursor": cursor})


def for_time_field(at: int, site: Site) -> str:
    """A time as a browser's field takes it. With an offset, the field would show nothing."""
    if at in (0, FOREVER):
        return ""
    moment = local(at, site.zone)
    return f"{moment:%Y-%m-%dT%H:%M:%S}".removesuffix(":00")


def _link(path: str, parameters: dict[str, str | None]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, safe=":,")
    return f"{path}?{query}" if query else path
