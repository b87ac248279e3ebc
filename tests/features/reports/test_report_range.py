"""A skipped round never prints a bare 100%, in words, in the CSV or in the PDF."""

import csv
import io

import pytest

from tests.support.made_up_reports import figures, report
from tests.support.pdf_reading import text
from watchclock_reports.compliance import say_compliance
from watchclock_reports.remarks import worst_first
from watchclock_reports.spreadsheets import render_csv

SKIPPED = figures(unverified=1, unverified_overdue_seconds=120_000, compliance_at_least=0.9)


@pytest.mark.parametrize(
    ("lower", "upper", "said"),
    [
        (0.9, 1, "90.0% to 100%"),
        (0.999999999, 1, "99.9% to 100%"),
        (0.89999, 0.95, "89.9% to 95.0%"),
        (0.29, 0.5, "29.0% to 50.0%"),
        (0.97301, 0.97302, "97.3%"),
        (0.75, None, "at least 75.0%"),
        (0, None, "at least 0.0%"),
    ],
)
def test_the_lower_end_is_rounded_down(lower: float, upper: float | None, said: str) -> None:
    item = figures(unverified_overdue_seconds=1, compliance_at_least=lower, compliance=upper)
    assert str(say_compliance(item)) == said


def test_the_csv_adds_the_lower_end_after_every_older_column() -> None:
    barely = figures(unverified_overdue_seconds=1, compliance_at_least=0.999999)
    data = render_csv(report(items=[barely], total=SKIPPED))
    [row] = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert list(row).index("as_of") == 21
    assert row["compliance"] == "1"
    assert list(row.items())[22:26] == [
        ("compliance_at_least", "0.9999"),
        ("site_compliance_at_least", "0.9"),
        ("unverified_overdue_seconds", "1"),
        ("unexcused_seconds", "1200000"),
    ]


def test_the_pdf_has_the_range_in_its_rows_and_total() -> None:
    said = text(report(items=[SKIPPED, SKIPPED], total=SKIPPED))
    assert said.count("90.0% to 100%") == 3
    assert "2,000 min ÷ 20,000 min) = 90.0%" in said


def test_the_pdf_gives_the_lower_end_when_no_time_was_judged() -> None:
    unjudged = figures(unverified_overdue_seconds=120_000, compliance_at_least=0.9, compliance=None)
    assert "at least 90.0%" in text(report(items=[unjudged], total=unjudged))


def test_a_pdf_with_no_cannot_tell_says_nothing_of_a_range() -> None:
    assert "lower end" not in text(report())


def test_100_percent_beside_a_missed_lapse_is_explained() -> None:
    missed_at_the_end = figures(missed=1)
    said = text(report(items=[missed_at_the_end], total=missed_at_the_end))
    assert said.count("100% until period end") == 1
    assert "counts in a later period" in said


def test_a_lapse_from_an_earlier_period_ranks_its_row_among_the_worst() -> None:
    carried_over = figures(unverified_overdue_seconds=600_000, compliance_at_least=0.5)
    no_figure = figures(compliance=None, compliance_at_least=None)
    items = [figures(), no_figure, carried_over, SKIPPED]
    assert worst_first(items) == [SKIPPED, carried_over, no_figure, figures()]
