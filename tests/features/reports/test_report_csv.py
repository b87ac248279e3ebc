import codecs
import csv
import io

import pytest

from tests.support.made_up_reports import SCRIPTS, at, figures, lapse, report
from watchclock_reports.spreadsheets import render_csv, render_lapses_csv
from watchclock_shared.messages.evidence import Excuse


def rows(data: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_each_checkpoint_is_a_row_of_plain_numbers_and_local_times() -> None:
    east = figures(visits=1234, missed=3, unverified=2, excused=1, compliance=0.99999, watched_share=None)
    data = render_csv(report(items=[east, figures(checkpoint="gate")], total=figures(compliance=0.97314)))
    assert data.startswith(codecs.BOM_UTF8 + b"checkpoint,name,visits,missed,unverified,excused,")
    assert data.count(b"\r\n") == data.count(b"\n") == 3
    first, second = rows(data)
    expected = {
        "visits": "1234",
        "missed": "3",
        "unverified": "2",
        "excused": "1",
        "watched_share": "",
        "compliance": "0.9999",
        "overdue_seconds": "0",
        "site_compliance": "0.9731",
        "period_from": "2026-03-01 00:00:00",
        "period_to": "2026-04-01 00:00:00",
        "timezone": "Asia/Singapore",
        "as_of": "2026-04-01 08:15:00",
    }
    assert {column: first[column] for column in expected} == expected
    assert second["checkpoint"] == "gate"
    assert second["compliance"] == "1"


@pytest.mark.parametrize("text", ["=1+1", "+x", "-x", "@x", " =1+1", "\t=1+1", "\r=1+1", "＝1+1"])
def test_a_formula_stays_text_wherever_it_was_typed(text: str) -> None:
    excused = lapse(excuse=Excuse(text, text, at("2026-03-10")))
    hostile = report(site=text, items=[figures(name=text)], lapses=[excused])
    [checkpoint] = rows(render_csv(hostile))
    [row] = rows(render_lapses_csv(hostile))
    cells = {checkpoint["name"], checkpoint["site"], row["name"], row["excused_by"], row["excuse"]}
    assert cells == {f"'{text}"}


def test_names_come_back_as_they_were_written() -> None:
    names = [*SCRIPTS.values(), 'Gate "B", rear\nside']
    data = render_csv(report(items=[figures(name=name) for name in names]))
    assert [row["name"] for row in rows(data)] == names


def test_each_lapse_is_a_row_with_its_evidence() -> None:
    excused = lapse(verdict="excused", excuse=Excuse("דנה", "Drill", at("2026-03-10")))
    running = lapse(at("2026-04-01 06:15"), checkpoint="gone", end=None, visit_after=None)
    first, second = rows(render_lapses_csv(report(lapses=[excused, running])))
    assert first["name"] == "East Corner"
    assert first["verdict"] == "Excused"
    assert first["first_verdict"] == "Missed"
    assert first["due_at"] == "2026-03-09 23:00:00"
    assert first["gap_seconds"] == "5700"
    assert "Excused by דנה on 10 Mar" in first["evidence"]
    assert second["name"] == "gone"
    assert second["to"] == ""
    assert second["gap_seconds"] == "7200"


def test_an_empty_report_is_a_header_alone() -> None:
    empty = report(items=[])
    assert render_csv(empty).count(b"\r\n") == 1
    assert render_lapses_csv(empty).count(b"\r\n") == 1
