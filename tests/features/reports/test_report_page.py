"""The report never misleads: on its page, in the API and in each download."""

import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.report_page import DAY, page, pdf, rows, said, section
from tests.support.sites import HEADER, checkpoint, device, job
from watchclock_web.features.reports import pages as report_lists

BOX = device(heartbeat="30s")
AS_A_BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


def test_a_lapse_from_the_last_shift_is_listed_as_carried_over(website):
    site = website(BOX, checkpoint()).until("140m").visit().until("3h")
    shift = "from=2026-03-09T12:00&to=2026-03-09T13:00"
    for text in (page(site, shift), pdf(site, shift)):
        assert "66.7%" in text
        assert "1 lapse was carried over" in text
        assert "20 min in this period" in text
        assert "missed once" in text
        assert "It began before this period." in text
    assert [row["carried_over"] for row in rows(site, shift, "csv")] == ["1"]
    (row,) = rows(site, shift, "lapses-csv")
    assert row["carried_over"] == "1"
    assert row["in_total"] == "0"


def test_having_no_outage_is_not_taken_for_having_seen(website):
    site = website(device(), checkpoint()).until("30m")
    for text in (page(site, DAY), pdf(site, DAY)):
        assert "No duty time in this period could be judged" in text
        assert "30 min (the device gave no sign of life)" in text


def test_only_time_that_has_passed_is_said_to_have_been_watched(website):
    site = website(BOX, checkpoint()).until("30m")
    assert "The period is not yet over." in page(site, DAY)
    future = "from=2026-04-01&to=2026-04-02"
    for text in (page(site, future), pdf(site, future)):
        assert "This period has not begun" in text
        assert "watched" not in text.lower()


def test_every_excuse_is_on_the_page_and_in_the_downloads(website):
    site = website(BOX, checkpoint()).until("90m").visit().until("91m")
    path = f"lapses/{site.items('lapses')[0]['id']}/excuse"
    assert site.api(path, "DELETE").status_code == 409
    site.api(path, "POST", "supervisor", json={"reason": "Flood"})
    assert site.api(path, "DELETE", "admin").status_code == 200
    site.api(path, "POST", "admin", json={"reason": "Drill"})
    (row,) = rows(site, DAY, "lapses-csv")
    assert row["excuse"] == "Drill"
    for text in (page(site, DAY), pdf(site, DAY), row["excuses"]):
        assert "Excused by supervisor on 9 Mar 11:31:00: “Flood”. Taken back by admin on 9 Mar" in text
        assert "Excused by admin on 9 Mar 11:31:00: “Drill”. The first verdict was “Missed”." in text


def test_a_withdrawal_is_dated_by_its_check_in(website):
    site = website(BOX, checkpoint()).until("70m").visit().until("100m").visit(happened="50m")
    why = "The check-in of Mon 9 Mar 2026 10:50:00, which arrived on Mon 9 Mar 2026 11:40:00, showed"
    for text in (page(site, DAY), pdf(site, DAY)):
        assert f"Withdrawn on Mon 9 Mar 2026 11:40:00. {why}" in text
    assert rows(site, DAY, "csv")[0]["withdrawn_alerts"] == "1"
    (alert,) = site.items("alerts")
    story = said(site.api(f"/alerts/{alert['id']}").text)
    assert f"11:10:00 Ended 11:40:00 Withdrawn by later evidence {why}" in story


@pytest.fixture
def many_lapses(website, monkeypatch):
    """East is missed from 10:00, 11:10, 12:20, 13:30 and 14:40. West has one lapse, a "cannot tell"."""
    monkeypatch.setattr(report_lists, "PAGE_SIZE", 2)
    site = website(BOX, device("quiet"), checkpoint(), checkpoint("west", device="quiet"))
    for number in range(1, 6):
        site.until(f"{70 * number}m").visit()
    return site


def test_lapses_come_newest_first_and_their_pages_keep_the_filter(many_lapses):
    query = f"{DAY}&checkpoint=east"
    starts = []
    while query:
        html = section(many_lapses, query, "lapses")
        starts.append(re.findall(r'as-small">Mon 9 Mar 2026 (\d\d:\d\d)<', html))
        older = re.search(r'href="\?([^"#]*)#lapses">Older', html)
        query = older and unescape(older[1])
    assert starts == [["15:40", "14:30"], ["13:20", "12:10"], ["11:00"]]
    assert "5 to 6 of 6" in page(many_lapses, f"{DAY}&lapses_page=99")
    assert "No lapse in this period matches" in page(many_lapses, f"{DAY}&verdict=excused")


def test_the_api_filters_lapses_and_leaves_the_figures(many_lapses):
    query = f"{DAY}&verdict=unverified"
    report = many_lapses.api(f"report?{query}").json
    assert [lapse["checkpoint"] for lapse in report["lapses"]] == ["west"]
    assert report["total"]["missed"] == 5
    assert [row["checkpoint"] for row in rows(many_lapses, query, "lapses-csv")] == ["west"]


def test_a_bad_filter_or_page_is_refused_by_name(website):
    site = website(BOX, checkpoint()).until("70m")
    for path, status, cause in [
        ("/report?verdict=late", 400, "verdict"),
        ("/report?lapses_page=two", 400, "lapses_page"),
        ("report?checkpoint=north", 404, "checkpoint"),
        ("report?checkpoint=east&format=pdf", 400, "json or lapses-csv"),
    ]:
        reply = site.api(path)
        assert reply.status_code == status, path
        assert cause in reply.text, path


def test_jobs_are_kept_apart_from_the_total(website):
    site = website(BOX, checkpoint(threshold="9h"), job(threshold="1h")).until("90m")
    for text in (page(site, DAY), pdf(site, DAY)):
        assert re.search("Posts and points .* east .* Jobs are not part of the site's totals.* backup", text)
        assert "1 lapse is a job's, and so not in the site's totals." in text
    assert [row["in_total"] for row in rows(site, DAY, "csv")] == ["1", "0"]
    assert [row["in_total"] for row in rows(site, DAY, "lapses-csv")] == ["0"]


def test_the_night_when_the_clocks_go_back_reads_one_way(website):
    header = HEADER.replace("Asia/Singapore", "Europe/London")
    site = website(BOX, checkpoint(), header=header)
    site.off_until("229d21h10m").visit().until("229d23h10m").visit()
    night = "from=2026-10-25T00:30&to=2026-10-25T06:00"
    for text in (page(site, night), pdf(site, night)):
        assert re.search("Sun 25 Oct 00:10 BST to 01:10 GMT ?: no visit for 2 h", text)
        assert "The clocks go back 60 min on Sun 25 Oct 2026." in text
        assert "Visit before: 25 Oct 00:10:00 BST. Visit after: 25 Oct 01:10:00 GMT." in text
    (row,) = rows(site, night, "lapses-csv")
    assert row["due_at"] == row["to"] == "2026-10-25 01:10:00"
    assert row["due_at_iso"] == "2026-10-25T01:10:00+01:00"
    assert row["to_iso"] == "2026-10-25T01:10:00+00:00"
    assert rows(site, night, "csv")[0]["period_from_iso"] == "2026-10-25T00:30:00+01:00"


def test_downloads_are_named_after_their_period(website):
    site = website(BOX, checkpoint()).until("1m")
    for query, name in [
        (f"{DAY}&format=csv", "2026-03-09.csv"),
        ("from=2026-03-09&to=2026-03-16&format=csv", "2026-03-09-to-2026-03-15.csv"),
        ("from=2026-03-09T06:00&to=2026-03-09T14:00&format=csv", "2026-03-09T0600-to-2026-03-09T1400.csv"),
        (f"{DAY}&verdict=missed&format=lapses-csv", "2026-03-09-missed-lapses.csv"),
    ]:
        disposition = site.api(f"report?{query}").headers["Content-Disposition"]
        assert disposition == f'attachment; filename="patrol-report-test-{name}"'


def test_a_browser_is_sent_to_sign_in_for_a_download_and_a_program_is_not(website):
    site = website(BOX, checkpoint()).add_people("viewer").until("1m")
    link = f"/api/v1/report?{DAY}&format=pdf"
    sent_to = urlsplit(site.visitor().get(link, headers=AS_A_BROWSER).location)
    assert sent_to.path == "/login"
    assert parse_qs(sent_to.query) == {"next": [link]}
    for headers in ({}, {"Accept": "*/*"}, AS_A_BROWSER | {"Authorization": "Bearer wrong"}):
        reply = site.visitor().get(link, headers=headers)
        assert reply.status_code == 401
        assert "error" in reply.json
    refused = site.signed_in("viewer").get("/api/v1/report?from=soon&format=pdf", headers=AS_A_BROWSER)
    assert refused.mimetype == "text/html"
    assert '"soon" is not a time' in said(refused.text)
