"""The patrol report on screen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_reports.words import checkpoint_names
from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.messages import AskAwaitingRelease, AskReport, Report
from watchclock_shared.text.language import say
from watchclock_shared.time.instants import local, rfc3339
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import outranks
from watchclock_web.core.access.callers import caller, is_a_client
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import read_query
from watchclock_web.core.context import ask, context
from watchclock_web.core.periods import named_periods, report_period

from .api import REPORT_SECONDS, LapseFilter, refuse_what_is_the_firms

if TYPE_CHECKING:
    from watchclock_reports.document.parts import Link, Section

report = Blueprint("report", __name__)
PAGE_SIZE = 50


@report.get("/report")
@needs("client")
def page() -> ResponseReturnValue:
    site = context().site
    now = context().now()
    route = request.args.get("route") or None
    guard = request.args.get("guard") or None
    refuse_what_is_the_firms(guard)
    presets = {name: _parameters(period, route, guard) for name, period in named_periods(site, now).items()}
    try:
        period = report_period(request.args.get("from"), request.args.get("to"), site, now)
        return _report(period, route, guard, read_query(LapseFilter), presets)
    except Refusal as refusal:
        typed = {"from": request.args.get("from", ""), "to": request.args.get("to", "")}
        form = render_template(
            "report.html", presets=presets, typed=typed, chosen={}, route=route, guard=guard, error=refusal
        )
        return form, refusal.status


def _report(
    period: Span,
    route: str | None,
    guard: str | None,
    wanted: LapseFilter,
    presets: dict[str, dict[str, str]],
) -> str:
    from watchclock_reports.document import document_of  # loaded at first use

    start, end = period
    made = ask(
        AskReport(*period, route=route, guard=guard, is_clients_copy=is_a_client()), seconds=REPORT_SECONDS
    )
    document = document_of(made)
    parameters = _parameters(period, route, guard)
    annex = [
        replace(section, items=wanted.applied_to(made.lapses)) if section.name == "lapses" else section
        for section in document.annex
    ]
    may_release = outranks(caller().role, "supervisor")
    return render_template(
        "report.html",
        report=made,
        front=document.front,
        annex=[_page_of(section, parameters | wanted.chosen) for section in annex],
        opened="lapses" if wanted.chosen and "open" not in request.args else request.args.get("open"),
        address=partial(_address, parameters),
        downloads=_downloads(made),
        awaiting_release=ask(AskAwaitingRelease(*period, limit=0), seconds=REPORT_SECONDS).count
        if may_release
        else 0,
        names=checkpoint_names(made),
        presets=presets,
        period=parameters,
        whole_site=_parameters(period, route, guard=None),
        guard=guard,
        route=route,
        chosen=wanted.chosen,
        typed={"from": _as_typed(start), "to": _as_typed(end)},
    )


def _downloads(made: Report) -> dict[str, str]:
    """The CSVs that have something in them, by format.

    Rounds come first, since the CSV of checkpoints counts only their own lapses as missed.
    """
    offered = [
        ("rounds-csv", say("Rounds"), made.routes),
        ("csv", say("Checkpoints"), made.items and not made.guard),
        ("lapses-csv", say("Lapses"), (made.lapses or made.carried_over) and not made.guard),
        ("entries-csv", say("Entries"), made.entries),
        ("guards-csv", say("Guards"), made.guards),
        ("visits-csv", say("Visits"), made.guards),
        ("late-scans-csv", say("Late visits that changed a verdict"), made.changed_verdicts),
        ("actions-csv", say("What people did"), made.actions),
    ]
    return {file_format: label for file_format, label, has_rows in offered if has_rows}


def _address(parameters: Mapping[str, str], link: Link | None) -> str | None:
    """Where a link leads for the present caller, if anywhere. `parameters` say which report this is."""
    if link is None:
        return None
    query = {name: value for name, value in link.query.items() if value}
    if link.path and not is_a_client():
        period = {name: parameters[name] for name in ("from", "to") if link.in_period}
        return f"{link.path}?{urlencode(period | query)}".removesuffix("?")
    if link.section is None:
        return None
    if link.path:
        query = {}  # it is for the path
    if not link.section:
        return f"?{urlencode({**parameters, **query})}"
    return f"?{urlencode({**parameters, **query, 'open': link.section})}#{link.section}"


def _parameters(period: Span, route: str | None, guard: str | None) -> dict[str, str]:
    """Those that say which report it is, and so go into each of its links."""
    start, end = period
    given = {"from": rfc3339(start), "to": rfc3339(end), "route": route, "guard": guard}
    return {name: value for name, value in given.items() if value}


def _as_typed(at: int) -> str:
    """A time as a browser's date and time field has it."""
    return f"{local(at, context().site.zone):%Y-%m-%dT%H:%M}"


@dataclass(frozen=True)
class SectionPage:
    """One page of a section's rows."""

    section: Section[Any]
    rows: list[object]
    first: int  # the place of its first row in the whole list, counting from 1
    before: str | None
    after: str | None


def _page_of(section: Section[Any], kept: Mapping[str, str]) -> SectionPage:
    """The page that the URL asks for as `<name>_page`. Its links keep the parameters in `kept`."""
    parameter = f"{section.name}_page"
    asked = request.args.get(parameter) or "1"
    if not asked.isdecimal() or len(asked) > 9:
        raise Refusal(f"{parameter}: it must be the number of a page, such as 2")
    last = max(ceil(len(section.items) / PAGE_SIZE), 1)
    # A list can shrink under its reader, as when he excuses the only missed lapse on its last page.
    number = min(max(int(asked), 1), last)
    skipped = (number - 1) * PAGE_SIZE
    items = section.items[::-1] if section.is_a_log else section.items

    def link(to: int) -> str:
        return f"?{urlencode({**kept, parameter: to, 'open': section.name})}#{section.name}"

    return SectionPage(
        section=section,
        rows=list(map(section.row, items[skipped : skipped + PAGE_SIZE])),
        first=skipped + 1,
        before=link(number - 1) if number > 1 else None,
        after=link(number + 1) if number < last else None,
    )
