"""The page of reports that send themselves: what is next, what is failing and what has gone."""

from flask import Blueprint, render_template, request

from watchclock_shared.errors import Refusal
from watchclock_shared.features.sent_reports.messages import AskSentReports
from watchclock_web.core.access.callers import is_a_client
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.parameters import Paged
from watchclock_web.core.context import ask, context

from .api import scheduled_reports
from .api import sent_reports as list_sent

sent_reports = Blueprint("sent_reports", __name__)
_ON_A_PAGE = 50


@sent_reports.get("/sent-reports")
@needs("client")
def page() -> str:
    return render_template(
        "sent_reports.html",
        scheduled=[] if is_a_client() else scheduled_reports().items,
        sent=list_sent(Paged(limit=_ON_A_PAGE, cursor=request.args.get("cursor"))),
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
