"""A fault in one rule, or in one record, costs nothing else."""

import sqlite3
from contextlib import closing
from unittest import mock

import pytest

from tests.support.breaking import broken, standing
from tests.support.sites import HEADER, checkpoint, device, job, watcher
from tests.support.story import at, offset
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.checkpoints.records import Ping
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.history.messages import AskEvents
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.features.watchers.alerts import WatcherSilent
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import HOUR
from watchclock_timer.engine.decisions import Open, Wait
from watchclock_timer.engine.ledger.events import EventStore
from watchclock_timer.features.alarms.monitor import Alarms
from watchclock_timer.features.checkpoints.monitor.checkpoints import Checkpoints
from watchclock_timer.features.devices.monitor.clocks import DeviceClocks
from watchclock_timer.features.devices.monitor.pictures import Pictures
from watchclock_timer.features.devices.monitor.signs import Devices
from watchclock_timer.features.devices.store import SourceStates
from watchclock_timer.features.watchers import rules as watcher_rules
from watchclock_timer.features.watchers.monitor import Watchers

BOX = device(heartbeat="30s")


def has_events(arrival):
    return bool(arrival.events)


def restart(it):
    it.restart_timer(it.time.now)
    it.timer.tick()
    return it


def test_a_failing_timed_rule_costs_no_record_stops_no_other_rule_and_is_told(world):
    it = world(device(silent_after="1d"), checkpoint(threshold="20s"), watcher(silent_after="5s"))
    it.set_broker(False)
    for number in range(11):
        it.run("2s").event("fall" if number == 5 else "motion", f"spot-{number}")
    with broken(Watchers, "judge"):
        it.run("1s").set_broker(True)
        it.run("30s")
        assert len(it.everything(AskEvents())) == 11
        assert standing(it) == [
            ("rule_failed", "watchers"),
            ("event", "box/spot-5/fall"),
            ("patrol", "east"),
        ]


def test_a_failing_rule_is_pushed_once_and_runs_again_when_it_can(story):
    it = story(watcher(silent_after="10m"))
    with broken(Watchers, "judge"):
        for minute in range(1, 30):
            it.until(f"{minute}m")
        (alert,) = restart(it).until("31m").alerts()
    assert alert.title == "Watchclock has a fault with watchers"
    assert "ZeroDivisionError" in alert.detail
    assert alert.severity == "critical"
    assert [(a.rule, a.reason) for a in it.until("33m").until("34m").alerts()] == [
        ("rule_failed", "corrected"),
        ("watcher_silent", None),
    ]


def test_one_failing_checkpoint_stops_no_other(story):
    it = story(BOX, checkpoint(), checkpoint("west"))
    with broken(Checkpoints, "judge", when=lambda name: name == "east"):
        assert standing(it.until("61m")) == [("rule_failed", "checkpoints"), ("patrol", "west")]


def test_nights_that_passed_while_a_checkpoint_could_not_be_judged_are_not_hidden(story):
    it = story(BOX, checkpoint(duty="11:00-13:00"))
    with broken(Checkpoints, "judge"):
        it.until("30h")
    assert restart(it).until("31h").verdicts() == [
        ("east", "1h", "3h", "missed"),
        ("east", "1d1h", "1d3h", "missed"),
    ]


def test_a_cable_that_is_cut_while_silence_cannot_be_judged_blames_nobody(story):
    it = story(BOX, checkpoint()).until("5m")
    it.beating.clear()
    with broken(Devices, "judge"):
        it.until("100m").visit()
    assert it.verdicts() == [("east", "0s", "1h40m", "unverified")]
    it.beating.add("box")
    assert restart(it).until("4h").verdicts()[1:] == [("east", "1h40m", None, "missed")]


def test_a_rule_that_fails_half_way_leaves_nothing_half_done(story):
    it = story(BOX)
    with broken(Alarms, "hear", has_events, after_its_work=True):
        it.until("1m").event("fall")
        assert standing(it) == [("rule_failed", "alarms")]
        assert [entry.data.rule for entry in it.feed()] == ["rule_failed"]
    assert standing(restart(it)) == [("event", "box/gate/fall")]
    assert it.alerts()[-1].count == 1


def test_a_rule_that_fails_on_a_record_keeps_it_from_no_other_rule(story):
    it = story(BOX, checkpoint())
    with broken(Checkpoints, "hear", has_events):
        it.send(Heard("box", [Event("east", "input"), Event("stairs", "fall")]))
        assert standing(it) == [("rule_failed", "checkpoints"), ("event", "box/stairs/fall")]


@pytest.mark.parametrize(
    ("owner", "method", "when"),
    [(Checkpoints, "hear", has_events), (EventStore, "add", lambda *_: True)],
    ids=["by a rule", "at all"],
)
def test_a_visit_that_cannot_be_applied_blames_nobody_and_counts_after_a_restart(story, owner, method, when):
    it = story(BOX, checkpoint()).until("50m")
    with broken(owner, method, when):
        it.visit().until("100m")
        assert it.verdicts() == [("east", "0s", None, "unverified")]
        assert it.alerts()[-1].title == "Patrol not confirmed: east"
        # A start at which it still fails keeps it, and does not tell of it again.
        assert len(restart(it).alerts()) == 2
    assert restart(it).verdicts() == []
    assert offset(it.point().last_seen_at) == "50m"
    assert [(a.rule, a.reason) for a in it.alerts()] == [
        ("rule_failed", "corrected"),
        ("patrol", "withdrawn"),
    ]
    assert len(restart(it).events()) == 1


def test_a_visit_that_cannot_be_applied_hides_no_lapse_that_follows_it(story):
    it = story(BOX, checkpoint()).until("50m")
    with broken(Checkpoints, "hear", has_events):
        assert it.visit().until("3h").verdicts() == [("east", "0s", None, "missed")]
    assert it.alerts()[-1].title == "Patrol not done: east"


def test_a_late_visit_that_cannot_be_applied_puts_its_own_time_in_doubt(story):
    it = story(BOX, checkpoint()).until("100m").visit().until("110m")
    with broken(Checkpoints, "hear", has_events):
        assert it.visit(happened="50m").verdicts() == [("east", "0s", "1h40m", "unverified")]


def test_a_lost_picture_that_cannot_be_applied_blames_nobody(story):
    it = story(BOX, checkpoint()).until("5m")
    with broken(Devices, "hear", has_events):
        assert it.event("video_loss", "east").until("2h").verdicts() == [("east", "0s", None, "unverified")]
    assert restart(it).until("4h").point().blind == "video_loss"


def test_an_old_record_that_is_applied_at_last_does_not_undo_newer_ones(story):
    it = story(job(), watcher()).report()
    with broken(Checkpoints, "hear"), broken(Watchers, "hear"):
        it.until("1m").send(Ping("backup", "failure", 1)).report("old").until("2m")
    it.send(Ping("backup", "success")).report("new").until("3m")
    assert standing(restart(it)) == [("signal", "certs/new")]


@pytest.mark.parametrize(
    "body",
    [
        '{"type": "from a later release"}',
        f'{{"type": "heard", "device": "box", "events": [{{"source": "a", "kind": "b", "time": {2**70}}}]}}',
    ],
    ids=["malformed", "too large for the ledger"],
)
def test_a_record_that_can_never_be_applied_is_kept_as_long_as_events_are(story, tmp_path, body):
    it = story(device(heartbeat="1h"), checkpoint(), header=HEADER + 'keep_events = "1d"\n').until("50m")
    it.hear_raw(body)
    it.event("fall").until("100m")
    assert it.verdicts() == [("east", "0s", None, "unverified")]
    assert standing(restart(it))[:2] == [("rule_failed", "records"), ("event", "box/gate/fall")]
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as ledger:
        assert ledger.execute("SELECT body FROM set_aside").fetchall() == [(body,)]
    for hour in range(20, 30):
        it.until(f"{hour}h")
    assert it.alerts()[0].reason == "corrected"


def test_a_rule_that_cannot_take_the_site_file_stops_neither_the_others_nor_the_screen(story):
    with broken(Checkpoints, "configure"):
        it = story(BOX, checkpoint()).until("1m").event("fall")
        assert standing(it) == [("rule_failed", "checkpoints"), ("event", "box/gate/fall")]
        assert it.ask(AskBoard()).waiting_count == 2
        assert it.patrol_report().items == []
    assert it.until("3m").until("4m").point().state == "ok"


def test_a_fault_in_pruning_is_told_and_stops_no_judging(story):
    it = story(BOX, checkpoint())
    with mock.patch.object(SourceStates, "prune", side_effect=ZeroDivisionError):
        it.until("10m").until("11m")
        assert standing(it.until("61m")) == [("rule_failed", "retention"), ("patrol", "east")]


def test_a_command_that_fails_is_refused_and_changes_nothing(story):
    it = story(BOX, checkpoint())
    commands = it.timer._features.commands
    real = commands[MuteFor]
    with (
        mock.patch.dict(commands, {MuteFor: lambda *arguments: (real(*arguments), 1 / 0)}),
        pytest.raises(Refusal, match="has a fault") as refused,
    ):
        it.do(MuteFor, "east", HOUR, "Works")
    assert refused.value.status == 500
    assert it.point().mute is None
    assert it.until("61m").alerts()[0].opened_at == at("60m30s")


def test_a_guard_cannot_stop_the_escalation_of_a_fault(story):
    it = story(watcher())
    with broken(Watchers, "judge"):
        it.until("1m").do(Acknowledge, [it.alerts()[0].id], role="guard")
        assert it.alerts()[0].escalates


@pytest.mark.parametrize(
    "mistake",
    [
        lambda *arguments: Open(WatcherSilent(watcher_name=None, last_report_at=None), since=arguments[-1]),
        lambda *arguments: Wait("off by one", until=arguments[-1]),
    ],
    ids=["a fact of the wrong type", "a wait until now"],
)
def test_a_mistake_that_raises_nothing_by_itself_is_contained_too(story, mistake):
    it = story(BOX, checkpoint(), watcher())
    with mock.patch.object(watcher_rules, "silence", mistake):
        assert standing(restart(it.until("1m")).until("61m")) == [
            ("rule_failed", "watchers"),
            ("patrol", "east"),
        ]


def test_a_cable_that_is_cut_while_devices_cannot_be_configured_blames_nobody(story):
    it = story(BOX, checkpoint()).until("5m")
    it.beating.clear()
    with broken(Devices, "configure"):
        assert restart(it).until("100m").visit().verdicts() == [("east", "0s", "1h40m", "unverified")]


def test_an_edit_that_cannot_be_taken_up_blames_nobody(story):
    it = story(BOX, checkpoint()).until("5m")
    with broken(Checkpoints, "configure"):
        it.edit(BOX, checkpoint(source="input:1")).until("50m").visit().until("100m")
        assert it.verdicts() == [("east", "0s", None, "unverified")]


def test_a_night_that_passed_while_checkpoints_could_not_be_configured_is_listed(story):
    it = story(BOX, checkpoint(duty="11:00-13:00")).until("5m")
    with broken(Checkpoints, "configure"):
        restart(it).until("5h")
    assert it.until("6h").verdicts() == [("east", "1h", "3h", "unverified")]


def test_a_slow_device_clock_that_cannot_be_noticed_blames_nobody(story):
    it = story(BOX, checkpoint()).until("5m").visit()
    with broken(DeviceClocks, "hear"):
        for minute in range(10, 120, 10):
            it.until(f"{minute}m").event("input", "east", time=at(f"{minute}m") - 2 * HOUR)
        assert [verdict for *_, verdict in it.verdicts()] == ["unverified"]


@pytest.mark.parametrize("failed", ["the loss", "the return"])
def test_a_stale_word_on_a_picture_leaves_no_working_camera_blind(story, failed):
    it = story(BOX, checkpoint())

    def is_the_one(arrival):
        return bool(arrival.events if failed == "the loss" else getattr(arrival.record, "restored", None))

    with broken(Pictures, "hear", is_the_one), broken(Alarms, "hear", is_the_one):
        it.until("5m").event("video_loss", "east").until("10m").send(Heard("box", restored=["east"])).until(
            "15m"
        )
    assert standing(restart(it).until("2h")) == [("patrol", "east")]


def test_doubt_ends_with_its_own_fault_even_if_another_stands(story):
    it = story(BOX, checkpoint()).until("1m")
    it.hear_raw("{}")
    with broken(Devices, "judge"):
        it.until("4m")
    assert it.until("6m").until("7m").until("5h").verdicts() == [("east", "0s", None, "missed")]


def test_a_late_visit_puts_its_time_in_doubt_even_if_we_cannot_say_whose_it_was(story):
    it = story(BOX, checkpoint()).until("100m").visit().until("110m")
    with broken(Checkpoints, "_events_at_checkpoints", has_events):
        assert it.visit(happened="50m").verdicts() == [("east", "0s", "1h40m", "unverified")]


def test_a_stale_report_ends_no_later_silence(story):
    it = story(watcher(silent_after="1h"))
    with broken(Watchers, "hear"):
        it.until("1m").report().until("3h")
    assert [alert.reason for alert in restart(it).until("4h").alerts() if alert.rule == "watcher_silent"] == [
        None
    ]
