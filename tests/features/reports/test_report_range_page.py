"""The range of compliance on the report page and in the API."""

import re

from tests.support.sites import checkpoint, device
from watchclock_reports.document import checkpoints

PERIOD = "from=2026-03-09T10:00:00%2B08:00&to=2026-03-10T10:00:00%2B08:00"


def page_text(site):
    html = site.add_people("viewer").signed_in("viewer").get(f"/report?{PERIOD}").text
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_a_skipped_round_is_a_range_in_the_row_and_the_api(website):
    site = website(device(), checkpoint()).until("1m").visit().until("91m").visit().until("120m")
    said = page_text(site)
    assert "Posts and points kept 1.5 of 2 h cannot tell once, for 30 min" in said
    assert said.count("75.0% to 100%") == 1
    assert "100% × (1 − 30 min ÷ 120 min) = 75.0%" in said
    report = site.api(f"report?{PERIOD}").json
    assert report["total"]["compliance_at_least"] == 0.75
    assert report["items"][0]["compliance_at_least"] == 0.75
    assert "lower end" in report["formula"]


def test_with_no_judged_time_the_page_gives_the_lower_end_alone(website):
    site = website(device(), checkpoint()).until("90m").visit().until("120m")
    assert page_text(site).count("at least 75.0%") == 1


def test_a_site_with_no_cannot_tell_reads_nothing_of_a_range(website):
    site = website(device(heartbeat="30s"), checkpoint()).until("90m").visit().until("120m")
    said = page_text(site)
    assert "100% 75.0%" in said  # watched, and compliance
    assert "lower end" not in said


def test_a_long_table_starts_with_the_worst(website, monkeypatch):
    monkeypatch.setattr(checkpoints, "_IN_THEIR_OWN_ORDER", 1)
    site = website(
        device(),
        device("beating", heartbeat="30s"),
        checkpoint("east", name="Unproven", threshold="30m"),
        checkpoint("west", name="Skipped", device="beating"),
    )
    said = page_text(site.until("90m"))
    assert "Compliance Skipped 60 min" in said
    assert "The worst come first." in said
