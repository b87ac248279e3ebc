"""The page of reports that send themselves: what is next, what is failing and what has gone."""

from datetime import time, timedelta

from flask import Blueprint, render_template, request

from watchclock_shared.errors import Refusal
from watchclock_shared.features.sent_reports.messages import AskSentReports
from watchclock_shared.text.times import say_date, say_stamp
from watchclock_shared.time.instants import local
from watchclock_shared.time.periods import month_at
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask, context

from .api import scheduled_reports

sent_reports = Blueprint("sent_reports", __name__)
_ON_A_PAGE = 50


@sent_reports.get("/sent-reports")
@needs("viewer")
def page() -> str:
    return render_template(
        "sent_reports.html",
        scheduled=scheduled_reports().items,
        sent=ask(AskSentReports(limit=_ON_A_PAGE, cursor=request.args.get("cursor"))),
        say_period=_say_period,
        notifier_is_up=context().web.up("notifier"),
        now=context().now(),
    )


@sent_reports.app_template_global()
def has_sent_reports() -> bool:
    """Whether the site has a `[[report]]`, or had one whose reports are still kept."""
    try:
        return bool(context().site.reports or ask(AskSentReports(limit=1)).items)
    except Refusal:
        return False


def _say_period(start: int, end: int) -> str:
    zone = context().site.zone
    first = local(start, zone)
    after = local(end, zone)
    if (start, end) == month_at(start, zone):
        return f"{first:%B %Y}"
    if not first.time() == after.time() == time.min:
        return f"{say_stamp(start, zone)} to {say_stamp(end, zone)}"
    last_day = after.date() - timedelta(days=1)
    return say_date(first) if first.date() == last_day else f"{say_date(first)} to {say_date(last_day)}"
