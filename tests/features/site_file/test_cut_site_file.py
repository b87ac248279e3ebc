"""Something that leaves the site file and returns within a day takes up where it was."""

import pytest

from tests.support.sites import checkpoint, device, job, watcher
from tests.support.story import offset
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.checkpoints.records import Ping
from watchclock_shared.features.watchers.records import Condition

BOX = device(heartbeat="30s")


def cut(it, keeping, until, whole):
    it.edit(*keeping).until(until)
    return it.edit(*whole)


def test_a_gap_goes_on_and_the_time_away_is_blind(story):
    whole = [BOX, checkpoint()]
    it = cut(story(*whole).until("40m"), [BOX], "41m", whole).until("100m").visit()
    assert it.verdicts() == [("east", "0s", "1h40m", "unverified")]
    assert [(offset(s.start), offset(s.end), s.cause) for s in it.lapses()[0].blind] == [
        ("40m", "41m", "removed")
    ]
    assert it.told() == [("patrol", "east", "1h1m30s", "1h40m", "visited")]


@pytest.mark.parametrize("keeping", [[BOX], []], ids=["the checkpoint", "its device too"])
@pytest.mark.parametrize("back_at", ["70m2s", "20h"])
def test_a_standing_alert_is_the_same_alert(story, keeping, back_at):
    whole = [BOX, checkpoint()]
    it = story(*whole).until("70m")
    it.do(Acknowledge, [it.alerts()[0].id], "Going")
    if not keeping:
        it.beating.clear()
    cut(it, keeping, back_at, whole).beating.add("box")
    (alert,) = it.until("21h").alerts()
    assert alert.status == "acked"
    assert alert.note == "Going"
    assert it.verdicts() == [("east", "0s", None, "missed")]
    assert [entry.type for entry in it.feed()].count("watchclock.alert.open") == 1
    assert it.visit().alerts()[0].reason == "visited"


def test_a_watcher_is_not_seeded_again(story):
    it = cut(story(watcher()).report().report("a").until("1m"), [], "1m2s", [watcher()])
    it.until("2m").report("a", Condition("b", severity="critical"))
    assert [(a.subject, a.status) for a in it.alerts()] == [("certs/a", "open"), ("certs/b", "open")]


def test_time_away_does_not_count_against_a_watcher(story):
    whole = [watcher(silent_after="2h")]
    it = cut(story(*whole).report().until("1h"), [], "6h", whole).until("8h")
    assert it.told() == [("watcher_silent", "certs", "7h", None, None)]


def test_a_devices_alerts_and_a_jobs_failure_are_not_forgotten(story):
    whole = [device(silent_after="1m"), job()]
    it = story(*whole).event("fall").send(Ping("backup", "failure")).until("5m")
    before = it.told()
    assert len(before) == 3
    assert cut(it, [], "5m2s", whole).until("6m").told() == before


def test_after_a_day_it_starts_afresh(story):
    whole = [device(silent_after="9d"), checkpoint(), watcher()]
    it = cut(story(*whole).report().report("a").until("70m"), [], "26h", whole)
    it.until("26h1m").report("a")
    assert [(a.reason, a.seeded) for a in it.alerts()] == [
        ("removed", False),
        ("removed", False),
        (None, True),
    ]
    assert it.point().state == "ok"


def test_a_press_while_the_checkpoint_is_cut_out_counts(story):
    it = story(BOX, checkpoint()).until("50m").edit(BOX).until("50m1s").event("input", "east")
    it.until("50m2s").edit(BOX, checkpoint()).until("100m").visit()
    assert it.verdicts() == []
    assert it.alerts() == []


def test_a_report_accepted_just_as_its_watcher_is_cut_out_counts(story):
    it = story(watcher()).report().until("1m").edit().report("a").until("1m2s").edit(watcher()).until("2m")
    assert [(alert.subject, alert.status) for alert in it.alerts()] == [("certs/a", "open")]
