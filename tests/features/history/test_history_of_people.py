"""History says who made each visit, and finds all that one person did."""

import pytest

from tests.support.history_page import lines, page
from tests.support.sites import checkpoint, device, tagged, welfare
from tests.support.story import who
from watchclock_shared.features.people.messages import RosterEntry, SetRoster
from watchclock_shared.features.phones.records import Scan, UnreadPhoto, WebState, Who

SITE = [device(heartbeat="30s"), checkpoint(threshold="9h"), tagged(name="Roof", threshold="9h")]


@pytest.fixture
def night(website):
    it = website(*SITE, welfare(name="Lone worker", threshold="9h"))
    it.until("5m").scan(age="2m", photo="read.jpg")
    it.until("10m").scan("lone", "Raj", how="phone")
    it.until("15m").event("input", "east", by="Mei")
    it.until("20m").send(UnreadPhoto(id="1", by=who("Raj"), photo="blurred.jpg"))
    return it.until("40m").scan(by="Raj", age="15m", sent_by=who("Aisha")).until("41m")


def test_each_visit_says_who_and_how_and_is_there_once(night):
    assert lines(night) == [
        "10:25:00 Raj scanned Roof",
        "10:20:00 Raj sent a photograph as a scan: no code that can be read Photograph",
        "10:15:00 Mei checked in at east",
        "10:10:00 Raj said “I'm OK” for Lone worker",
        "10:03:00 Aisha scanned Roof Photograph",
    ]
    assert "10:25:00 Covered by a scan at Roof, by Raj" in lines(night, "/checkpoints/lone")


def test_only_a_scan_that_is_over_two_minutes_late_has_both_times(night):
    text = page(night)
    assert text.count("It arrived late") == 1
    assert "It arrived late, at 10:40:00." in text
    assert "Sent from a phone signed in as <bdi>Aisha</bdi>." in text


@pytest.mark.parametrize(("role", "may_see"), [("viewer", False), ("guard", False), ("supervisor", True)])
def test_photographs_are_for_supervisors(night, role, may_see):
    text = night.api("/history", role=role).text
    for name in ("read.jpg", "blurred.jpg"):
        assert (f'href="/api/v1/scans/photos/{name}"' in text) == may_see
        assert text.count(name) == may_see


def test_the_person_filter_finds_visits(night):
    assert len(lines(night, person="raj")) == 3
    assert lines(night, person="Mei") == ["10:15:00 Mei checked in at east"]
    assert lines(night, person="Raj", checkpoint="roof") == ["10:25:00 Raj scanned Roof"]
    assert lines(night, person="nobody") == []


def test_someone_who_was_renamed_is_found_under_either_name_and_listed_once(night):
    night.send(Scan(id="x", checkpoint="roof", by=Who("Rajesh", "person:raj"))).until("42m")
    for name in ("Raj", "Rajesh", "person:raj"):
        visits = night.items("visits", person=name, limit=1)
        assert [visit["by"] for visit in visits] == ["Raj", "Raj", "Rajesh"]
    assert '<option value="Rajesh"' in page(night)
    assert '<option value="Raj"' not in page(night)


def test_a_new_name_finds_old_visits_even_after_the_person_is_removed(night):
    night.ask(SetRoster([RosterEntry("person:aisha", "Aisha Khan", badges=[])]))
    night.until("42m").ask(SetRoster([]))
    assert lines(night, "/history/visits", person="Aisha Khan") == ["10:03:00 Aisha scanned Roof Photograph"]
    assert '<option value="Aisha Khan"' in page(night)


def test_two_people_of_one_name_can_be_told_apart(night):
    night.send(Scan(id="x", checkpoint="roof", by=Who("Aisha", "person:new"))).until("42m")
    assert len(lines(night, person="Aisha")) == 2
    assert lines(night, person="Aisha (2)") == ["10:41:00 Aisha scanned Roof"]


def test_time_in_which_no_scan_could_be_taken_names_no_device(night):
    night.send(WebState(0)).until("41m30s").send(WebState(None)).until("45m")
    blind = ["10:41:00 We were blind to points visited by phone, until 10:41:30, 30 s"]
    assert lines(night, "/history/outages") == blind
    assert lines(night, "/history/outages", checkpoint="roof") == blind
    assert lines(night, "/history/outages", checkpoint="east") == []
    assert "Points visited by phone" in page(night, "/report")
    assert night.api("report").json["outages"][0]["device"] is None


def test_a_site_with_no_phones_is_not_told_that_it_was_blind_to_them(website):
    it = website(*SITE[:2]).until("5m").send(WebState(0)).until("6m").send(WebState(None)).until("7m")
    assert lines(it, "/history/outages") == []
    assert it.api("report").json["outages"] == []


def test_raw_events_from_phones_are_in_words(night):
    text = page(night, "/history/events")
    assert "Unreadable photograph" in text
    assert "The phone of <bdi>Raj</bdi>" in text
    assert page(night, "/history/events", checkpoint="roof").count("<td>A phone</td>") == 2
