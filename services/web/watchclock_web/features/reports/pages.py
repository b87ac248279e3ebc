"""The patrol report on screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_reports import activity_words, compliance, guard_words, remarks, round_words, words
from watchclock_reports.remarks import worst_checkpoints
from watchclock_reports.round_evidence import round_evidence
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.words import say_withdrawal
from watchclock_shared.features.book.messages import AskAwaitingRelease
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.time.instants import local, rfc3339
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import outranks
from watchclock_web.core.access.callers import caller
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import read_query
from watchclock_web.core.context import ask, context
from watchclock_web.core.periods import named_periods, report_period

from .api import REPORT_SECONDS, LapseFilter

report = Blueprint("report", __name__)
ROWS_SHOWN = 300

Item = TypeVar("Item")
PAGE_SIZE = 50


@report.get("/report")
@needs("viewer")
def page() -> ResponseReturnValue:
    site = context().site
    now = context().now()
    route = request.args.get("route") or None
    guard = request.args.get("guard") or None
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
    start, end = period
    made = ask(AskReport(*period, route=route, guard=guard), seconds=REPORT_SECONDS)
    kept = _parameters(period, route, guard) | wanted.chosen
    lists: dict[str, Sequence[object]] = {
        "carried": made.carried_over,
        "lapses": wanted.applied_to(made.lapses),
        "outages": made.outages,
        "mutes": words.named_mutes(made),
        "withdrawals": made.withdrawals,
        "not-done": made.rounds_not_done,
        "late-scans": made.changed_verdicts,
        "actions": made.actions,
        "visits": made.visits,
        "entries": made.entries,
        "log": activity_words.log(made),
        "his-rounds": made.guard_rounds,
        **{f"grid-{grid.route}": grid.rounds for grid in made.grids},
    }
    return render_template(
        "report.html",
        report=made,
        rows=worst_checkpoints(remarks.tabled(made), ROWS_SHOWN),
        lists={name: page_of(name, items, kept) for name, items in lists.items()},
        presets=presets,
        period=_parameters(period, route, guard),
        whole_site=_parameters(period, route, guard=None),
        guard=guard,
        guard_words=guard_words,
        activity_words=activity_words,
        awaiting_release=_awaiting_release(period),
        route=route,
        chosen=wanted.chosen,
        typed={"from": _as_typed(start), "to": _as_typed(end)},
        compliance=compliance,
        remarks=remarks,
        round_words=round_words,
        round_evidence=round_evidence,
        say_withdrawal=say_withdrawal,
        rfc3339=rfc3339,
        day_name=_day_name,
    )


def _awaiting_release(period: Span) -> int:
    """How many entries await release.

    Only those who can release them are told: a viewer may be the client.
    """
    if not outranks(caller().role, "supervisor"):
        return 0
    return ask(AskAwaitingRelease(*period), seconds=REPORT_SECONDS)


def _parameters(period: Span, route: str | None, guard: str | None) -> dict[str, str]:
    """Those that say which report it is, and so go into each of its links."""
    start, end = period
    given = {"from": rfc3339(start), "to": rfc3339(end), "route": route, "guard": guard}
    return {name: value for name, value in given.items() if value}


def _as_typed(at: int) -> str:
    """A time as a browser's date and time field has it."""
    return f"{local(at, context().site.zone):%Y-%m-%dT%H:%M}"


def _day_name(iso: str) -> str:
    day = date.fromisoformat(iso)
    return f"{day:%a} {day.day} {day:%b}"


@dataclass(frozen=True)
class ListPage(Generic[Item]):
    name: str  # its section's id in the page
    rows: list[Item]
    total: int
    first: int  # the place of its first row in the whole list, counting from 1
    newer: str | None
    older: str | None


def page_of(name: str, oldest_first: Sequence[Item], kept: Mapping[str, str]) -> ListPage[Item]:
    """The page that the URL asks for as `<name>_page`. Its links keep the parameters in `kept`."""
    parameter = f"{name}_page"
    asked = request.args.get(parameter) or "1"
    if not asked.isdecimal() or len(asked) > 9:
        raise Refusal(f"{parameter}: it must be the number of a page, such as 2")
    last = max(ceil(len(oldest_first) / PAGE_SIZE), 1)
    # A list can shrink under its reader, as when he excuses the only missed lapse on its last page.
    number = min(max(int(asked), 1), last)
    skipped = (number - 1) * PAGE_SIZE

    def link(to: int) -> str:
        return f"?{urlencode({**kept, parameter: to})}#{name}"

    return ListPage(
        name=name,
        rows=list(reversed(oldest_first))[skipped : skipped + PAGE_SIZE],
        total=len(oldest_first),
        first=skipped + 1,
        newer=link(number - 1) if number > 1 else None,
        older=link(number + 1) if number < last else None,
    )
