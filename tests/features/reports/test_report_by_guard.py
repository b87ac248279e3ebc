"""The report says who did what, and blames nobody for what nobody did."""

import pytest

from tests.support.history_page import by
from tests.support.report_formats import page, pdf, report, rows
from tests.support.sites import checkpoint, device, route, tagged, welfare
from tests.support.story import who
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.phones.records import Scan, UnreadPhoto, Who
from watchclock_shared.features.rounds.messages import MuteRoute
from watchclock_timer.features.reports.queries import guards as report_guards

BOX = device(heartbeat="30s")
POINTS = [tagged("roof", None, name="Roof"), tagged("yard", None, name="Yard")]
NIGHT = route(name="Night", checkpoints=["roof", "yard"], every="1h", within="30m")


@pytest.fixture
def morning(website):
    """Aisha walks the round of 10:00, shares that of 11:00 with Raj, and does half of that of 12:00."""
    it = website(*POINTS, NIGHT)
    it.until("5m").scan("roof").until("10m").scan("yard")
    it.until("65m").scan("roof").until("100m").scan("yard", "Raj", age="25m", sent_by=who("Aisha"))
    it.until("125m").scan("roof").until("126m").send(UnreadPhoto(id="1", by=who("Aisha"), photo="dark.jpg"))
    by(it.until("170m"), "Mei", "person:mei", MuteRoute, "night", 60_000, "Drill")
    return it.until("175m")


def counts(guard):
    return {name: count for name, count in guard.items() if isinstance(count, int) and count}


def changes(it):
    """Each verdict that was changed, what it would have been, and who sent the scans."""
    found = report(it).json["changed_verdicts"]
    return [(each["verdict"], each["without"], [scan["by"] for scan in each["scans"]]) for each in found]


def test_each_guard_has_what_he_did(morning):
    aisha, mei, raj = report(morning).json["guards"]
    assert counts(aisha) == {
        "visits": 4,
        "rounds_walked": 1,
        "rounds_shared": 1,
        "round_points": 4,
        "unread_photos": 1,
    }
    assert counts(mei) == {"actions": 1}
    assert counts(raj) == {
        "visits": 1,
        "rounds_shared": 1,
        "round_points": 1,
        "late_scans": 1,
        "verdicts_changed": 1,
    }


def test_choosing_a_guard_changes_no_figure_of_the_sites(morning):
    whole = report(morning).json
    his = report(morning, guard="raj").json
    for field in ("total", "items", "routes", "lapses", "rounds_not_done"):
        assert his[field] == whole[field]
    assert [guard["name"] for guard in his["guards"]] == ["Raj"]
    assert [visit["checkpoint"] for visit in his["visits"]] == ["yard"]
    assert [round["others"] for round in his["guard_rounds"]] == [["Aisha"]]
    assert his["actions"] == []


def test_a_guards_own_page_and_pdf_do_not_show_the_sites_misses(morning):
    assert "Rounds not done" in page(morning)
    for text in (page(morning, guard="Raj"), pdf(morning, guard="Raj")):
        assert "Rounds not done" not in text
        assert "of 3 rounds" not in text
        assert "Visited 1 of its 2 points. Shared with Aisha" in text
    assert page(morning, guard="Raj").count("guard=Raj") > 5  # the presets and the downloads keep it


def test_a_guard_is_one_row_across_a_rename_and_a_namesake_is_another(morning):
    morning.send(Scan(id="a", checkpoint="roof", by=Who("Rajesh", "person:raj")))
    morning.send(Scan(id="b", checkpoint="roof", by=Who("Aisha", "person:new"))).until("176m")
    visits = {guard["name"]: guard["visits"] for guard in report(morning).json["guards"]}
    assert visits == {"Aisha (1)": 4, "Aisha (2)": 1, "Mei": 0, "Rajesh": 2}
    assert report(morning, guard="Raj").json["guard"] == "person:raj"
    assert "choose one of: Aisha (1), Aisha (2)" in morning.api("report?guard=Aisha").text


def test_a_name_from_a_device_is_kept_apart_from_the_account_of_that_name(website):
    it = website(BOX, checkpoint(), tagged()).until("5m").scan()
    it.until("6m").event("input", "east", by="Aisha").until("7m")
    assert [guard["name"] for guard in report(it).json["guards"]] == ["Aisha", "Aisha (named by a device)"]
    assert [visit["checkpoint"] for visit in report(it, guard="Aisha").json["visits"]] == ["roof"]


def test_an_unknown_guard_is_refused_and_so_are_one_guards_lapses(morning):
    assert morning.api("report?guard=Nobody").status_code == 404
    assert 'Nobody called "Nobody"' in page(morning, guard="Nobody")
    assert morning.api("report?guard=Raj&format=lapses-csv").status_code == 400


def test_a_late_scan_that_saved_a_round_is_named_with_both_times(morning):
    assert changes(morning) == [("done", "missed", ["Raj"])]
    said = (
        "Yard: scanned by Raj, 9 Mar 11:15:00. It arrived at 11:40:00, 10 min past the due time, "
        "sent from a phone signed in as Aisha."
    )
    assert said in page(morning)
    assert said in pdf(morning)
    (row,) = rows(morning, "late-scans-csv")
    assert row["at"] == "2026-03-09 11:15:00"
    assert row["received_at"] == "2026-03-09 11:40:00"


@pytest.mark.parametrize(
    ("scans", "changed"),
    [
        ([("20m", "yard", "Raj", "5m")], [("done", "missed", ["Raj"])]),
        ([("20m", "yard", "Raj", "2m")], []),
        ([("20m", "yard", "Raj", "5m"), ("21m", "yard", "Mei", "0s")], []),
        ([("20m", "yard", "Raj", "5m"), ("25m", "yard", "Mei", "5m")], [("done", "missed", ["Raj"])]),
        ([("20m", "roof", "Raj", "18m")], []),
    ],
    ids=["no alert had opened", "not late", "visited anyway", "both were late", "missed anyway"],
)
def test_which_late_scans_change_a_round(website, scans, changed):
    it = website(*POINTS, NIGHT).until("5m").scan("roof")
    for arrival, point, guard, age in scans:
        it.until(arrival).scan(point, guard, age=age)
    assert changes(it.until("45m")) == changed
    assert changes(it.until("3h")) == changed


@pytest.mark.parametrize(
    ("late", "next_visit", "changed"),
    [
        ([("55m", "10m")], "100m", [(None, "missed", ["Raj"])]),
        ([("90m", "50m"), ("91m", "5m")], "140m", [(None, "missed", ["Raj", "Raj"])]),
        ([("55m", "10m")], "60m", []),
        ([("30m", "10m")], "100m", []),
    ],
    ids=["no alert had opened", "two together", "visited anyway", "missed anyway"],
)
def test_which_late_scans_change_a_lapse(website, late, next_visit, changed):
    it = website(tagged()).until("5m").scan()
    for arrival, age in late:
        it.until(arrival).scan(by="Raj", age=age)
    assert changes(it.until(next_visit).scan().until("150m")) == changed


def test_the_report_says_when_it_has_not_examined_every_late_round(morning, monkeypatch):
    monkeypatch.setattr(report_guards, "MOST_LATE_ROUNDS", 1)
    morning.scan("yard", "Mei", age="40m").until("176m")
    assert changes(morning) == [("done", "missed", ["Mei"])]
    assert "Earlier rounds with late scans that were not examined: 1." in page(morning)


def test_the_csv_files_say_who_after_their_older_columns(morning):
    roof, yard = rows(morning, "csv")
    assert list(roof)[-2:] == ["rounds_excused", "visited_by"]
    assert yard["visited_by"] == "Aisha: 1; Raj: 1"
    _, shared, _ = rows(morning, "rounds-csv")
    assert list(shared)[-6:] == ["Yard [yard]", "walked_by", "points_by", "sent_late", "excused_by", "excuse"]
    assert shared["points_by"] == "Roof: Aisha; Yard: Raj"
    assert shared["sent_late"] == "Yard: Raj, made 2026-03-09 11:15:00, arrived 2026-03-09 11:40:00"
    assert rows(morning, "rounds-csv", guard="Raj") == [shared]
    assert [row["by"] for row in rows(morning, "visits-csv")] == ["Aisha", "Aisha", "Aisha", "Raj", "Aisha"]
    assert [row["kind"] for row in rows(morning, "actions-csv")] == ["sent_unread_photo", "muted"]
    assert "dark.jpg" not in report(morning).text


def test_a_list_too_long_for_its_file_is_refused(morning, monkeypatch):
    monkeypatch.setattr(report_guards, "MOST_IN_A_WHOLE_LIST", 4)
    assert "choose one guard" in morning.api("report?format=visits-csv").text
    assert len(rows(morning, "visits-csv", guard="Aisha")) == 4


def test_names_stay_text(morning):
    name = '=1+1 <b>"#panic()'
    morning.scan("yard", name, age="40m").until("176m")
    assert rows(morning, "guards-csv")[0]["name"] == f"'{name}"
    assert rows(morning, "visits-csv", guard=name)[0]["by"] == f"'{name}"
    assert name in pdf(morning)
    assert "1 <b>" not in morning.api("/report").text
    assert (
        report(morning, format="pdf", guard=name).headers["Content-Disposition"].endswith('-1-1-b-panic.pdf"')
    )


def test_a_site_with_no_named_visit_sees_none_of_it(website):
    it = website(BOX, checkpoint()).until("5m").visit().until("10m")
    by(it, "Mei", "person:mei", MuteFor, "east", 60_000, "Paint").until("20m")
    assert report(it).json["guards"] == []
    assert "visited_by" not in rows(it, "csv")[0]
    for text in (page(it), pdf(it)):
        assert "By guard" not in text
        assert "Late scans" not in text
        assert "Welfare" not in text


def test_a_welfare_check_has_its_own_row_outside_the_totals(website):
    it = website(tagged(threshold="9h"), welfare()).until("5m").scan("lone", how="phone")
    it.until("50m").scan().until("60m")
    made = report(it).json
    _, lone = made["items"]
    assert lone["missed"] == 1
    assert lone["in_total"] is False
    assert lone["compliance"] is None
    assert made["total"]["missed"] == 0
    assert made["total"]["visits"] == 1
    assert made["total"]["compliance"] == 1
    assert counts(made["guards"][0]) == {"visits": 1, "ok_calls": 1}
    for text in (page(it), pdf(it)):
        assert "Welfare checks are for a guard's safety" in text
        assert "1 lapse is a welfare check's, and so not in the site's totals." in text
        assert "Job" not in text


def test_a_site_with_only_a_welfare_check_has_no_compliance(website):
    it = website(welfare()).until("60m")
    assert report(it).json["total"]["missed"] == 0
    for text in (page(it), pdf(it)):
        assert "Welfare checks" in text
        assert "Compliance" not in text
