import json
import re
import subprocess
import sys

import pytest
import requests

from tests.support.mosquitto import PROJECT
from tests.support.sites import checkpoint, device, route, table, token, watched_site
from tests.support.waiting import eventually, free_port
from watchclock_shared.bus.mqtt import MqttBus

BOX = device(silent_after="1d")
ROUTE = route(checkpoints=["east"])


def url(broker, name, password=None):
    return f"mqtt://{name}:{password or token(name)}@127.0.0.1:{broker.port}"


@pytest.fixture
def client(held):
    def connect(address):
        bus = MqttBus(address)
        bus.start()
        held.callback(bus.stop)
        return bus

    return connect


def test_the_broker_lets_keys_read_their_topics_and_do_nothing_else(install, broker, listen, client):
    site = install(BOX, checkpoint(), ROUTE, broker=broker).start()
    for address in (f"mqtt://127.0.0.1:{broker.port}", url(broker, "admin", "wrong"), url(broker, "box")):
        bus = client(address)
        assert "refused our login" in eventually(lambda bus=bus: bus.trouble)
    heard = {role: listen(url(broker, role), "#") for role in ("subscriber", "viewer", "admin")}
    everything = listen(broker.url(), "#")
    for topic in (
        "alerts/open",
        "state/checkpoints/east",
        "status/timer",
        "internal/timer/ingest/Batch/1/0/1",
    ):
        bus = client(url(broker, "admin"))
        eventually(lambda bus=bus, topic=topic: bus.publish(f"watchclock/test/{topic}", b"forged"))
        assert "refused a message" in eventually(lambda bus=bus: bus.trouble)
    site.event(source="gate", kind="fall", password="hunter2")

    def sorts(role):
        return {"/".join(p.topic.split("/")[2 : 4 if "/state/" in p.topic else 3]) for p in list(heard[role])}

    eventually(lambda: "state/alerts" in sorts("subscriber") & sorts("admin"))
    assert sorts("subscriber") == {"alerts", "state/alerts", "status"}
    states = {"state/alerts", "state/checkpoints", "state/routes", "state/devices"}
    assert sorts("admin") == {"alerts", "status", *states}

    def route_states():
        return [p.payload for p in list(heard["viewer"]) if p.topic == "watchclock/test/state/routes/night"]

    assert json.loads(eventually(route_states)[-1])["checkpoints"] == ["east"]
    site.write(BOX, checkpoint())
    eventually(lambda: route_states()[-1] == b"")
    site.api("/setup")
    eventually(lambda: any(b"wrong_tokens" in packet.payload for packet in everything))
    assert not [
        p
        for p in list(everything)
        if any(secret in p.payload for secret in (b"-token-", b"hunter2", b"forged"))
    ]


def test_a_key_that_is_added_or_removed_takes_effect_on_the_broker(install, broker, client):
    site = install(broker=broker).start("web", wait=False)
    site.write(table("key", id="new", role="subscriber", token=token("new")))
    bus = client(url(broker, "new"))
    eventually(lambda: bus.connected)
    site.write()
    eventually(lambda: not bus.connected and "refused our login" in bus.trouble)


def test_the_example_subscriber_misses_nothing(install, broker, tmp_path, held):
    site = install(BOX, broker=broker).start()
    output = tmp_path / "output"

    def subscriber():
        arguments = [
            PROJECT / "examples/subscriber.py",
            url(broker, "subscriber"),
            site.web,
            "test",
            tmp_path / "place.json",
        ]
        process = subprocess.Popen([sys.executable, *arguments], stdout=held.enter_context(output.open("a")))
        held.callback(process.kill)
        return process

    def place_is(sequence):
        return f'{sequence:020d}"' in (tmp_path / "place.json").read_text()

    running = subscriber()
    site.event(source="one", kind="fall")
    eventually(lambda: place_is(1))
    running.kill()
    site.event(source="two", kind="fall")
    subscriber()
    eventually(lambda: place_is(2))
    broker.kill()
    site.event(source="three", kind="fall")
    broker.start()
    eventually(lambda: place_is(3))
    wanted = [
        f"{n} watchclock.alert.open Person has fallen: {place}"
        for n, place in enumerate(["one", "two", "three"], 1)
    ]
    assert output.read_text().splitlines() == wanted


def test_the_prometheus_rules_pass_their_cases():
    subprocess.run(["promtool", "test", "rules", PROJECT / "deploy/prometheus/rules_test.yml"], check=True)


def test_prometheus_scrapes_a_running_site_and_fires_when_the_box_stops(install, tmp_path, held):
    failing_target = table("notify", id="a", url="json://127.0.0.1:9")
    box = device(heartbeat="1s", silent_after="3s")
    site = install(box, checkpoint(), ROUTE, failing_target, watched_site("oak")).start()
    port = free_port()
    (tmp_path / "token").write_text(token("viewer"))
    shipped = PROJECT / "deploy/prometheus"
    config = (
        (shipped / "prometheus.yml")
        .read_text()
        .replace("15s", "1s")
        .replace("web:8080", f"127.0.0.1:{site.web_port}")
    )
    config = config.replace("/logins/prometheus.token", str(tmp_path / "token")).replace(
        "- rules.yml", f"- {shipped}/rules.yml"
    )
    (tmp_path / "prometheus.yml").write_text(config)
    options = [
        f"--config.file={tmp_path}/prometheus.yml",
        f"--storage.tsdb.path={tmp_path}/tsdb",
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    held.callback(subprocess.Popen(["prometheus", *options], stderr=subprocess.DEVNULL).kill)

    def query(expression):
        reply = requests.get(f"http://127.0.0.1:{port}/api/v1/query", {"query": expression})
        reply.raise_for_status()
        return reply.json()["data"]["result"]

    eventually(lambda: site.event(kind="heartbeat").ok and query("watchclock_device_silent == 0"), 60)
    (firing,) = eventually(lambda: query('ALERTS{alertstate="firing"}'))
    assert firing["metric"]["alertname"] == "WatchclockBoxSilent"
    assert firing["metric"]["device"] == "box"
    for panel in json.loads((shipped / "grafana-dashboard.json").read_text())["panels"]:
        query(panel["targets"][0]["expr"])
    named = set(re.findall(r"watchclock_\w+", "".join(path.read_text() for path in shipped.iterdir())))
    assert [name for name in named if not query(name)] == []
