"""Devices that are heard over MQTT: a lost connection or an "offline" is blind time, and blames nobody."""

import pytest

from tests.support.sites import checkpoint, table
from tests.support.story import at
from watchclock_shared.features.devices.records import Link
from watchclock_shared.time.durations import MINUTE, SECOND

HUB = table("device", id="box", mqtt="mqtt://192.0.2.1", topic="box/events")
EAST = checkpoint(threshold="10m")
WEST = checkpoint("west", threshold="10m")


def linked(it, until, **fields):
    for instant in range(it.time.now + 10 * SECOND, at(until) + 1, 10 * SECOND):
        it.hear(instant, Link("box", **fields))
    return it.until(until)


def standing(it):
    return [(alert.rule, alert.subject) for alert in it.alerts() if alert.status != "resolved"]


def test_a_live_connection_is_supervision(story):
    it = linked(story(HUB, EAST), "11m")
    assert it.verdicts() == [("east", "0s", None, "missed")]
    assert standing(it) == [("patrol", "east")]


def test_a_topic_on_which_nothing_has_come_blames_nobody_until_something_does(story):
    it = linked(story(HUB, EAST), "11m", topic_unproven=True)
    assert it.verdicts() == [("east", "0s", None, "unverified")]
    assert "MQTT topic, which may be wrong" in it.alerts()[0].detail
    # Ingest forgets the proof when it restarts, and the ledger does not.
    linked(it.visit(), "22m", topic_unproven=True)
    assert it.verdicts()[1:] == [("east", "11m", None, "missed")]


def test_a_new_topic_must_be_proven_again(story):
    it = linked(story(HUB, EAST), "1m").edit(HUB.replace("box/events", "box/evnets"), EAST)
    assert linked(it, "12m", topic_unproven=True).verdicts() == [("east", "0s", None, "unverified")]


def test_even_a_brief_loss_is_blind_back_to_the_last_sign(story):
    it = linked(story(HUB, EAST), "5m").until("305s").send(Link("box", "unreachable"))
    assert it.until("310s").point().blind == "offline"
    linked(it, "12m")
    assert it.verdicts() == [("east", "0s", None, "unverified")]
    assert [(each.start, each.end) for each in it.lapses()[0].blind] == [(at("300s"), at("320s"))]
    assert [alert.title for alert in it.alerts()] == ["Patrol not confirmed: east"]


def test_a_long_loss_is_one_alert_and_one_outage(story):
    it = linked(story(HUB, EAST, WEST), "5m").send(Link("box", "unreachable")).until("6m30s")
    it.send(Link("box", "unreachable")).until("1h")
    (alert,) = it.alerts()
    assert "broker cannot be reached" in alert.detail
    assert standing(linked(it, "61m")) == []
    assert [(each.start, each.end) for each in it.patrol_report().outages] == [(at("5m"), at("1h10s"))]


@pytest.mark.parametrize(("trouble", "words"), [("wrong_login", "password"), ("not_allowed", "access list")])
def test_a_refusal_by_the_broker_is_told_at_once_with_its_cause(story, trouble, words):
    it = story(HUB, EAST).until("1s").send(Link("box", trouble)).until("2s")
    (alert,) = it.alerts()
    assert alert.rule == "device_silent"
    assert words in alert.detail


def test_the_alert_follows_the_cause(story):
    it = story(HUB, EAST).until("1s").send(Link("box", "unreachable")).until("5m")
    (alert,) = it.send(Link("box", "wrong_login")).until("6m").alerts()
    assert "refused the login" in alert.detail


def test_one_offline_button_blinds_only_its_own_point(story):
    it = linked(story(HUB, EAST, WEST), "2m").send(Link("box", "offline", "East", quiet_for=MINUTE))
    linked(it, "20m")
    assert it.verdicts() == [("east", "0s", None, "unverified"), ("west", "0s", None, "missed")]
    assert standing(it) == [("device_silent", "box/east"), ("patrol", "west")]
    assert it.alerts()[0].title == "Device offline: east"
    assert standing(linked(it.send(Link("box", source="east")), "21m")) == [("patrol", "west")]


def test_a_flat_battery_that_is_noticed_late_takes_the_blame_back(story):
    it = linked(linked(story(HUB, EAST), "1m").visit(), "30m")
    assert it.verdicts() == [("east", "1m", None, "missed")]
    linked(it.send(Link("box", "offline", "east")), "31m")
    assert it.verdicts() == [("east", "1m", None, "unverified")]
    assert it.alerts()[0].title == "Patrol not confirmed: east"


def test_a_button_that_spoke_after_a_missed_patrol_does_not_hide_it(story):
    it = linked(story(HUB, EAST), "30m").send(Link("box", "offline", "east", quiet_for=10 * MINUTE))
    assert linked(it, "31m").verdicts() == [("east", "0s", None, "missed")]


def test_a_press_shows_that_it_is_back(story):
    it = linked(linked(story(HUB, EAST), "1m").send(Link("box", "offline", "east")), "2m").visit()
    assert standing(linked(it, "3m")) == []
    assert it.point().blind is None


def test_an_offline_lamp_is_nothing_until_it_has_a_checkpoint(story):
    it = linked(linked(story(HUB, EAST), "1m").send(Link("box", "offline", "west")), "2m")
    assert it.alerts() == []
    assert it.patrol_report().outages == []
    assert standing(linked(it.edit(HUB, EAST, WEST), "3m")) == [("device_silent", "box/west")]


def test_a_site_file_that_is_cut_and_pasted_back_tells_it_once(story):
    it = linked(linked(story(HUB, EAST, WEST), "1m").send(Link("box", "offline", "west")), "2m")
    assert standing(linked(it.edit(HUB, EAST), "3m")) == []
    (alert,) = linked(it.edit(HUB, EAST, WEST), "4m").alerts()
    assert alert.status == "open"


def test_the_end_of_a_presence_does_not_show_that_it_is_back(story):
    it = linked(story(HUB, EAST), "1m").send(Link("box", "offline", "east"))
    assert linked(it.event("person", "east", active=False), "2m").point().blind == "offline"
