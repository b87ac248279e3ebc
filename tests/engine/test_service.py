"""The timer between ingest and the bus."""

import json
import shutil

import pytest
from jinja2 import Template

from tests.support.sites import HEADER, checkpoint, device, job, site, target
from watchclock_shared.features.checkpoints.messages import AskCheckpoints, AskLapses, MuteFor
from watchclock_shared.features.checkpoints.records import Ping
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.history.messages import AskEvents
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.messages.records import Event
from watchclock_shared.storage.database import copy_database, remove_database
from watchclock_shared.storage.disk import Disk
from watchclock_shared.storage.presence import stop_expecting
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND

QUIET_BOX = device(silent_after="1d")


def retained(it, prefix="watchclock/test/state/"):
    return {
        t.removeprefix(prefix): json.loads(p) for t, p in it.broker.retained.items() if t.startswith(prefix)
    }


def outages(it):
    return [
        (o.cause, round((o.end - o.start) / SECOND)) for o in it.ask(AskReport(0, it.time.now + DAY)).outages
    ]


def test_a_backlog_is_never_taken_for_silence(world):
    it = world(device(heartbeat="10s"), checkpoint(threshold="1m"))
    it.set_broker(False)
    for _ in range(10):
        it.run("10s").event("input", "east")
    it.set_broker(True)
    assert it.run("3s").alerts() == []
    assert len(it.everything(AskEvents())) == 10
    assert outages(it) == []


def test_no_pulse_for_two_minutes_is_an_alert_and_nothing_looks_healthy_meanwhile(world):
    it = world(QUIET_BOX, checkpoint())
    it.crash("ingest")
    assert it.run("110s").alerts() == []
    assert it.ask(AskCheckpoints()).items[0].state == "cannot_tell"
    assert [(a.rule, a.severity) for a in it.run("25s").alerts()] == [("ingest_down", "critical")]
    it.start("ingest")
    assert [(a.rule, a.reason) for a in it.run("3s").alerts()] == [
        ("ingest_down", "heard"),
        ("system_off", None),
    ]


def test_sleep_is_blind(world):
    it = world(QUIET_BOX, checkpoint(threshold="10m"))
    it.time.sleep(HOUR)
    assert [alert.rule for alert in it.run("5s").alerts()] == ["system_off"]
    assert outages(it) == [("asleep", 3601)]


def test_a_clock_set_back_loses_and_repeats_nothing(world):
    it = world(QUIET_BOX, checkpoint(threshold="1m"))
    it.event("input", "east")
    it.run("30s").time.now -= HOUR
    assert it.run("25s").alerts() == []
    assert [alert.rule for alert in it.run("15s").alerts()] == ["patrol"]
    it.power_cut()
    it.power_on()
    it.run("1s")
    it.request(Heard("box", [Event("east", "input", time=it.time.now)], time=it.time.now))
    assert [alert.reason for alert in it.run("2s").alerts()] == ["visited"]


def test_records_that_a_restored_ledger_lacks_are_blind_time(world, tmp_path):
    it = world(QUIET_BOX, checkpoint(threshold="1m"))
    copy_database(tmp_path / "ledger.db", tmp_path / "old.db")
    for _ in range(3):
        it.run("30s").event("input", "east")
    it.run("1s").crash("timer")
    remove_database(tmp_path / "ledger.db")
    shutil.copy(tmp_path / "old.db", tmp_path / "ledger.db")
    it.start("timer")
    assert it.run("3s").alerts() == []
    assert [cause for cause, _ in outages(it)] == ["records_lost"]


def test_a_new_spool_is_not_taken_for_duplicates(world, tmp_path):
    it = world(QUIET_BOX)
    for _ in range(2):
        it.event("motion")
        it.run("1s").crash("ingest")
        remove_database(tmp_path / "spool.db")
        stop_expecting(tmp_path / "spool.db")
        it.start("ingest")
        it.run("2s")
    assert len(it.everything(AskEvents())) == 2


def test_malformed_messages_wedge_nothing(world, caplog):
    it = world(QUIET_BOX)
    stranger = it.broker.client()
    stranger.start()
    for rest in [
        "timer/ingest/Batch/1/0/1",
        "timer/web/AskAlerts/1/0/1",
        "timer/x",
        "web/timer/Beat/1/0/1",
        "notifier/timer/What/1/0/1",
    ]:
        for payload in [b"", b"\xff", b"{}", b'{"limit": "x"}', b"[" * 5000]:
            stranger.publish(f"watchclock/test/internal/{rest}", payload)
    it.run("1s").event("fall")
    assert len(it.run("1s").alerts()) == 1
    assert "Skipped a malformed Batch" in caplog.text
    assert "Traceback" not in caplog.text


def test_retained_state_follows_things_and_is_cleared_when_they_end(world):
    it = world(QUIET_BOX, checkpoint(threshold="10s"))
    assert [retained(it.run(wait))["checkpoints/east"]["state"] for wait in ("1s", "7s", "3s")] == [
        "ok",
        "due_soon",
        "overdue",
    ]
    (alert,) = it.alerts()
    assert retained(it)[f"alerts/{alert.id}"]["as_of"].endswith("Z")
    it.current.site = site(QUIET_BOX)
    assert list(retained(it.run("3s"))) == ["devices/box"]


def test_state_returns_after_a_broker_restart_and_stale_state_is_cleared(world):
    it = world(QUIET_BOX, checkpoint())
    it.set_broker(False)
    it.broker.retained["watchclock/test/state/alerts/9-old"] = b"{}"
    it.set_broker(True)
    assert sorted(retained(it.run("2s"))) == ["checkpoints/east", "devices/box"]


def test_alerts_that_opened_with_no_broker_are_published_on_its_return(world):
    it, heard = world(QUIET_BOX), []
    listener = it.broker.client()
    listener.subscribe(
        "watchclock/test/alerts/#", lambda packet: heard.append((packet.topic, json.loads(packet.payload)))
    )
    listener.start()
    it.set_broker(False)
    it.disk = Disk(free=1, size=10**12)
    it.run("20s").set_broker(True)
    it.disk = Disk(free=10**11, size=10**12)
    it.run("20s")
    assert [
        (topic.rpartition("/")[2], event["data"]["rule"], event["specversion"]) for topic, event in heard
    ] == [
        ("open", "disk_low", "1.0"),
        ("resolve", "disk_low", "1.0"),
    ]


def test_home_assistant_discovery_is_opt_in_and_is_taken_back(world):
    it = world(QUIET_BOX, checkpoint(name="East Corner"), header=HEADER + "home_assistant = true\n")
    configs = retained(it.run("1s"), "homeassistant/")
    assert {topic: (config["name"], config["device_class"]) for topic, config in configs.items()} == {
        "binary_sensor/watchclock-test/east/config": ("East Corner", "problem"),
        "sensor/watchclock-test/east/config": ("East Corner last seen", "timestamp"),
    }

    def rendered(template):
        return Template(template).render(value_json=retained(it)["checkpoints/east"])

    problem = configs["binary_sensor/watchclock-test/east/config"]
    assert rendered(problem["value_template"]) == "OFF"
    assert rendered(problem["availability"][-1]["value_template"]) == "online"
    it.event("video_loss", "east")
    it.run("2s")
    assert rendered(problem["availability"][-1]["value_template"]) == "offline"
    it.crash("timer")
    it.current.site = site(QUIET_BOX, checkpoint())
    it.start("timer")
    assert retained(it.run("2s"), "homeassistant/") == {}


def test_an_idle_minute_commits_only_ingests_notes(world):
    it, commits = world(QUIET_BOX, checkpoint()).run("2m"), []
    sizes = {}

    def note(process, database):
        changes = database._driver().total_changes
        if sizes.setdefault(process.name, changes) != changes or process.name == "ingest":
            commits.append(process.name)
        sizes[process.name] = changes

    it.after_commit = note
    it.run(MINUTE)
    assert commits == ["ingest"] * 4


def test_probes_share_one_record_and_a_closed_port_is_silence(world):
    it = world(device("a", probe="192.0.2.1:80"), device("b", probe="192.0.2.2:80"))
    it.open_ports = {("192.0.2.1", 80), ("192.0.2.2", 80)}
    for name in "ab":
        it.request(Heard(name))
    assert it.run("3m").alerts() == []
    it.open_ports.remove(("192.0.2.2", 80))
    assert [(alert.rule, alert.subject) for alert in it.run("70s").alerts()] == [("device_silent", "b")]


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    "edited",
    [
        [device(heartbeat="20s"), checkpoint(threshold="1m", source="input:1")],
        [device(heartbeat="20s")],
        [device("renamed", heartbeat="20s"), checkpoint(device="renamed", threshold="1m")],
    ],
)
def test_a_backlog_is_judged_by_the_site_file_of_its_own_time(world, edited, restart):
    it = world(device(heartbeat="20s"), checkpoint(threshold="1m"))
    it.set_broker(False)
    for _ in range(9):
        it.run("20s").event("input", "east")
    it.event("fall")
    it.run("1s").current.site = site(*edited)
    if restart:
        it.crash("timer"), it.start("timer")
    it.run("2s").set_broker(True)
    assert [alert.title for alert in it.run("3s").alerts()] == ["Person has fallen: gate"]
    assert it.everything(AskLapses()) == []
    assert it.event("input", "east") and it.run("1s").ask(AskReport(0, it.time.now + DAY)).total.visits == 9


def test_a_mute_hides_nothing_from_before_it_and_a_renewed_one_leaves_no_hole(world):
    it = world(QUIET_BOX, checkpoint(threshold="20s"), checkpoint("west", threshold="20s"))
    it.do(MuteFor, "west", HOUR, "Works")
    it.run("5s").broker.carry = lambda client, packet: (
        "/ingest/Batch" in packet.topic or client.receive(packet)
    )
    for name in ("east", "west"):
        it.run("30s").do(MuteFor, name, HOUR, "Works")
    del it.broker.carry
    assert [alert.subject for alert in it.run("3s").alerts()] == ["east"]


def test_duty_follows_a_clock_that_was_set_back(world):
    it = world(
        device(silent_after="9d"),
        checkpoint(threshold="2m", duty="10:05-10:10"),
        checkpoint("eve", threshold="2m", duty="18:00-23:00"),
    )
    it.time.now += 8 * HOUR
    it.run("40s").time.now -= 8 * HOUR
    states = [
        {point.id: point.state for point in it.run(wait).ask(AskCheckpoints()).items}
        for wait in ("4m", "1m", "3m", "2m")
    ]
    assert [state["east"] for state in states] == ["off_duty", "ok", "overdue", "off_duty"]
    assert {state["eve"] for state in states} == {"off_duty"}


@pytest.mark.parametrize("set_back", [8 * SECOND, HOUR])
def test_an_outage_is_blind_even_when_a_set_back_clock_hides_its_length(world, set_back):
    it = world(QUIET_BOX, checkpoint()).run("12s")
    it.crash("ingest")
    it.run("5s").time.now -= set_back
    it.start("ingest")
    assert [cause for cause, _ in outages(it.run("10s"))] == ["off"]


@pytest.mark.parametrize("phase", [0, 250, 500, 900])
def test_a_deadline_is_pushed_without_waiting_for_the_next_second(world, phase):
    it = world(job(threshold="20s"), target()).run(3000 + phase)
    it.request(Ping("backup", "success"))
    (alert,) = it.run("25s").alerts()
    assert 0 <= it.delivered[0].at - (alert.since + 20_000) <= 110


def test_an_alarm_waits_for_no_pulse_when_the_timer_starts_just_after_ingest(world):
    it = world(QUIET_BOX).run("5s")
    it.crash("timer")
    it.crash("ingest")
    it.start("ingest")
    it.run(50).event("fall")
    it.run(300).start("timer")
    assert [alert.rule for alert in it.run(150).alerts()] == ["event"]
