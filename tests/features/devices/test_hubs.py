"""A console that answers proves nothing about the cameras behind it."""

import pytest

from tests.support.parsing import heard, read
from tests.support.sites import checkpoint, device
from watchclock_shared.features.devices.records import Link, Unreadable

CONSOLE = device(format="unifi", heartbeat="30s")
DESK = checkpoint("desk", rule="post", threshold="10m", source="CAM1")


def says(it, key, camera="CAM1"):
    return it.send(heard(read("unifi", {"alarm": {"triggers": [{"key": key, "device": camera}]}})))


def verdict(it):
    return it.verdicts()[-1][-1]


def test_a_unifi_camera_that_may_be_dead_blames_nobody_and_setup_says_what_to_switch_on(website):
    it = says(website(CONSOLE, DESK).until("1m"), "person").until("20m")
    assert verdict(it) == "unverified"
    assert [alert.title for alert in it.alerts()] == ["Presence not confirmed: desk"]
    assert "Device disconnected" in it.api("/setup").text


@pytest.fixture
def proven(website):
    """The console has shown that it tells when this camera goes."""
    it = says(website(CONSOLE, DESK).until("1m"), "device_disconnected")
    return says(it.until("2m"), "device_reconnected")


def test_a_console_that_tells_of_a_lost_camera_vouches_for_it(proven):
    assert verdict(proven.until("20m")) == "missed"
    assert "Device disconnected" not in proven.api("/setup").text
    says(says(proven, "person").until("21m"), "device_disconnected").until("40m")
    assert verdict(proven) == "unverified"


@pytest.mark.parametrize("unheard", ["off", "silent", "removed", "unreadable"])
def test_after_time_in_which_that_word_could_be_lost_the_camera_must_be_heard_again(proven, unheard):
    if unheard == "off":
        proven.off_until("6m")
    elif unheard == "removed":
        proven.beating.clear()
        proven.until("130s").edit().until("6m").edit(CONSOLE, DESK).beating.add("box")
    elif unheard == "unreadable":
        says(proven.send(Unreadable("box", "cut short")).until("3m"), "person", camera="CAM2")
    else:
        proven.beating.clear()
        proven.until("6m").beating.add("box")
    assert verdict(proven.until("30m")) == "unverified"
    assert verdict(says(proven, "person").until("50m")) == "missed"


def test_a_boxs_own_wired_inputs_need_no_word_of_their_own(story):
    assert verdict(story(device(format="hikvision", heartbeat="30s"), DESK).until("20m")) == "missed"


def test_setup_tells_a_zigbee_site_to_switch_availability_on(website):
    zigbee = '[[device]]\nid = "box"\nformat = "zigbee2mqtt"\nmqtt = "mqtt://192.0.2.1"\n'
    it = website(zigbee, DESK).until("10s").send(Link("box", doubted={"cam1": 0}))
    assert "Switch on availability" in it.api("/setup").text
    assert "Switch on availability" not in it.send(Link("box")).api("/setup").text
