"""Four processes and a real Mosquitto with the shipped configuration."""

import json
import time

import jsonschema
import requests

from tests.support.sites import HEADER, checkpoint, device, route, target, token, watched_site, watcher
from tests.support.waiting import eventually
from watchclock_shared.vocabulary import SERVICES

BOX = device(silent_after="1d")


def key_url(broker, role):
    return f"mqtt://{role}:{token(role)}@127.0.0.1:{broker.port}"


def judged_past_now(site):
    now = time.time()
    eventually(lambda: site.metrics()["judged_until_timestamp_seconds"] > now)


def test_a_silence_becomes_one_alert_everywhere_and_a_visit_clears_it(install, broker, receiver, listen):
    parts = [BOX, target(url=receiver.url("ntfy", "topic")), watched_site("oak")]
    site = install(*parts, broker=broker, header=HEADER + 'url = "{web}"\n').start()
    heard = listen(key_url(broker, "viewer"), "watchclock/test/#")
    eventually(lambda: heard)
    site.write(*parts, checkpoint(name="East Corner", threshold="4s"), route(checkpoints=["east"]))

    (alert,) = eventually(lambda: site.items("alerts", status="notified"))
    assert receiver.titles() == ["Maple Court: Patrol not done: East Corner"]
    assert site.metrics()['alerts_standing{rule="patrol",severity="warning",status="notified"}'] == 1
    eventually(lambda: any(p.topic.endswith(f"state/alerts/{alert['id']}") for p in heard))

    button = receiver.accepted[0].headers["X-Actions"].split(", ")[2]
    assert requests.post(button).ok
    assert site.event(source="east").ok
    eventually(lambda: any(p.topic.endswith(f"state/alerts/{alert['id']}") and not p.payload for p in heard))
    events = [json.loads(packet.payload) for packet in heard if "/test/alerts/" in packet.topic][:4]
    assert [event["type"].rpartition(".")[2] for event in events] == ["open", "update", "ack", "resolve"]
    assert events[-1]["data"]["reason"] == "visited"
    assert events == site.items("feed")[:4]

    document = site.api("asyncapi.json").json()
    described = set()
    for packet in (packet for packet in list(heard) if packet.payload):
        name, channel = next(
            (name, channel)
            for name, channel in document["channels"].items()
            if packet.topic.startswith(channel["address"].format(site="test", id="", service=""))
        )
        payload = packet.payload.decode() if name == "status" else json.loads(packet.payload)
        jsonschema.validate(
            payload, channel["messages"]["message"]["payload"] | {"components": document["components"]}
        )
        described.add(name)
    assert described == set(document["channels"])


def test_with_the_broker_stopped_nothing_is_lost_and_nobody_is_blamed(install, broker):
    site = install(device(heartbeat="1s", silent_after="1h"), broker=broker).start()
    site.write(device(heartbeat="1s", silent_after="1h"), checkpoint(threshold="6s"))
    eventually(lambda: site.items("checkpoints"))
    broker.kill()
    for number in range(40):
        assert site.event(source="east", kind="access", id=number).status_code == 200
        time.sleep(0.2)
    assert requests.get(f"{site.ingest}/healthz").status_code == 200
    assert requests.get(f"{site.web}/healthz").status_code == 503
    broker.start()
    now = time.time()
    eventually(
        lambda: (
            site.event(source="east", kind="access").ok
            and site.metrics()["judged_until_timestamp_seconds"] > now
        )
    )
    assert [event["id"] for event in site.items("events")[::-1] if event["id"]] == [str(n) for n in range(40)]
    assert site.items("alerts") == site.items("lapses") == []


def test_kill_9_of_each_part_loses_nothing_and_repeats_no_push(install, broker, receiver, listen):
    site = install(BOX, checkpoint(threshold="1s"), target(url=receiver.url()), broker=broker).start()
    (alert,) = eventually(lambda: site.items("alerts", status="notified"))
    for name in (*SERVICES, "broker"):
        if name == "broker":
            broker.kill()
            broker.start()
        else:
            site.kill(name)
            site.start(name, wait=False)
        judged_past_now(site)
        site.wait_until_well()
        assert [(each["id"], each["status"]) for each in site.items("alerts")] == [(alert["id"], "notified")]
    retained = listen(broker.url(), "watchclock/test/state/alerts/+")
    assert json.loads(eventually(lambda: retained)[0].payload)["id"] == alert["id"]
    site.event(source="gate", kind="fall")
    eventually(lambda: "fallen" in receiver.titles()[-1])
    assert len(receiver.accepted) == 2


def test_when_the_timer_is_gone_nothing_claims_health_or_success(install, broker, listen):
    site = install(BOX, checkpoint(), broker=broker).start()
    status = listen(broker.url(), "watchclock/test/status/timer")
    eventually(lambda: status)
    site.kill("timer")
    eventually(lambda: status[-1].payload == b"offline")
    metrics = site.metrics()
    assert metrics['service_up{service="timer"}'] == 0
    assert not [name for name in metrics if name.startswith(("checkpoint_", "device_", "alerts_"))]
    assert site.api("checkpoints/east/mute", "POST", json={"for": "1h", "reason": "x"}).status_code == 503
    assert requests.get(f"{site.web}/healthz").status_code == 503


def test_a_box_with_180_checkpoints_stops_and_returns(install, receiver):
    box = device(heartbeat="1s", silent_after="4s")
    site = install(target(url=receiver.url())).start()
    site.write(
        box, target(url=receiver.url()), *(checkpoint(f"p{number}", threshold="7s") for number in range(180))
    )
    eventually(lambda: site.event(kind="heartbeat").ok)
    eventually(lambda: len(site.items("lapses")) == 180)
    assert site.metrics()['device_silent{device="box"}'] == 1
    assert {point["state"] for point in site.items("checkpoints")} == {"cannot_tell"}
    site.event(kind="heartbeat")
    site.event(body=json.dumps([{"source": f"p{number}"} for number in range(180)]))
    eventually(lambda: all(lapse["to"] for lapse in site.items("lapses")))
    assert {lapse["verdict"] for lapse in site.items("lapses")} == {"unverified"}
    assert [(alert["rule"], alert["reason"]) for alert in site.items("alerts")] == [
        ("device_silent", "heard")
    ]
    assert receiver.titles() == ["Maple Court: Device silent: box"]


def test_a_failing_receiver_and_a_killed_notifier_still_mean_one_push(install, broker, receiver):
    receiver.status = lambda request: None if request.path == "/hangs" else 500
    targets = [target("hangs", receiver.url(path="hangs")), target(url=receiver.url("ntfy", token("topic")))]
    site = install(watcher(), *targets, broker=broker).start()
    site.report(*map(str, range(180)))
    site.report(*map(str, range(360)))
    eventually(lambda: sum(each.path != "/hangs" for each in receiver.attempts) >= 2)
    site.kill("notifier")
    receiver.status = lambda request: None if request.path == "/hangs" else 200
    site.start("notifier")
    eventually(lambda: len(site.items("alerts", status="notified")) == 180)
    assert receiver.titles() == ["Maple Court: 180 new alerts"]
    history = site.items(f"alerts/{site.items('alerts')[0]['id']}/history")
    assert [(line["author"], line["what"]) for line in history] == [("phone", "failed"), ("phone", "told")]


def test_the_deadman_is_pinged(install, receiver):
    install(header=HEADER + f'deadman = "{receiver.url("http", token("deadman"))}"\n').start()
    assert eventually(lambda: receiver.accepted)[0].path == f"/{token('deadman')}"


def test_a_bad_edit_shows_and_the_last_good_file_outlasts_a_restart(install):
    site = install(BOX, checkpoint()).start()
    site.write(BOX, checkpoint(threshold="soon"))
    eventually(lambda: "is not a duration" in site.api("/").text)
    site.stop()
    assert "is not a duration" in site.start().api("/history").text
    assert site.event(source="east").ok
    site.write(BOX, checkpoint("west"))
    eventually(lambda: [each["id"] for each in site.items("checkpoints")] == ["west"])
    assert "is not a duration" not in site.api("/").text
