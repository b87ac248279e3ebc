"""Page one is the whole answer, and the page, the PDF and the mail say the same."""

import io
import re
from html import unescape

import pytest
from pypdf import PdfReader

from tests.support import made_up_reports as made_up
from tests.support.actions import post
from tests.support.history_page import by, lines
from tests.support.pdf_reading import pages
from tests.support.report_page import said, section
from tests.support.sites import HEADER, checkpoint, device, key, route, tagged
from tests.support.story import at
from tests.support.website import Website
from watchclock_reports.client_pdf import covering_note
from watchclock_reports.document import document_of
from watchclock_shared.features.shifts.messages import SignOff, SignOn
from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_shared.vocabulary import ROLES

APRIL = "from=2026-04-01&to=2026-05-01"
POINTS = [f"p{number}" for number in range(12)]


@pytest.fixture(scope="module")
def april(tmp_path_factory):
    """Four rounds a day, of twelve points. One lacks a point, one is not walked, and there is an incident."""
    day = route(name="Day round", checkpoints=POINTS, duty="10:00-18:00", every="2h", within="45m")
    with Website(tmp_path_factory.mktemp("april"), *(tagged(name, None) for name in POINTS), day) as site:
        site.off_until("23d")
        for number in range(120):
            site.pulse(at("23d") + number // 4 * DAY + number % 4 * 2 * HOUR + MINUTE)
            for name in POINTS[: {21: 11, 46: 0}.get(number, 12)]:
                site.scan(name)
            if number == 33:
                post(
                    site, "entries", text="The gate hangs off its hinge", category="incident", checkpoint="p0"
                )
        site.pulse(at("53d"))
        post(site, "entries/1/release", role="supervisor")
        post(site, f"rounds/{site.rounds()[-75].id}/reason", reason="With the ambulance")
        post(site, "reasons/1/release", role="supervisor")
        yield site


def first_page(site, query):
    return " ".join(
        PdfReader(io.BytesIO(site.api(f"report?{query}&format=pdf").data)).pages[0].extract_text().split()
    )


def on_screen(site, query):
    return said(section(site, query, "summary").replace("</b>", "").replace("</a>:", ":"))


def test_a_month_fits_on_page_one_of_each(april):
    mail = covering_note(document_of(april.patrol_report(at("22d14h"), at("52d14h"))).front)
    fingerprint = april.items("seals")[-1]["fingerprint"]
    for text in (first_page(april, APRIL), on_screen(april, APRIL), mail):
        expected = [
            "118 of 120",
            "2 missed",
            "Day round, Sun 12 Apr 14:00: no point was visited. Reason from guard: “With the ambulance”.",
            "Day round, Mon 6 Apr 12:00: 1 of 12 points was not visited (p11).",
            "p0, Thu 9 Apr 12:01: “The gate hangs off its hinge”",
            fingerprint,
        ]
        assert sorted(expected, key=text.index) == expected
        assert "more, in" not in text
        assert not re.search("%|lapse|blind|compliance", text, re.IGNORECASE)


def test_the_calendar_marks_the_days_of_the_misses(april):
    squares = document_of(april.patrol_report(at("22d14h"), at("52d14h"))).front.calendar.squares
    assert [each.label for each in squares[:3]] == ["", "", "1"]
    assert [each.label for each in squares if each.verdict == "missed"] == ["6", "12"]
    assert sum(each.verdict == "done" for each in squares) == 28


def test_the_annex_is_folded_until_a_link_opens_a_part(april):
    assert "<details open" not in april.api(f"/report?{APRIL}").text
    assert "<details open" in section(april, f"{APRIL}&open=not-done", "not-done")


def test_a_count_leads_to_its_rounds(april):
    link = unescape(re.search(r'href="([^"]*)">2 missed', section(april, APRIL, "summary"))[1])
    assert april.api(link).text.count(">Excuse</button>") == 2
    assert len(lines(april, "/history/rounds", person="Aisha", verdict="missed")) == 1
    assert lines(april, "/history/rounds", flag="late") == []


def test_what_does_not_fit_is_counted_and_page_one_is_still_one_page():
    start = made_up.at("2026-03-09 22:00")
    lapses = [
        made_up.lapse(start + number * HOUR, verdict=verdict)
        for number in range(30)
        for verdict in ("excused", "missed")
    ]
    long_name = made_up.figures(name="East Corner " * 16, missed=30, excused=30)
    first, second, *_ = pages(made_up.report(items=[long_name], lapses=lapses))
    shown = first.count("no visit for 95 min")
    assert 5 < shown < 24
    assert f"And {60 - shown} more, in the annex: {30 - shown} missed, 30 excused." in first
    assert "Nothing has been sealed yet." in first
    assert second.startswith("Annex")


def test_a_site_whose_rounds_are_perfect_still_shows_a_missed_post(website):
    site = website(
        device(heartbeat="30s"),
        checkpoint(rule="post"),
        tagged("roof", None),
        route(checkpoints=["roof"], duty="10:00-14:00", every="4h"),
    )
    site.until("1m").scan().until("90m").off_until("100m").until("101m")
    text = on_screen(site, "")
    assert "Rounds done 1 of 1 Posts and points kept 1.2 of 1.7 h missed once, for 31 min" in text
    assert "was off for 10 min, from Mon 9 Mar 11:30 to 11:40." in text


def test_hours_staffed_go_by_what_was_asked_for_at_the_time(website):
    site = website(
        tagged(threshold="9d"), header=HEADER + 'staffed = [{hours = "11:00-15:00", guards = 2}]\n'
    )
    by(site.until("55m"), "Aisha", "person:aisha", SignOn)
    by(site.until("2h"), "Raj", "person:raj", SignOn)
    by(site.until("3h"), "Raj", "person:raj", SignOff)
    site.off_until("3h45m").until("4h")
    site.edit(*map(key, ROLES), tagged(threshold="9d"), header=HEADER + 'staffed = "11:00-15:00"\n').until(
        "6h"
    )
    staffed = site.api("report").json["staffed"]
    assert [staffed[f"{name}_seconds"] / 3600 for name in ("asked", "staffed", "unverified")] == [7, 5, 1]
    text = on_screen(site, "")
    assert "Hours staffed 5 of 7 60 min missed 60 min cannot tell" in text
    assert "Staffing, Mon 9 Mar 11:00 to 12:00: only 1 of 2 guards was signed on, for 60 min." in text


def test_a_site_that_asks_for_no_hours_has_no_such_figure(april):
    assert "staffed" not in on_screen(april, APRIL)
