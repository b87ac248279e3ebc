"""Devices on a user's own Mosquitto, heard by real processes."""

import re
import time
from datetime import datetime

import pytest

from tests.support.sites import checkpoint, device
from tests.support.users_broker import SpoolWatch, UsersBroker, frigate_event
from tests.support.waiting import eventually

PRESS = {"action": "single", "battery": 90}


@pytest.fixture
def home(tmp_path, held):
    """The user's own broker, running."""
    broker = UsersBroker(tmp_path / "home")
    held.callback(broker.kill)
    return broker.start()


def events(site, device):
    """The oldest first."""
    return site.items("events", device=device)[::-1]


def blind(site):
    return {point["id"]: point["blind"] for point in site.items("checkpoints")}


def wait_for_events(site, device, *wanted):
    def said():
        return [f"{'+' if e['active'] else '-'}{e['kind']} {e['source']}" for e in events(site, device)]

    eventually(lambda: len(said()) >= len(wanted))
    assert said() == list(wanted)


def test_frigate_and_a_button_are_heard_through_a_restart_of_their_broker(install, home):
    home.publish("frigate/available", "online", retain=True)
    home.publish("zigbee2mqtt/east", PRESS, retain=True)
    home.publish("zigbee2mqtt/west/availability", {"state": "offline"}, retain=True)
    devices = home.device("nvr", "frigate") + home.device("zigbee", "zigbee2mqtt")
    site = install(devices, device(), checkpoint("east", "zigbee"), checkpoint("west", "zigbee")).start()
    spool = SpoolWatch(site)
    spool.wait_for("nvr", "up")
    spool.wait_for("zigbee", "offline", source="west")
    home.publish("zigbee2mqtt/east", PRESS, qos=0)
    home.publish("frigate/events", frigate_event("new", at=time.time() * 1000))
    wait_for_events(site, "zigbee", "+input east")
    wait_for_events(site, "nvr", "+person yard")

    assert eventually(lambda: site.items("alerts", subject="zigbee/west"))[0]["rule"] == "device_silent"
    assert blind(site) == {"east": None, "west": "offline"}

    home.kill()
    eventually(lambda: blind(site)["east"] == "offline")
    spool.wait_for("nvr", "unreachable")
    spool.wait_for("zigbee", "unreachable")
    assert site.event(source="gate").ok

    home.start()
    spool.wait_for("nvr", "up")
    spool.wait_for("zigbee", "up")
    home.publish("zigbee2mqtt/east", PRESS)
    wait_for_events(site, "zigbee", "+input east", "+input east")
    wait_for_events(site, "nvr", "+person yard", "-person yard")
    assert blind(site)["east"] is None

    signs = len(spool.records("link", "nvr"))
    eventually(lambda: len(spool.records("link", "nvr")) > signs)
    home.publish("frigate/available", "offline", retain=True)
    spool.wait_for("nvr", "offline")
    assert spool.link("zigbee") == "up"


def test_a_wrong_login_is_named_and_mended_by_an_edit(install, home):
    site = install(home.device("zigbee", "zigbee2mqtt", password="hunter2-wrong")).add_people("admin").start()
    spool = SpoolWatch(site)
    spool.wait_for("zigbee", "wrong_login")
    (alert,) = eventually(lambda: site.items("alerts", rule="device_silent"))
    assert "refused the login" in alert["detail"]
    setup = site.session("admin").get(f"{site.web}/setup").text
    doctor = site.cli("doctor").stdout
    assert "refused the login" in setup
    assert "refused the login" in doctor
    assert "hunter2" not in setup + doctor + site.log.read_text() + str(site.items("alerts"))

    site.write(home.device("zigbee", "zigbee2mqtt"))
    spool.wait_for("zigbee", "up")
    home.publish("zigbee2mqtt/east", b"x" * 9_000_000, PRESS)
    wait_for_events(site, "zigbee", "+input east")
    assert [each["cause"] for each in spool.records("unreadable", "zigbee")] == ["The message is over 4 MiB."]

    # Mosquitto logs c1 for a connection that leaves no session behind.
    client_id = re.findall(r" as (watchclock\w+) \(p2, c0", home.log.read_text())[-1]
    site.write()
    eventually(lambda: f"{client_id} (p2, c1" in home.log.read_text())


def test_what_was_queued_while_we_were_down_is_heard_once_and_not_dated_as_new(install, home):
    site = install(home.device("zigbee", "zigbee2mqtt"), checkpoint("east", "zigbee")).start()
    spool = SpoolWatch(site)
    spool.wait_for("zigbee", "up")
    site.kill("up")
    killed_at = time.time()
    # These are more than Mosquitto sends before it has an acknowledgement.
    home.publish("zigbee2mqtt/east", *[PRESS] * 50)
    home.publish("zigbee2mqtt/hall", {"smoke": True})
    site.start()
    wait_for_events(site, "zigbee", *["+input east"] * 50, "+fire hall")
    [point] = site.items("checkpoints")
    assert datetime.fromisoformat(point["last_seen_at"]).timestamp() <= killed_at
    assert "Fire" in str([alert["title"] for alert in site.items("alerts", rule="event")])
