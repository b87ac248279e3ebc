"""Endpoints for reports that send themselves."""

from base64 import b64decode
from dataclasses import dataclass

from flask import Response

from watchclock_shared.errors import Refusal
from watchclock_shared.features.sent_reports import messages
from watchclock_shared.features.sent_reports.messages import Hold, SentReport
from watchclock_shared.messages.question import Page
from watchclock_shared.messages.wire import Instant
from watchclock_web.core.access.callers import caller
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import SEARCH_SECONDS, Paged
from watchclock_web.core.commands import Confirmed
from watchclock_web.core.context import ask, context

api = Api()

_TEST_SECONDS = 45  # the Setup page waits for 50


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
    result = ask(messages.SendTestReport(report, caller().name), "notifier", seconds=_TEST_SECONDS)
    if result.error:
        raise Refusal(f"The test report failed: {result.error}", 502)
    return Confirmed()


@api.endpoint("GET", "/sent-reports", "viewer")
def sent_reports(query: Paged) -> Page[SentReport]:
    """The reports that have been sent, newest first."""
    return ask(messages.AskSentReports(**query.model_dump()), seconds=SEARCH_SECONDS)


@api.endpoint("GET", "/sent-reports/<sent>/pdf", "viewer", answer=Confirmed, also=("application/pdf",))
def sent_pdf(sent: str) -> Response:
    """The very PDF that was sent."""
    found = ask(messages.AskSentPdf(sent), seconds=SEARCH_SECONDS)
    download = {"Content-Disposition": f'attachment; filename="{found.file_name}"'}
    return Response(b64decode(found.pdf_base64), headers=download, mimetype="application/pdf")
