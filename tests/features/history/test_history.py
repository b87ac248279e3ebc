"""History settles a dispute: one timeline, by when things happened, under one filter."""

import html
import re

import pytest

from tests.support.history_page import by, lines, page
from tests.support.sites import START, checkpoint, device, job, key, watcher
from tests.support.story import at
from watchclock_shared.features.alerts.messages import Acknowledge, AcknowledgeAll, AddNote
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.checkpoints.records import Ping
from watchclock_shared.features.history.messages import AskTimeline, Filter
from watchclock_shared.time.instants import rfc3339

BOX = device(heartbeat="30s", name="Box")
DOORS = [checkpoint("one", name="Door 1"), checkpoint("ten", name="Door 10", threshold="900d")]


def link(text, label):
    return html.unescape(re.search(f'href="([^"]*)"[^>]*>{label}<', text)[1])


@pytest.fixture
def night(website):
    """It starts at 10:00."""
    it = website(BOX, *DOORS).until("10m").visit("one").until("15m").visit("ten").until("75m")
    by(it, "Mei", "person:1", Acknowledge, [it.alerts()[0].id], "On my way").until("80m").visit("one")
    by(it.until("90m"), "Raj", "person:2", MuteFor, "ten", 600_000, "Wet paint")
    return it.until("100m").off_until("101m").until("130m").visit("one", happened="110m").until("131m")


def test_it_is_one_timeline_by_when_things_happened(night):
    assert lines(night) == [
        "11:50:00 Check-in at Door 1",
        "11:40:00 We were blind, until 11:41:00, 1 min",
        "11:30:00 Raj muted Door 10, until 11:40:00, 10 min",
        "11:20:00 Check-in at Door 1",
        "11:15:00 Mei acknowledged: Patrol not done: Door 1",
        "11:10:30 Alert: Patrol not done: Door 1",
        "11:10:00 Missed Door 1 was overdue, until 11:20:00, 10 min",
        "10:15:00 Check-in at Door 10",
        "10:10:00 Check-in at Door 1",
    ]
    assert "It arrived late, at 12:10:00." in page(night)


def test_a_period_has_its_late_check_ins_and_what_was_still_going_on(night):
    period = {"from": "2026-03-09T11:16", "to": "2026-03-09T12:00"}
    assert lines(night, checkpoint="one", **period) == [
        "11:50:00 Check-in at Door 1",
        "11:40:00 We were blind, until 11:41:00, 1 min",
        "11:20:00 Check-in at Door 1",
        "11:10:30 Alert: Patrol not done: Door 1",
        "11:10:00 Missed Door 1 was overdue, until 11:20:00, 10 min",
    ]


def test_door_1_is_not_door_10_and_a_renamed_or_removed_point_is_found(night):
    before = lines(night, checkpoint="door 1")
    assert len(before) == 7
    assert not [line for line in before if "Door 10" in line]
    night.edit(key("admin"), BOX, checkpoint("one", name="Main gate")).until("132m")
    assert (
        lines(night, checkpoint="Door 1")
        == lines(night, checkpoint="Main gate")
        == lines(night, "/checkpoints/one")
    )
    assert len(lines(night, checkpoint="Main gate")) == 7
    assert re.search("Formerly.*Door 1", page(night, "/checkpoints/one"))
    assert "Door 10 (removed)" in page(night)
    assert "Removed from the site file" in page(night, "/checkpoints/ten")


def test_a_person_is_found_under_any_name_that_he_has_had(night):
    by(night, "Mei Lin", "person:1", AddNote, night.alerts()[0].id, "The lift was stuck")
    assert [line[9:] for line in lines(night, "/history/actions", person="mei lin")] == [
        "Mei Lin added a note: Patrol not done: Door 1",
        "Mei acknowledged: Patrol not done: Door 1",
    ]
    assert lines(night, person="Raj") == ["11:30:00 Raj muted Door 10, until 11:40:00, 10 min"]
    assert lines(night, "/history/actions", person="Raj", checkpoint="one") == []


def test_a_checkpoint_has_its_devices_faults_and_its_sources_alarms_and_no_others(website):
    it = website(BOX, device("other"), *DOORS, watcher("one")).until("1m").report(watcher="one")
    it.event("fall", "one").event("fall", "ten").event("fall", "one", device="other").report(
        "x", watcher="one"
    )
    it.event("video_loss", "ten").until("2m").beating.clear()
    assert [line[9:] for line in lines(it.until("10m"), checkpoint="one")] == [
        "Alert: Device silent: Box",
        "We were blind to Box, still going on",
        "Alert: Person has fallen: Door 1",
    ]


def test_the_filter_follows_every_tab_and_page(website):
    it = website(BOX, *DOORS)
    for minute in range(1, 121):
        it.until(f"{minute}m").visit("one").visit("ten")
    first = page(it, checkpoint="one", **{"from": rfc3339(at("5m"))})
    assert 'name="from" value="2026-03-09T10:05"' in first
    older = link(first, "Older")
    assert len(lines(it, older)) == 16
    assert len(lines(it, link(page(it, older), "Newest"))) == 100
    assert lines(it, link(page(it, older), "Visits")) == lines(it, link(page(it, older), "Newest"))
    raw = page(it, link(page(it, link(first, "Raw events")), "Older"))
    assert raw.count("<td><bdi>Door 1</bdi>") == 16
    assert "<td><bdi>Door 10" not in raw


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_pages_miss_and_repeat_nothing_when_much_happens_at_one_instant(night, limit):
    night.visit("one").visit("ten").event("access", "one").event("fall", "one").event("fire", "one")
    by(night, "Mei", "person:1", MuteFor, "one", 1000, "why")
    by(night, "Mei", "person:1", AcknowledgeAll, night.alerts()[-1].id).until("132m")
    found = []
    cursor = None
    while cursor or not found:
        part = night.ask(AskTimeline(Filter(), limit=limit, cursor=cursor))
        found += part.items
        cursor = part.next
    assert found == night.ask(AskTimeline(Filter())).items
    assert len(found) == 17


def test_visits_outlast_raw_events(website):
    it = website(device(silent_after="900d"), DOORS[1]).until("1h").visit("ten")
    it.until("45d").until("46d")
    assert it.items("events") == []
    assert lines(it, checkpoint="ten", to="2026-03-10") == ["Mon 9 Mar 11:00:00 Check-in at Door 10"]
    assert len(it.items("visits")) == 1
    assert "It is kept for 30 days" in page(it, "/history/events", to="2026-03-10")


def test_the_api_lists_visits_by_when_they_happened(night):
    found = night.items("visits", checkpoint="one", limit=1, **{"from": rfc3339(at("11m"))})
    assert [(each["at"], each["received_at"]) for each in found] == [
        (rfc3339(at("80m")), rfc3339(at("80m"))),
        (rfc3339(at("110m")), rfc3339(at("130m"))),
    ]
    assert (found[0]["checkpoint"], found[0]["by"], found[0]["how"]) == ("one", None, "device")
    assert len(night.items("visits", to=rfc3339(at("80m")))) == 2
    assert night.api("visits?checkpoint=nowhere").status_code == 404


def test_a_post_shows_its_stays_and_what_covered_it_and_a_job_its_successes(website):
    it = website(BOX, DOORS[0], checkpoint("desk", rule="post", covered_by="one"), job())
    it.until("1m").event("person", "desk").until("5m").event("person", "desk", active=False)
    it.until("6m").visit("one").until("7m").send(Ping("backup", "success")).until("8m").event(
        "person", "desk"
    )
    assert lines(it.until("9m"), "/checkpoints/desk") == [
        "10:08:00 Present at desk, still going on",
        "10:06:00 Covered by a check-in at Door 1",
        "10:01:00 Present at desk, until 10:05:00, 4 min",
    ]
    assert lines(it, **{"from": rfc3339(at("6m")), "to": rfc3339(at("8m"))}) == [
        "10:07:00 Success of backup",
        "10:06:00 Check-in at Door 1",
    ]
    assert "Success" in page(it, "/history/events", checkpoint="backup").partition("<tbody>")[2]


@pytest.mark.parametrize(
    ("query", "status", "words"),
    [
        ({"checkpoint": "Door"}, 404, "No checkpoint is or was called"),
        ({"from": "Tuesday"}, 400, "is not a time"),
        ({"from": rfc3339(START), "to": "2020-01-01"}, 400, "must be later than"),
        ({"cursor": "1.2"}, 400, "not one of ours"),
    ],
)
def test_a_mistake_in_the_filter_is_named_beside_it(website, query, status, words):
    text = page(website(BOX, *DOORS), status=status, **query)
    assert words in text
    assert 'name="checkpoint"' in text
