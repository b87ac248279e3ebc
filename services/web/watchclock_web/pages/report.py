"""The patrol report on screen."""

from collections.abc import Sequence
from datetime import date

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_reports import compliance, remarks
from watchclock_reports.worst import worst_checkpoints
from watchclock_shared.errors import Refusal
from watchclock_shared.messages.queries import AskReport
from watchclock_shared.text.withdrawals import say_withdrawal
from watchclock_shared.time.instants import local, rfc3339
from watchclock_shared.time.spans import Span

from ..access.roles import needs
from ..api.inputs import read_query
from ..api.reporting import REPORT_SECONDS
from ..context import ask, context
from ..lapse_filter import LapseFilter
from ..periods import named_periods, report_period
from .report_lists import page_of

report = Blueprint("report", __name__)
ROWS_SHOWN = 300


@report.get("/report")
@needs("viewer")
def page() -> ResponseReturnValue:
    site = context().site
    now = context().now()
    presets = {name: _parameters(period) for name, period in named_periods(site, now).items()}
    try:
        period = report_period(request.args.get("from"), request.args.get("to"), site, now)
        return _report(period, read_query(LapseFilter), presets)
    except Refusal as refusal:
        typed = {"from": request.args.get("from", ""), "to": request.args.get("to", "")}
        form = render_template("report.html", presets=presets, typed=typed, chosen={}, error=refusal)
        return form, refusal.status


def _report(period: Span, wanted: LapseFilter, presets: dict[str, dict[str, str]]) -> str:
    start, end = period
    made = ask(AskReport(*period), seconds=REPORT_SECONDS)
    kept = _parameters(period) | wanted.chosen
    lists: dict[str, Sequence[object]] = {
        "carried": made.carried_over,
        "lapses": wanted.applied_to(made.lapses),
        "outages": made.outages,
        "mutes": made.mutes,
        "withdrawals": made.withdrawals,
    }
    return render_template(
        "report.html",
        report=made,
        rows=worst_checkpoints(made.items, ROWS_SHOWN),
        lists={name: page_of(name, items, kept) for name, items in lists.items()},
        presets=presets,
        period=_parameters(period),
        chosen=wanted.chosen,
        typed={"from": _as_typed(start), "to": _as_typed(end)},
        compliance=compliance,
        remarks=remarks,
        say_withdrawal=say_withdrawal,
        rfc3339=rfc3339,
        day_name=_day_name,
    )


def _parameters(period: Span) -> dict[str, str]:
    start, end = period
    return {"from": rfc3339(start), "to": rfc3339(end)}


def _as_typed(at: int) -> str:
    """As a browser's date and time field has it."""
    return f"{local(at, context().site.zone):%Y-%m-%dT%H:%M}"


def _day_name(iso: str) -> str:
    day = date.fromisoformat(iso)
    return f"{day:%a} {day.day} {day:%b}"
