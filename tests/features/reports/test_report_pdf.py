import io

import pytest
from pypdf import PdfReader

from tests.support.made_up_reports import at, days, figures, lapse, report
from tests.support.pdf_reading import pages, text
from watchclock_reports.document import document_of
from watchclock_reports.pdf.content import content_of
from watchclock_reports.pdf.render import render_pdf
from watchclock_shared.features.history.messages import Outage
from watchclock_shared.features.reports.messages import FORMULA_WITHOUT_RANGE
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Excuse, Mute
from watchclock_shared.time.durations import HOUR, MINUTE

START = at("2026-03-09 22:00")


def test_the_annex_has_compliance_and_how_they_were_reached() -> None:
    east = figures(missed=3, unverified=2, excused=1, longest_gap_seconds=11100, compliance=0.99999)
    total = figures(compliance=0.973, overdue_seconds=32400, watched_share=0.5)
    first, annex = pages(report(items=[east], total=total))
    assert "Harbour Depot March 2026 As of Wed 1 Apr 2026 08:15. Times are in Asia/Singapore." in first
    assert "%" not in first
    assert "Overdue for 540 min of the 20,000 min that were judged" in annex
    assert FORMULA_WITHOUT_RANGE.replace("−", "–") in annex
    assert "East Corner 60 min 412 3 2 1 3 h 5 min 100% 99.9%" in annex


def test_the_record_names_checkpoints_authors_and_causes() -> None:
    alert = Alert("a", "patrol", "east", "Patrol not done", "", "warning", "resolved", START, START, START)
    said = text(
        report(
            lapses=[lapse()],
            withdrawals=[alert],
            mutes=[Mute("east", START, START + 15 * MINUTE, "Ravi", "Break", is_break=True)],
            outages=[Outage(START, START + HOUR, "off", None, None)],
        )
    )
    assert "East Corner Mon 9 Mar 2026 23:00 Missed 95 min Visit before: 9 Mar 22:00:00." in said
    assert "East Corner Mon 9 Mar 2026 22:00 Patrol not done" in said
    assert "Break 15 min Break Ravi" in said
    assert "The whole site Mon 9 Mar 2026 22:00 to Mon 9 Mar 2026 23:00 60 min Watchclock was off" in said


def test_an_empty_report_claims_nothing() -> None:
    nothing = figures(visits=0, compliance=None, watched_share=None)
    said = text(report(items=[], days=[], total=nothing, as_of=START))
    assert "there is nothing to count. The period is not yet over." in said
    assert "Nothing was missed" not in said
    assert "%" not in said


def test_jobs_are_listed_apart_from_the_total() -> None:
    said = text(report(items=[figures(name="Backup", rule="job"), figures()]))
    assert said.index("East Corner") < said.index("Jobs are not part") < said.index("Backup")


@pytest.mark.parametrize(
    "name",
    [
        "<script>",
        "**x** __y__",
        "{nb}",
        r") Tj \ (",
        "=1+1",
        "#panic()",
        "$x$ @a <b>",
        '"] // -- ~',
        r"\u{41} `x`",
    ],
)
def test_markup_in_a_name_is_text(name: str) -> None:
    excused = lapse(excuse=Excuse("Mei", name, START))
    said = text(report(site=name, items=[figures(name=name)], lapses=[excused]))
    assert f"{name} March 2026" in said
    assert f"{name} 60 min" in said
    assert f"“{name}”" in said


def test_the_file_has_a_title_a_date_and_a_bookmark_for_each_section() -> None:
    reader = PdfReader(io.BytesIO(render_pdf(report())))
    assert reader.metadata.title == "Patrol report: Harbour Depot, March 2026"
    assert reader.metadata.creation_date.timestamp() * 1000 == report().as_of
    assert [bookmark.title for bookmark in reader.outline] == [
        "Posts and points",
        "Day by hour",
        "How to read this report",
    ]


def test_a_lapse_is_never_split_between_two_pages() -> None:
    all_pages = pages(report(lapses=[lapse(START + number * HOUR) for number in range(100)]))
    assert sum(page.count("Visit before") for page in all_pages) == 100
    for page in all_pages:
        assert page.count("Visit before") == page.count("Longest unbroken")


def test_each_page_is_numbered_and_repeats_the_header() -> None:
    all_pages = pages(report(items=[figures(name=f"Point {n}") for n in range(200)], days=days(400)))
    for number, page in enumerate(all_pages, 1):
        assert f"Page {number} of {len(all_pages)}" in page
        assert "Point " not in page or "Name Threshold Visits" in page
    assert sum(page.count("Point ") for page in all_pages) == 200
    assert "4 Apr 27" in " ".join(all_pages)


def test_a_row_taller_than_a_page_loses_nothing() -> None:
    excused = lapse(excuse=Excuse("Mei", "because " * 2000, START))
    all_pages = pages(report(lapses=[excused]))
    counts = [page.count("because") for page in all_pages if "because" in page]
    assert sum(counts) == 2000
    assert len(counts) > 1


def printed(made):
    """The sections that the template is given, by title."""
    return {section.title: section for section in content_of(made, document_of(made)).annex}


def test_an_oversize_report_keeps_the_worst_and_counts_the_rest() -> None:
    annex = printed(
        report(
            items=[*[figures()] * 9_999, figures(checkpoint="worst", name="Worst", missed=1)],
            lapses=[lapse(START - HOUR, checkpoint="worst"), *[lapse(verdict="unverified")] * 49_999],
            days=days(740),
        )
    )
    assert "the first 1,000 of 10,000" in annex["Posts and points"].left_out
    assert "the worst 2,000 of 50,000" in annex["Lapses"].left_out
    assert "the first 732 of 740" in annex["Day by hour"].left_out
    for title in ("Posts and points", "Lapses"):
        assert annex[title].rows[0].cells[0][0].text == "Worst"


def test_a_list_that_is_cut_keeps_last_night_and_says_so() -> None:
    starts = [START + minutes * MINUTE for minutes in range(1001)]
    cut = report(outages=[Outage(start, start + 1, "silent", "Box", None) for start in starts])
    assert printed(cut)["Outages"].rows[-1].cells[1][0].text == "Tue 10 Mar 2026 14:40"
    assert "These are the latest 1,000 of 1,001." in text(cut)
