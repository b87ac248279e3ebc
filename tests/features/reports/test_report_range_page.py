"""The range of compliance on the report page and in the API."""

import re
from importlib import import_module

from tests.support.sites import checkpoint, device

PERIOD = "from=2026-03-09T10:00:00%2B08:00&to=2026-03-10T10:00:00%2B08:00"


def page_text(site):
    html = site.add_people("viewer").signed_in("viewer").get(f"/report?{PERIOD}").text
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_a_skipped_round_is_a_range_in_the_headline_the_row_and_the_api(website):
    site = website(device(), checkpoint()).until("1m").visit().until("91m").visit().until("120m")
    said = page_text(site)
    assert "Compliance 75.0% to 100% Visits" in said
    assert said.count("75.0% to 100%") == 3  # the third is the table's total
    assert "100% × (1 − 30 min ÷ 120 min) = 75.0%" in said
    report = site.api(f"report?{PERIOD}").json
    assert report["total"]["compliance_at_least"] == 0.75
    assert report["items"][0]["compliance_at_least"] == 0.75
    assert "lower end" in report["formula"]


def test_with_no_judged_time_the_page_gives_the_lower_end_alone(website):
    site = website(device(), checkpoint()).until("90m").visit().until("120m")
    assert page_text(site).count("at least 75.0%") == 3


def test_a_site_with_no_cannot_tell_reads_nothing_of_a_range(website):
    site = website(device(heartbeat="30s"), checkpoint()).until("90m").visit().until("120m")
    said = page_text(site)
    assert "Compliance 75.0% Visits" in said
    assert "lower end" not in said


def test_a_table_that_is_cut_keeps_the_worst(website, monkeypatch):
    monkeypatch.setattr(import_module("watchclock_web.features.reports.pages"), "ROWS_SHOWN", 1)
    site = website(
        device(),
        device("beating", heartbeat="30s"),
        checkpoint("east", name="Unproven", threshold="30m"),
        checkpoint("west", name="Skipped", device="beating"),
    )
    said = page_text(site.until("90m"))
    assert "Compliance Skipped 60 min" in said
    assert "Unproven 30 min" not in said
    assert "the worst 1 of 2" in said
