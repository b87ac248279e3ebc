import pytest

from tests.support.sites import HEADER, checkpoint, device, job
from tests.support.story import at, offset
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.messages import ExcuseLapse, MuteFor, TakeBreak, Unmute
from watchclock_shared.features.checkpoints.records import Ping
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.time.durations import HOUR, MINUTE

BOX = device(heartbeat="30s")
POST = checkpoint("room", rule="post", threshold="10m", break_="15m", covered_by=["east"])


def test_one_alert_for_each_lapse(story):
    it = story(BOX, checkpoint())
    assert it.until("59m").told() == []
    for when in ("61m", "90m", "200m"):
        assert it.until(when).told() == [("patrol", "east", "1h30s", None, None)]
    assert it.until("210m").visit().told() == [("patrol", "east", "1h30s", "3h30m", "visited")]
    first, second = it.until("275m").alerts()
    assert first.id != second.id
    assert offset(second.opened_at) == "4h30m30s"
    assert second.status == "open"


def test_an_older_check_in_changes_nothing(story):
    it = story(BOX, checkpoint()).until("20m").visit().until("21m")
    before = it.point()
    assert it.visit(happened="5m").point() == before
    assert offset(before.last_seen_at) == "20m"


def test_states_in_order(story):
    it = story(BOX, checkpoint(duty="10:30-13:00"))
    states = [it.until(when).point().state for when in ("29m", "31m", "77m", "79m", "90m10s", "91m", "181m")]
    assert states == ["off_duty", "ok", "ok", "due_soon", "cannot_tell", "overdue", "off_duty"]


@pytest.mark.parametrize(
    ("kind", "source", "active", "visits"),
    [
        ("input", " EAST ", True, 1),
        ("access", "east corner", True, 1),
        ("input", "east", False, 0),
        ("person", "east", True, 0),
        ("video_loss", "east", True, 0),
        ("StaffAway", "east", True, 0),
        ("input", "west", True, 0),
    ],
)
def test_what_counts_as_a_visit(story, kind, source, active, visits):
    it = story(BOX, checkpoint(name="East Corner")).until("1m").event(kind, source, active=active)
    assert it.patrol_report().items[0].visits == visits


def test_the_alert_explains_itself(story):
    it = story(BOX, checkpoint(name="East Corner")).until("5m").visit().until("66m")
    (alert,) = it.alerts()
    assert alert.title == "Patrol not done: East Corner"
    assert alert.detail == "No check-in for 61 min, last seen at 10:05."


def test_blind_time_blames_nobody_until_a_whole_threshold_has_been_watched(story):
    it = story(BOX, checkpoint()).until("30m").off_until("31m").until("63m")
    (alert,) = it.alerts()
    assert alert.title == "Patrol not confirmed: east"
    assert "we were blind for 1 min of that (Watchclock was off)" in alert.detail
    (later,) = it.until("93m").alerts()
    assert later.id == alert.id
    assert later.title == "Patrol not done: east"


def test_a_lapse_holds_its_evidence(story):
    it = story(BOX, checkpoint()).until("12m").visit(happened="10m").until("20m")
    it.do(MuteFor, "east", 5 * MINUTE, "Fire drill")
    (lapse,) = it.until("40m").off_until("41m").until("80m").visit().lapses()
    assert lapse.visit_before.device_time == at("10m")
    assert lapse.visit_before.received_at == at("12m")
    assert lapse.visit_after.at == at("80m")
    assert lapse.threshold_seconds == 3600
    assert lapse.verdict == "excused"
    assert [(offset(s.start), offset(s.end), s.cause) for s in lapse.blind] == [("40m", "41m", "off")]
    assert [(mute.author, mute.reason) for mute in lapse.mutes] == [("a supervisor", "Fire drill")]


def test_a_new_threshold_applies_to_the_running_gap_only(story):
    it = story(BOX, checkpoint()).until("50m").visit().until("90m").edit(BOX, checkpoint(threshold="30m"))
    assert it.until("91m").verdicts() == [("east", "50m", None, "missed")]
    # The gap from 0 to 50 ended under the old terms, and so do both of its parts.
    assert it.visit(happened="5m").verdicts() == [("east", "50m", None, "missed")]
    it.edit(BOX, checkpoint(threshold="2h")).until("92m")
    assert it.verdicts() == []
    assert it.alerts()[0].reason == "withdrawn"


def test_a_removed_checkpoint_keeps_its_history_and_starts_afresh_if_it_returns_days_later(story):
    it = story(BOX, checkpoint()).until("70m").edit(BOX).until("200m")
    assert it.told() == [("patrol", "east", "1h30s", "1h10m", "removed")]
    assert it.verdicts() == [("east", "0s", "1h10m", "missed")]
    assert [row.missed for row in it.patrol_report().items] == [1]
    assert it.until("2d").edit(BOX, checkpoint()).until("2d59m").point().state == "due_soon"


def test_a_restart_with_a_changed_file_touches_no_visit_alert_or_mute(story):
    it = story(BOX, checkpoint()).until("1m").visit().until("70m")
    it.do(MuteFor, "east", HOUR, "Works")
    before = it.alerts()[0].id, it.point().last_seen_at, it.point().mute
    it.edit(BOX, checkpoint(name="Renamed"), checkpoint("west")).restart_timer(at("70m"))
    assert (it.until("71m").alerts()[0].id, it.point().last_seen_at, it.point().mute) == before


def test_spring_forward_shortens_the_night(story):
    it = story(
        device(silent_after="300d"),
        checkpoint(duty="sat 22:00-06:00"),
        header=HEADER.replace("Asia/Singapore", "Europe/London"),
    )
    hours = [(lapse.end - lapse.start) / HOUR for lapse in it.until("29d").lapses()]
    assert hours == [8, 8, 7, 8]


def test_a_lapse_ended_by_duty_waits_for_the_sign_that_settles_it(story):
    it = story(device(heartbeat="10m"), checkpoint(duty="10:00-11:05")).until("58m")
    it.beating.clear()
    assert it.until("66m").verdicts() == [("east", "0s", "1h5m", "unverified")]
    assert it.send(Heard("box")).until("67m").verdicts() == [("east", "0s", "1h5m", "missed")]


def test_an_excuse_keeps_the_first_verdict_and_survives_a_late_visit(story):
    it = story(BOX, checkpoint()).until("70m")
    with pytest.raises(Refusal, match="still running"):
        it.do(ExcuseLapse, it.lapses()[0].id, "Too early")
    it.until("150m").visit().do(ExcuseLapse, it.lapses()[0].id, "Flood")
    parts = it.visit(happened="75m").lapses()
    assert [(x.verdict, x.first_verdict, x.excuse.reason) for x in parts] == [
        ("excused", "missed", "Flood")
    ] * 2


def test_a_mute_that_is_ended_early_lets_the_alert_open_and_say_so(story):
    it = story(BOX, checkpoint())
    it.do(MuteFor, "east", 5 * HOUR, "Works")
    assert it.until("100m").point().state == "muted"
    with pytest.raises(Refusal, match="Only a supervisor"):
        it.do(Unmute, "east", role="guard")
    it.do(Unmute, "east")
    assert "its mute ended at 11:40" in it.until("101m").alerts()[0].detail


def test_no_second_break_until_seen_at_the_post(story):
    it = story(BOX, checkpoint(), POST).until("1m")
    it.do(TakeBreak, "room", role="guard")
    it.until("1m5s").visit("room").until("17m").visit("east")  # seen only on the way out
    with pytest.raises(Refusal, match="since the last break"):
        it.do(TakeBreak, "room", role="guard")
    assert it.until("18m").visit("room").point("room").break_allowed
    with pytest.raises(Refusal, match="allows no breaks"):
        it.do(TakeBreak, "east", role="guard")


def test_a_repeated_command_is_applied_once(story):
    it = story(BOX, checkpoint())
    order = MuteFor("east", HOUR, "Works", id="same", author="someone", role="admin")
    it.ask(order)
    it.until("10m").ask(order)
    assert [(offset(mute.start), offset(mute.end)) for mute in it.patrol_report().mutes] == [("0s", "1h")]


def test_jobs(story):
    it = story(job(threshold="1h")).until("10m").send(Ping("backup", "start"))
    assert it.point("backup").last_seen_at is None
    it.until("20m").send(Ping("backup", "failure", 3)).send(Ping("backup", "failure"))
    assert [(a.title, a.detail) for a in it.alerts()] == [
        ("Job failed: backup", "It exited with status 3 at 10:20; it has not succeeded yet.")
    ]
    it.until("30m").send(Ping("backup", "success")).until("2h")
    assert it.told() == [("job", "backup", "20m", "30m", "visited"), ("job", "backup", "1h30m", None, None)]
    assert it.verdicts() == [("backup", "30m", None, "missed")]
