"""What was heard before an edit is judged by the site file as it was then."""

import pytest

from tests.support.sites import checkpoint, device, site, table, watcher
from watchclock_shared.features.checkpoints.messages import AskLapses
from watchclock_shared.features.devices.records import Heard, Unreadable

QUIET_BOX = device(silent_after="1d")
SMOKE = table("alarm", kind="smoke", severity="critical", title="Smoke")
with_and_without_a_restart = pytest.mark.parametrize("restart", [False, True])


def edit_then_catch_up(it, *parts, restart=False):
    it.run("1s").current.site = site(*parts)
    it.run("2s")
    if restart:
        it.crash("timer")
        it.start("timer")
    it.run("2s").set_broker(True)
    return it.run("5s")


@with_and_without_a_restart
@pytest.mark.parametrize("edited", [[], [table("alarm", kind="smoke", severity="off")]])
def test_an_alarm_that_is_taken_out_still_counts_for_what_came_before(world, edited, restart):
    it = world(QUIET_BOX, SMOKE)
    it.set_broker(False)
    it.run("5s").event("smoke", "kitchen")
    edit_then_catch_up(it, QUIET_BOX, *edited, restart=restart).event("smoke", "hall")
    assert [(a.title, a.severity) for a in it.run("2s").alerts()] == [("Smoke: kitchen", "critical")]


@with_and_without_a_restart
def test_an_alarm_that_is_added_counts_only_for_what_comes_after(world, restart):
    it = world(QUIET_BOX)
    it.set_broker(False)
    it.run("5s").event("smoke", "kitchen")
    edit_then_catch_up(it, QUIET_BOX, SMOKE, restart=restart).event("smoke", "hall")
    assert [alert.title for alert in it.run("2s").alerts()] == ["Smoke: hall"]


@pytest.mark.parametrize(("before", "after"), [([SMOKE], []), ([], [SMOKE])])
def test_when_the_timer_did_not_see_the_edit_an_alarm_in_either_file_counts(world, before, after):
    it = world(QUIET_BOX, *before)
    it.crash("timer")
    it.run("5s").event("smoke", "kitchen")
    it.run("5s").current.site = site(QUIET_BOX, *after)
    it.start("timer")
    assert [alert.title for alert in it.run("5s").alerts()] == ["Smoke: kitchen"]


@with_and_without_a_restart
def test_a_watcher_that_is_taken_out_still_reported_what_it_did(world, restart):
    it = world(watcher())
    it.report()
    it.run("1s").set_broker(False)
    it.run("5s").report("expired")
    alerts = edit_then_catch_up(it, restart=restart).alerts()
    assert [(alert.subject, alert.reason) for alert in alerts] == [("certs/expired", "removed")]


@with_and_without_a_restart
def test_a_shorter_silent_after_finds_no_silence_in_the_past(world, restart):
    it = world(device(heartbeat="1m"), watcher(silent_after="1h"))
    it.set_broker(False)
    it.run("100s").request(Heard("box"))
    it.report()
    edited = (device(heartbeat="10s"), watcher(silent_after="1m"))
    assert edit_then_catch_up(it, *edited, restart=restart).alerts() == []


@with_and_without_a_restart
def test_a_longer_silent_after_blames_nobody_for_an_earlier_cut_cable(world, restart):
    it = world(device(heartbeat="10s"), checkpoint(threshold="2m"))
    it.set_broker(False)
    it.run("3m").event("input", "east")
    edit_then_catch_up(it, device(heartbeat="10m"), checkpoint(threshold="2m"), restart=restart)
    assert [lapse.verdict for lapse in it.everything(AskLapses())] == ["unverified"]


def test_a_device_that_is_taken_out_was_still_unreadable(world):
    it = world(device(heartbeat="1m"), checkpoint(threshold="1m"))
    it.set_broker(False)
    it.run("10s").request(Unreadable("box", "no source"))
    it.run("80s").event("input", "east")
    assert [lapse.verdict for lapse in edit_then_catch_up(it).everything(AskLapses())] == ["unverified"]


def test_a_new_device_is_heard_even_if_ingest_read_the_edit_first(world):
    it = world(QUIET_BOX)
    it.set_broker(False)
    it.event("fall", device="new")
    alerts = edit_then_catch_up(it, QUIET_BOX, device("new", name="Camera 2")).alerts()
    assert [(alert.detail, alert.status) for alert in alerts] == [("Reported at 10:00 by Camera 2.", "open")]
