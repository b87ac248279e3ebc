"""Nobody is blamed for a device's trouble, and nothing is hidden or told twice because of one."""

import pytest

from tests.support.sites import checkpoint, device, table, watcher
from tests.support.story import at, offset
from watchclock_shared.features.alerts.messages import Acknowledge, Receipt, RecordReceipts
from watchclock_shared.features.devices.messages import AskDevices
from watchclock_shared.features.devices.records import Heard, Probed, Unreadable
from watchclock_shared.features.watchers.records import Condition
from watchclock_shared.time.durations import DAY
from watchclock_shared.vocabulary import kind_named

BOX = device(heartbeat="30s")
YEAR_2000 = 946_684_800_000
COVERED = [
    BOX,
    device("yard", heartbeat="30s"),
    checkpoint("room", rule="post", threshold="10m", covered_by=["gate"]),
    checkpoint("gate", "yard", threshold="9h"),
]


def probe_until(it, first, last):
    for second in range(first * 60 + 10, last * 60 + 1, 10):
        it.until(f"{second}s").send(Probed(["box"]))
    return it


def test_a_camera_that_reboots_into_the_year_2000_costs_no_visit(story):
    it = story(BOX, checkpoint())
    for minute in (50, 100):
        it.until(f"{minute}m").event("input", "east", time=YEAR_2000 + minute * 60_000)
    assert it.until("150m").verdicts() == []
    assert it.told() == [("device_clock", "box", "50m", None, None)]


def test_a_visit_that_is_months_late_still_counts_at_its_own_time(story):
    it = story(BOX, checkpoint()).until("1m").event("input", "east", time=at("0s") - 300 * DAY)
    assert it.point().last_seen_at == at("0s") - 300 * DAY


def test_a_probe_proves_nothing_until_the_device_has_sent_its_new_token(story):
    def box(token):
        return table("device", id="box", token=token, probe="192.0.2.1:80")

    it = story(box("the-first-token"), checkpoint(threshold="10m")).visit()
    probe_until(it, 0, 5).edit(box("the-second-token"), checkpoint(threshold="10m"))
    assert probe_until(it, 5, 30).verdicts() == [("east", "0s", None, "unverified")]
    (alert,) = it.alerts()
    assert alert.rule == "device_silent"
    assert "its token was changed" in alert.detail
    assert probe_until(it.visit(), 30, 35).alerts()[0].reason == "heard"
    assert not it.ask(AskDevices()).items[0].silent


def test_an_alert_does_not_blame_while_the_devices_requests_are_refused(story):
    it = story(BOX, checkpoint()).until("30m").send(Unreadable("box", "its token is wrong")).until("61m")
    assert it.alerts()[-1].title == "Patrol not confirmed: east"


def test_a_post_is_not_blamed_for_the_cable_of_a_checkpoint_that_covers_it(story):
    it = story(*COVERED).until("2m")
    it.beating.remove("yard")
    assert it.until("30m").verdicts() == [("room", "0s", None, "unverified")]
    (post,) = [alert for alert in it.alerts() if alert.rule == "post"]
    assert post.title == "Presence not confirmed: room"
    assert "a checkpoint that covers it" in post.detail
    assert offset(post.opened_at) == "10m30s"
    it.beating.add("yard")
    assert it.until("42m").verdicts() == [("room", "0s", None, "missed")]
    assert it.alerts()[-1].title == "Guard absent from post: room"


def test_a_post_whose_covers_all_work_is_still_missed(story):
    assert story(*COVERED).until("11m").verdicts() == [("room", "0s", None, "missed")]


def test_a_covering_camera_with_no_picture_leaves_the_post_in_doubt(story):
    post = checkpoint("room", rule="post", threshold="10m", covered_by=["east"])
    it = (
        story(BOX, post, checkpoint(), checkpoint("west"))
        .event("video_loss", "west")
        .until("11m")
        .visit("room")
    )
    it.event("video_loss", "east").until("30m")
    assert it.verdicts() == [("room", "0s", "11m", "missed"), ("room", "11m", None, "unverified")]


@pytest.mark.parametrize("arrives", ["55m", "65m"], ids=["before it opens", "while it stands"])
def test_the_alert_tells_of_a_check_in_that_was_dated_before_the_gap(story, arrives):
    it = story(BOX, checkpoint()).until("1m").visit().until(arrives)
    it.event("input", "east", time=at(arrives) - 70 * 60_000).until("66m")
    (alert,) = it.alerts()
    assert "a check-in arrived at 1" in alert.detail
    assert "dated 70 min earlier, so the device's clock may be slow" in alert.detail


def test_a_quiet_box_with_no_heartbeat_may_mean_that_the_guards_have_stopped(story):
    (_, silent) = story(device(), checkpoint()).visit().until("3h").alerts()
    assert silent.detail == (
        "Nothing heard since 10:00, so either it or the guards have stopped; "
        "check on the guards, and its power and cable."
    )


@pytest.mark.parametrize("kind", ["panic", "SOS", "duress"])
def test_a_panic_is_critical(story, kind):
    (alert,) = story(BOX).event(kind_named(kind)).alerts()
    assert alert.title == "Panic alarm: gate"
    assert alert.severity == "critical"


@pytest.mark.parametrize("seeded", [False, True])
def test_a_condition_that_turns_critical_is_news_again(story, seeded):
    it = story(watcher())
    if not seeded:
        it.report()
    alert = it.report("disk").alerts()[0].id
    it.ask(RecordReceipts([Receipt("1", alert, "phone", "told", at("0s"))]))
    it.do(Acknowledge, [alert])
    it.until("5m").report(Condition("disk", severity="critical")).until("6m")
    it.ask(RecordReceipts([Receipt("2", alert, "mail", "told", at("4m"))]))
    (risen,) = it.alerts()
    assert risen.status == "open"
    assert risen.told == []
    assert risen.acked_at is None
    assert risen.escalates
    assert not risen.seeded
    assert risen.raised_at == risen.escalate_from == at("5m")
    it.do(Acknowledge, [alert])
    assert it.report("disk").alerts()[0].status == "acked"


def test_a_repeat_that_is_graver_than_its_alert_raises_it(story):
    it = story(BOX, table("alarm", kind="intrusion", duty="10:01-11:00", severity="critical")).event(
        "intrusion"
    )
    (alert,) = it.until("90s").event("intrusion").alerts()
    assert alert.severity == "critical"
    assert alert.raised_at == at("90s")


def lose_picture(it):
    it.event("video_loss", "east")


def regain_picture(it):
    it.send(Heard("box", restored=["east"]))


FAULTS = pytest.mark.parametrize(
    ("fail", "mend", "reason"),
    [
        (lose_picture, regain_picture, "restored"),
        (lambda it: it.send(Unreadable("box", "garbled")), lambda it: it.event("motion"), "heard"),
        (lambda it: it.beating.clear(), lambda it: (it.beating.add("box"), it.send(Heard("box"))), "heard"),
    ],
    ids=["video_loss", "device_unreadable", "device_silent"],
)


@FAULTS
def test_a_fault_that_keeps_coming_back_is_three_alerts_and_the_last_says_so(story, fail, mend, reason):
    it = story(BOX, checkpoint(threshold="9h"))
    for minute in range(0, 60, 3):
        fail(it.until(f"{minute}m"))
        mend(it.until(f"{minute + 2}m"))
        it.restart_timer(it.time.now)
    first, second, third = it.until("68m").alerts()
    assert [first.flapping, second.flapping, third.flapping] == [False, False, True]
    assert third.title.endswith("(keeps coming back)")
    assert third.status == "open"
    assert third.count == 18
    assert it.point().blind is None
    assert it.until("70m").told()[-1][3:] == ("1h9m", reason)
    fail(it)
    assert not it.until("72m").alerts()[-1].flapping


@FAULTS
def test_a_fault_that_kept_coming_back_is_told_afresh_if_it_stays(story, fail, mend, reason):
    it = story(BOX, checkpoint(threshold="9h"))
    for minute in range(0, 12, 3):
        fail(it.until(f"{minute}m"))
        mend(it.until(f"{minute + 2}m"))
    fail(it.until("12m"))
    assert it.until("21m").alerts()[-1].flapping
    *_, flapping, lasting = it.until("24m").alerts()
    assert (flapping.reason, lasting.status, lasting.flapping) == ("superseded", "open", False)
    mend(it)
    assert it.until("26m").alerts()[-1].reason == reason
