"""The page and the endpoints of sent reports."""

from base64 import b64encode

import pytest

from tests.support.sites import START, checkpoint, device, table
from watchclock_shared.features.sent_reports.messages import (
    KeepReportDraft,
    RecordSentReports,
    ReportDraft,
    ReportReceipt,
)
from watchclock_shared.messages.status import NotifierStatus, TargetStatus
from watchclock_shared.time.durations import DAY, HOUR

PARTS = (device(), checkpoint())
REPORT = table("report", id="client", name="<b>Acme</b>", url="mailtos://me:hunter2@example.com", every="day")
MIDNIGHT = START - 10 * HOUR


def send(it, days_ago=1):
    start = MIDNIGHT - days_ago * DAY
    same = {"id": f"sent{days_ago}", "report": "client", "start": start, "end": start + DAY}
    signed = {"author": "Watchclock", "role": "admin"}
    pdf = b64encode(b"%PDF as sent").decode()
    draft = ReportDraft(**same, title="Title", summary="Text", file_name="day.pdf", pdf_base64=pdf)
    receipt = ReportReceipt(**same, name="<b>Acme</b>", sent_at=start + DAY + HOUR, to="client@example.com")
    it.timer.obey(KeepReportDraft(draft, id=f"keep{days_ago}", **signed))
    it.timer.obey(RecordSentReports([receipt], id=f"record{days_ago}", **signed))


def fail(it):
    status = TargetStatus(
        "client", failed=2, failing_since=START, error="it could not be reached, or refused"
    )
    it.web._hear_notifier(NotifierStatus(reports=[status]))


@pytest.fixture
def it(website):
    return website(*PARTS, REPORT).add_people("admin")


def test_what_was_sent_is_listed_newest_first_with_its_pdf(it):
    send(it, 2)
    send(it, 1)
    assert [each["id"] for each in it.items("sent-reports", limit=1)] == ["sent1", "sent2"]
    assert it.api("sent-reports/sent1/pdf", role="viewer").data == b"%PDF as sent"
    assert it.api("sent-reports/other/pdf").status_code == 404
    page = it.signed_in("admin").get("/sent-reports").text
    assert "Sun 8 Mar 2026" in page
    assert "client@example.com" in page
    assert "<b>Acme" not in page


def test_what_is_next(it):
    (upcoming,) = it.items("scheduled-reports")
    assert upcoming["due_at"].startswith("2026-03-09T17:00:00")


@pytest.mark.parametrize("path", ["/sent-reports", "/setup", "/api/v1/scheduled-reports"])
def test_a_failure_shows_and_the_url_does_not(it, path):
    fail(it)
    page = it.signed_in("admin").get(path).text
    assert "it could not be reached, or refused" in page
    assert "hunter2" not in page


def test_a_failure_shows_in_the_metrics(it):
    fail(it)
    assert 'watchclock_report_failing{report="client"} 1.0' in it.api("/metrics").text


def test_the_report_page_links_to_it_only_if_the_site_has_or_had_one(website):
    it = website(*PARTS).add_people("admin")
    admin = it.signed_in("admin")
    assert "/sent-reports" not in admin.get("/report").text
    send(it)
    assert "/sent-reports" in admin.get("/report").text
