"""Endpoints for reports that send themselves."""

from base64 import b64decode
from dataclasses import dataclass, replace

from flask import Response
from pydantic import Field

from watchclock_shared.errors import Refusal
from watchclock_shared.features.sent_reports import messages
from watchclock_shared.features.sent_reports.messages import Hold, SentReport
from watchclock_shared.messages.question import Page
from watchclock_shared.messages.wire import Instant
from watchclock_web.core.access.acting import actor
from watchclock_web.core.access.callers import caller, is_a_client
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import SEARCH_SECONDS, TIME, Body, Paged
from watchclock_web.core.commands import Confirmed
from watchclock_web.core.context import ask, context
from watchclock_web.core.periods import report_period

api = Api()

_TEST_SECONDS = 45  # the Setup page waits for 50
_SEND_SECONDS = 250  # and the Report page for 260


@dataclass(frozen=True, slots=True)
class ScheduledView:
    """A `[[report]]`, with the period that it sends next."""

    id: str
    name: str
    every: str
    start: Instant
    end: Instant
    due_at: Instant
    hold: Hold | None
    error: str | None
    failing_since: Instant | None


@api.endpoint("GET", "/scheduled-reports", "viewer")
def scheduled_reports() -> Page[ScheduledView]:
    """Each `[[report]]`: what it sends next, and why it is failing, if it is."""
    reports = context().site.report
    notifier = context().web.notifier
    statuses = {status.id: status for status in notifier.reports} if notifier else {}
    views = []
    for upcoming in ask(messages.AskNextReports(), seconds=SEARCH_SECONDS):
        if report := reports.get(upcoming.report):
            status = statuses.get(report.id)
            views.append(
                ScheduledView(
                    id=report.id,
                    name=report.label,
                    every=report.every,
                    start=upcoming.start,
                    end=upcoming.end,
                    due_at=upcoming.due_at,
                    hold=upcoming.hold,
                    error=status.error if status else None,
                    failing_since=status.failing_since if status else None,
                )
            )
    return Page(views)


@api.endpoint("POST", "/scheduled-reports/<report>/test", "admin")
def test_report(report: str) -> Confirmed:
    """Send the last 24 hours, marked as a test, and wait for the answer. 502 if it fails."""
    return _send_now(messages.SendReportNow(report, caller().name), "test report", _TEST_SECONDS)


class PeriodBody(Body):
    start: str | None = Field(None, alias="from", description=TIME)
    end: str | None = Field(None, alias="to", description=f"{TIME} It is not itself included.")


@api.endpoint("POST", "/scheduled-reports/<report>/send", "supervisor")
def send_report(report: str, body: PeriodBody) -> Confirmed:
    """Send its recipient any period now, by default this month, and wait for the answer. 502 if it fails."""
    now = context().now()
    start, end = report_period(body.start, body.end, context().site, now)
    if not start < min(end, now):
        raise Refusal("The period must have begun, and must end after it starts")
    so_far = (start, min(end, now))
    return _send_now(messages.SendReportNow(report, actor().name, so_far), "report", _SEND_SECONDS)


def _send_now(order: messages.SendReportNow, what: str, seconds: int) -> Confirmed:
    result = ask(order, "notifier", seconds=seconds)
    if result.error:
        raise Refusal(f"The {what} failed: {result.error}", 502)
    return Confirmed()


@api.endpoint("GET", "/sent-reports", "client")
def sent_reports(query: Paged) -> Page[SentReport]:
    """Every report and test that has been sent, newest first."""
    page = ask(messages.AskSentReports(**query.model_dump()), seconds=SEARCH_SECONDS)
    if is_a_client():  # a mail server's own words may tell of the firm's account there
        page.items = [replace(each, refused=each.refused and "it was refused") for each in page.items]
    return page


@api.endpoint("GET", "/sent-reports/<sent>/pdf", "client", answer=Confirmed, also=("application/pdf",))
def sent_pdf(sent: str) -> Response:
    """The very PDF that was sent."""
    found = ask(messages.AskSentPdf(sent), seconds=SEARCH_SECONDS)
    download = {"Content-Disposition": f'attachment; filename="{found.file_name}"'}
    return Response(b64decode(found.pdf_base64), headers=download, mimetype="application/pdf")
