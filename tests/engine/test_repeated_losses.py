"""A recorder that repeats a video loss for as long as it lasts, and then just stops."""

from tests.support.sites import checkpoint, device, table
from watchclock_shared.features.alerts.messages import Acknowledge

BOX = device(heartbeat="30s")


def lost(it, *times):
    for when in times:
        it.until(when).event("video_loss", "east")
    return it


def test_the_next_loss_is_a_new_alert_even_from_a_recorder_that_says_nothing_else(story):
    it = lost(story(device()), "60s", "70s", "80s")
    it.do(Acknowledge, [it.alerts()[0].id])
    first, second = lost(it, "10m").alerts()
    assert first.reason == "restored"
    assert second.status == "open"


def test_once_the_repeats_have_stopped_the_point_is_watched_again(story):
    it = lost(story(BOX, checkpoint(threshold="10m")), "60s", "70s", "80s").until("20m")
    assert it.told()[0] == ("event", "box/east/video_loss", "1m", "3m30s", "restored")
    assert it.verdicts() == [("east", "0s", None, "missed")]


def test_the_pause_is_the_alarms_merge(story):
    it = lost(story(BOX, table("alarm", kind="video_loss", merge="10m")), "1m", "6m").until("20m")
    assert it.told() == [("event", "box/east/video_loss", "1m", "16m30s", "restored")]


def test_a_loss_that_is_not_being_repeated_stands(story):
    it = lost(story(BOX, checkpoint()), "1m", "30m").until("3h")
    assert it.told() == [("event", "box/east/video_loss", "1m", None, None)]


def test_repeats_that_we_could_not_hear_have_not_stopped(story):
    it = lost(story(BOX), "60s", "70s").off_until("10m")
    it = lost(it.until("10m30s"), "10m35s")
    it.beating.clear()
    it.until("20m").beating.add("box")
    losses = [alert for alert in lost(it, "20m35s").alerts() if alert.rule == "event"]
    assert [alert.status for alert in losses] == ["open"]
