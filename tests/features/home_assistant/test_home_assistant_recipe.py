"""The manual's two ways to bring Watchclock's topics to the broker that Home Assistant already uses."""

import json
import re

import pytest

from tests.support.mosquitto import PROJECT
from tests.support.sites import HEADER, checkpoint, device, table, token
from tests.support.users_broker import UsersBroker
from tests.support.waiting import eventually
from watchclock_ingest.features.devices.subscriptions.connection import trouble_with
from watchclock_shared.features.devices.mqtt import parse_broker

SITE = [device(), checkpoint(), table("key", id="home-assistant", token=token("home-assistant"))]
WITH_DISCOVERY = HEADER + "home_assistant = true\n"


@pytest.fixture
def assert_sensors_arrive(listen):
    def check(home):
        def retained():
            """A new subscriber each time, since Home Assistant needs these after a restart of its own."""
            heard = listen(home.url(), "#")
            home.publish("end", "of what was retained")
            eventually(lambda: any(packet.topic == "end" for packet in list(heard)))
            return {packet.topic: packet.payload for packet in list(heard) if packet.retained}

        live = listen(home.url(), "#")

        def configs():
            return {p.topic: json.loads(p.payload) for p in list(live) if p.topic.endswith("/east/config")}

        eventually(lambda: len(configs()) == 2)
        needed = {each["topic"] for config in configs().values() for each in config["availability"]}
        eventually(lambda: needed <= {packet.topic for packet in list(live)})
        kept = retained()
        assert needed | set(configs()) <= set(kept)
        assert kept["watchclock/test/status/timer"] == b"online"
        assert json.loads(kept["watchclock/test/state/checkpoints/east"])["id"] == "east"

    return check


def test_the_bridge(install, broker, tmp_path, held, assert_sensors_arrive):
    install(*SITE, broker=broker, header=WITH_DISCOVERY).start("web", "timer", "ingest", wait=False)
    login = parse_broker(f"mqtt://home-assistant:{token('home-assistant')}@127.0.0.1:{broker.port}")
    eventually(lambda: trouble_with(login, []) is None)
    recipe = re.search(r"```text\n(connection .*?)```", (PROJECT / "docs/integrator.md").read_text(), re.S)[1]
    recipe = re.sub("address .*", f"address {login.address}", recipe).replace("my-site", "test")
    recipe = re.sub("remote_password .*", f"remote_password {login.password}", recipe)
    home = UsersBroker(tmp_path / "home", recipe)
    held.callback(home.kill)
    assert_sensors_arrive(home.start())


def test_running_on_the_users_broker(install, tmp_path, held, assert_sensors_arrive):
    acl = tmp_path / "acl"
    acl.write_text(
        "user guard\n" + "".join(f"topic {t}\n" for t in ("watchclock/#", "homeassistant/#", "end"))
    )
    home = UsersBroker(tmp_path / "home", f"acl_file {acl}\n")
    held.callback(home.start().kill)
    site = install(*SITE, header=WITH_DISCOVERY)
    site.environment["WATCHCLOCK_BROKER"] = home.url()
    site.start()
    assert_sensors_arrive(home)
