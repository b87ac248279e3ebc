"""A guard's reason stands beside the verdict, changes nothing, and reaches the client once it is released."""

from html import unescape

import pytest

from tests.support.actions import people_did, post
from tests.support.history_page import by
from tests.support.report_formats import page, pdf, report, rows
from tests.support.sites import checkpoint, device, route, tagged, target
from watchclock_shared.features.shifts.messages import SignOff, SignOn

WHY = "Was escorting the ambulance crew"
NIGHT = route(name="Night", checkpoints=["roof"], every="2h", within="30m")


@pytest.fixture
def overdue(website):
    """East has been overdue since 11:00."""
    return website(device(heartbeat="30s"), checkpoint(), target()).until("70m")


@pytest.fixture
def skipped(website):
    """Nobody walked the round of 10:00."""
    return website(tagged("roof", None), NIGHT, target()).until("40m")


def first(it, path):
    return it.items(path)[0]


def said(lapse_or_round):
    return [each["reason"] for each in lapse_or_round["reasons"]]


@pytest.mark.parametrize("path", ["lapses", "rounds"])
def test_a_reason_changes_no_verdict_and_a_double_tap_makes_one(path, request):
    it = request.getfixturevalue("overdue" if path == "lapses" else "skipped")
    for _ in range(2):
        post(it, f"{path}/{first(it, path)['id']}/reason", reason=WHY)
    assert said(first(it, path)) == [WHY]
    assert first(it, path)["verdict"] == "missed"
    post(it, "reasons/1/release", role="supervisor")
    assert WHY in page(it)
    assert WHY in rows(it, f"{path}-csv")[0]["reasons"]
    assert WHY in unescape(it.api(f"/alerts/{first(it, 'alerts')['id']}").text)


@pytest.mark.parametrize("path", ["lapses", "rounds"])
def test_a_guards_note_on_the_alert_reaches_the_pdf_only_once_released(path, request):
    it = request.getfixturevalue("overdue" if path == "lapses" else "skipped")
    post(it, f"alerts/{first(it, 'alerts')['id']}/notes", note=WHY)
    assert WHY not in pdf(it) + page(it) + report(it).text + report(it, format=f"{path}-csv").text
    assert WHY in it.api("/releases").text
    post(it, "reasons/1/release", role="supervisor")
    assert WHY in pdf(it)
    assert "Nothing awaits release" in it.api("/releases").text


def test_a_note_is_a_reason_however_it_is_sent(overdue):
    alert = first(overdue, "alerts")["id"]
    post(overdue, "alerts/ack", up_to=alert, note="With all")
    post(overdue, f"alerts/{alert}/ack", note="With this one")
    link = overdue.ack_link(alert)
    assert "may release it to the client" in overdue.api(link, role=None).text
    overdue.api(link, "POST", role=None, data={"note": "By link"})
    assert said(first(overdue, "lapses")) == ["With all", "With this one", "By link"]


def test_only_a_guard_is_told_that_the_client_will_read_the_note(overdue):
    path = f"/alerts/{first(overdue, 'alerts')['id']}"
    assert "Your note is your reason" in overdue.api(path, role="guard").text
    assert "Your note is your reason" not in overdue.api(path, role="supervisor").text


def test_other_notes_stay_out_of_the_report(website):
    it = website(device(heartbeat="30s"), tagged()).until("1m").scan().until("70m")
    post(it, f"alerts/{first(it, 'alerts')['id']}/notes", role="supervisor", note="Secret: asleep again")
    post(it, f"alerts/{it.raise_alarm('hall')}/ack", note="Secret: burnt toast")
    it.scan(age="30m").until("71m")
    made = report(it)
    assert len(made.json["withdrawals"]) == 1
    assert len(made.json["actions"]) == 2
    assert "Secret" not in made.text + report(it, format="actions-csv").text + page(it)


def test_each_part_of_a_split_lapse_keeps_the_reason_and_the_next_lapse_has_none(overdue):
    post(overdue.until("170m"), f"lapses/{first(overdue, 'lapses')['id']}/reason", reason=WHY)
    overdue.until("180m").visit().visit(happened="90m").until("260m")
    assert [said(lapse) for lapse in overdue.items("lapses")] == [[WHY], [WHY], []]


def test_a_round_that_was_finished_late_keeps_its_reason_in_the_report(skipped):
    post(skipped, f"alerts/{first(skipped, 'alerts')['id']}/notes", note=WHY)
    post(skipped.scan().until("41m"), "reasons/1/release", role="supervisor")
    assert first(skipped, "rounds")["verdict"] == "done"
    assert WHY in page(skipped)
    assert WHY in pdf(skipped)


def test_a_supervisor_keeps_a_reason_from_the_client_and_puts_it_back(skipped):
    skipped.until("125m").scan()  # a named visit, so that the report lists what people did
    round = first(skipped, "rounds")["id"]
    post(skipped, f"rounds/{round}/reason", reason=WHY)
    post(skipped, "reasons/1/withhold", role="supervisor")
    for shape in ("json", "rounds-csv", "actions-csv"):
        assert WHY not in report(skipped, format=shape).text
    assert WHY not in skipped.api("/releases").text
    assert "Kept from the client by" in skipped.api(f"/rounds/{round}").text
    skipped.api("reasons/1/withhold", "DELETE", role="supervisor")
    assert WHY in report(skipped).text
    deeds = [action.kind for action in people_did(skipped.timer)]
    assert deeds == ["released_reason", "withheld_reason", "gave_reason"]


def test_bad_input_is_refused(skipped):
    skipped.until("125m").scan()
    missed, done = (each["id"] for each in skipped.items("rounds"))

    def status(path, **body):
        return skipped.api(path, "POST", json=body).status_code

    assert status(f"rounds/{done}/reason", reason=WHY) == 409
    assert status(f"rounds/{missed}/reason", reason=" ") == 400
    assert status("lapses/roof.1/reason", reason=WHY) == 404
    assert status("reasons/99999999999999999999/withhold") == 404


def test_lapses_and_rounds_name_who_was_on_duty(website):
    it = website(device(heartbeat="30s"), checkpoint(), tagged("roof", None), NIGHT)
    by(it.until("1m"), "Aisha", "person:aisha", SignOn)
    by(it.until("45m"), "Raj", "person:raj", SignOn)
    by(it.until("50m"), "Aisha", "person:aisha", SignOff)
    by(it.until("69m59s"), "Relief", "person:relief", SignOn)
    by(it.until("70m").visit().until("71m"), "Relief", "person:relief", SignOff)
    it.until("160m")
    assert [each["on_duty"] for each in it.items("lapses")] == [["Raj"], ["Raj"]]
    assert [each["on_duty"] for each in it.items("rounds")] == [["Aisha"], ["Raj"]]
    assert [row["on_duty"] for row in rows(it, "lapses-csv")] == ["Raj", "Raj"]
    assert [row["on_duty"] for row in rows(it, "rounds-csv")] == ["Aisha", "Raj"]
    assert "On duty: <bdi>Aisha</bdi>" in it.api(f"/rounds/{first(it, 'rounds')['id']}").text
    assert "On duty: Raj." in pdf(it)
