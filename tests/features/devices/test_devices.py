from tests.support.sites import checkpoint, device
from tests.support.story import at, offset
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.checkpoints.messages import ExcuseLapse
from watchclock_shared.features.devices.messages import AskDevices
from watchclock_shared.features.devices.records import Heard, Probed, Unreadable

BOX = device(heartbeat="30s")


def test_a_probe_counts_only_once_the_device_has_spoken(story):
    it = story(device(probe="192.0.2.1:80")).until("50s").send(Probed(["box"]))
    assert it.until("2m").told() == [("device_silent", "box", "1m", None, None)]
    it.send(Heard("box")).until("2m50s").send(Probed(["box"])).until("3m40s")
    assert it.told() == [("device_silent", "box", "1m", "2m", "heard")]


def test_an_unsupervised_device_is_expected_only_on_duty(story):
    it = story(device(), checkpoint(duty="22:00-23:30")).until("2d")
    assert [offset(a.opened_at) for a in it.alerts() if a.rule == "device_silent"] == ["1d12h30m"]


def test_time_switched_off_does_not_make_a_device_silent(story):
    it = story(BOX).until("10m").off_until("5h").until("6h")
    assert it.told() == [("system_off", "test", "5h", None, None)]
    assert "From 10:10 to 15:00" in it.alerts()[0].detail
    it.do(Acknowledge, [it.alerts()[0].id], role="guard")
    assert it.alerts()[0].reason == "handled"


def test_two_minutes_off_is_blind_but_not_worth_an_alert(story):
    it = story(BOX, checkpoint()).until("10m").off_until("12m").until("13m")
    assert it.told() == []
    assert offset(it.point().due_at) == "1h2m"


def test_lost_video_blinds_only_its_own_source(story):
    it = story(BOX, checkpoint(source="channel:1"), checkpoint("west", source="channel:2"))
    it.until("10m").event("video_loss", "channel:1").until("90m").event("video_loss", "channel:1")
    assert it.point().state == "cannot_tell"
    assert it.point().blind == "video_loss"
    assert it.point("west").state == "overdue"
    it.until("100m").send(Heard("box", restored=["channel:1"])).until("151m")
    assert [row for row in it.told() if row[1] != "west"] == [
        ("event", "box/channel:1/video_loss", "10m", "1h40m", "restored"),
        ("patrol", "east", "2h30m30s", None, None),
    ]


def test_another_event_shows_that_the_picture_is_back(story):
    it = story(BOX).event("video_loss").until("5m").event("motion", active=False).until("6m").event("motion")
    assert it.told() == [("event", "box/gate/video_loss", "0s", "6m", "restored")]


def test_unreadable_requests_open_one_alert_and_leave_the_time_in_doubt(story):
    it = story(BOX, device("other", heartbeat="30s"), checkpoint(), checkpoint("west", "other"))
    it.until("30m").send(Unreadable("box", "no source")).until("40m").send(Unreadable("box", "again")).until(
        "70m"
    ).visit()
    assert [row for row in it.told() if row[1] == "box"] == [
        ("device_unreadable", "box", "30m", "1h10m", "heard")
    ]
    assert it.verdicts() == [("east", "0s", "1h10m", "unverified"), ("west", "0s", None, "missed")]


def test_a_slow_clock_is_noticed_and_its_visits_are_dated_by_arrival(story):
    it = story(BOX, checkpoint(threshold="90m"))
    for minute in (70, 100, 130):
        it.until(f"{minute}m").visit(happened=f"{minute - 60}m")
    assert offset(it.point().last_seen_at) == "2h10m"
    assert it.verdicts() == []
    assert [event.time for event in it.events()] == [at("10m"), at("40m"), at("70m")]
    assert it.ask(AskDevices()).items[0].clock_offset_seconds == -3600
    it.until("140m").visit(happened="139m")
    assert it.told() == [("device_clock", "box", "2h10m", "2h20m", "corrected")]
    assert offset(it.point().last_seen_at) == "2h19m"


def test_redating_withdraws_the_alert_that_the_wrong_clock_caused(story):
    it = story(BOX, checkpoint())
    for minute in (55, 100, 110):
        it.until(f"{minute}m").visit(happened=f"{minute - 50}m")
    assert [(a.rule, a.reason) for a in it.alerts()] == [("patrol", "withdrawn"), ("device_clock", None)]


def test_a_flushed_buffer_is_not_a_wrong_clock(story):
    it = story(BOX, checkpoint())
    for second in range(0, 100, 10):
        it.until(f"50m{second}s").visit(happened=f"{second // 2}m")
    assert it.told() == []
    assert offset(it.point().last_seen_at) == "45m"


def test_events_are_one_only_if_everything_matches(story):
    it, time = story(BOX).until("1h"), at("1h")
    for fields in [
        {},
        {},
        {"time": time + 1},
        {"active": False},
        {"source": "other"},
        {"id": "b"},
        {"id": None},
        {"id": None},
    ]:
        it.event("motion", **{"id": "a", "time": time} | fields)
    it.restart_timer(it.time.now)
    assert len(it.until("5h").event("motion", id="a", time=time).events()) == 7


def test_with_no_time_a_repeat_is_the_same_event_for_a_minute(story):
    it = (
        story(BOX)
        .event("motion", id="a")
        .until("60s")
        .event("motion", id="a")
        .until("61s")
        .event("motion", id="a")
    )
    assert [offset(event.received_at) for event in it.events()] == ["0s", "1m1s"]


def test_removing_a_device_ends_its_alerts(story):
    it = story(device(silent_after="1m")).event("fall").until("5m").edit().until("5m1s")
    assert [alert.reason for alert in it.alerts()] == ["removed", "removed"]


def test_redating_brings_back_what_a_wrong_clock_had_taken_away(story):
    it = story(BOX, checkpoint()).until("90m").visit()
    it.do(ExcuseLapse, it.lapses()[0].id, "Flood")
    assert it.until("105m").visit(happened="45m").alerts()[0].reason == "withdrawn"
    it.until("135m").visit(happened="75m").until("165m").visit(happened="105m")
    assert it.alerts()[0].reason == "visited"
    assert it.verdicts() == [("east", "0s", "1h30m", "excused")]
