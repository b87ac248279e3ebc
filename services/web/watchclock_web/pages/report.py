"""The patrol report on screen."""

from datetime import date
from urllib.parse import urlencode

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_reports import compliance
from watchclock_reports.worst import worst_checkpoints, worst_lapses
from watchclock_shared.errors import Refusal
from watchclock_shared.messages.queries import AskReport
from watchclock_shared.time.instants import local, rfc3339
from watchclock_shared.time.spans import Span

from ..access.roles import needs
from ..api.reporting import REPORT_SECONDS
from ..context import ask, context
from ..periods import named_periods, report_period

report = Blueprint("report", __name__)
ROWS_SHOWN = 300


@report.get("/report")
@needs("viewer")
def page() -> ResponseReturnValue:
    site = context().site
    now = context().now()
    presets = {name: _query(period) for name, period in named_periods(site, now).items()}
    try:
        period = report_period(request.args.get("from"), request.args.get("to"), site, now)
        made = ask(AskReport(*period), seconds=REPORT_SECONDS)
    except Refusal as refusal:
        typed = {"from": request.args.get("from", ""), "to": request.args.get("to", "")}
        return render_template("report.html", presets=presets, typed=typed, error=refusal), refusal.status
    start, end = period
    return render_template(
        "report.html",
        report=made,
        rows=worst_checkpoints(made.items, ROWS_SHOWN),
        lapses=worst_lapses(made.lapses, ROWS_SHOWN),
        compliance=compliance,
        presets=presets,
        query=_query(period),
        typed={"from": _as_typed(start), "to": _as_typed(end)},
        day_name=_day_name,
        shown=ROWS_SHOWN,
    )


def _query(period: Span) -> str:
    start, end = period
    return urlencode({"from": rfc3339(start), "to": rfc3339(end)})


def _as_typed(at: int) -> str:
    """As a browser's date and time field has it."""
    return f"{local(at, context().site.zone):%Y-%m-%dT%H:%M}"


def _day_name(iso: str) -> str:
    day = date.fromisoformat(iso)
    return f"{day:%a} {day.day} {day:%b}"
