"""A lone worker's check call. The story starts at 10:00, and a check is due after 30 minutes."""

import pytest

from tests.support.home_assistant import configs, readings
from tests.support.pc import Pc
from tests.support.sites import HEADER, checkpoint, device, tagged, target, welfare
from tests.support.story import at, who
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.checkpoints.messages import AskCheckpoints, MuteFor
from watchclock_shared.features.phones.records import Scan, WebState
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND, spell_duration

ROOF = tagged(name="Roof door", threshold="9h")
UNTIL_ELEVEN = welfare(duty="10:00-11:00")


def ok(night, **fields):
    return night.scan("lone", how="phone", **fields)


def calls(night):
    return [alert for alert in night.alerts() if alert.rule == "welfare"]


def reasons(night):
    return [alert.reason for alert in calls(night)]


def test_a_missed_check_is_critical_and_says_where_to_look(story):
    night = story(welfare(name="Night guard"), ROOF).until("5m").scan()
    assert night.until("35m").alerts() == []
    (alert,) = night.until("36m").alerts()
    assert alert.severity == "critical"
    assert alert.title == "Welfare check missed: Night guard"
    assert alert.detail == (
        "Someone must go and look. No word for 31 min, last heard from Aisha at Roof door at 10:05."
    )
    assert reasons(ok(night)) == ["visited"]
    assert night.verdicts() == [("lone", "5m", "36m", "missed")]


def test_two_lone_workers_do_not_answer_for_each_other(story):
    parts = [welfare(covered_by=["roof"]), welfare("other", covered_by=["yard"]), ROOF, tagged("yard", "9h")]
    night = story(*parts).until("20m").scan()
    assert [alert.subject for alert in ok(night).until("40m").alerts()] == ["other"]


@pytest.mark.parametrize("trouble", ["silent device", "cable just cut", "web down", "power cut"])
def test_the_countdown_never_pauses_and_never_blames_him(story, trouble):
    night = story(device(heartbeat="30s"), welfare(device="box"))
    night.until("29m40s" if trouble == "cable just cut" else "10m")
    if trouble == "web down":
        night.send(WebState(down_for=0))
    elif trouble == "power cut":
        night.off_until("20m")
    else:
        night.beating.clear()
    point = night.until("29m50s").point("lone")
    assert (point.state, point.due_at, point.blind) == ("due_soon", at("30m"), None)
    (alert,) = calls(night.until("30m1s"))
    assert alert.title == "Welfare check not confirmed: lone"
    assert alert.detail.startswith("Someone must go and look.")
    assert night.point("lone").state == "overdue"
    assert night.until("35m").verdicts() == [("lone", "0s", None, "unverified")]


def test_it_is_called_missed_once_the_device_has_given_its_next_sign(story):
    night = story(device(heartbeat="30s"), welfare(device="box")).until("31m")
    assert [alert.title for alert in night.alerts()] == ["Welfare check missed: lone"]


@pytest.mark.parametrize("back", ["50m", "3h"], ids=["on duty", "after duty"])
def test_it_opens_when_the_computer_is_back(story, back):
    night = story(UNTIL_ELEVEN).until("10m").off_until(back).until("4h")
    (alert,) = calls(night)
    assert (alert.opened_at, alert.status, alert.unconfirmed) == (at(back) + 1000, "open", True)
    assert reasons(ok(night)) == ["visited"]


def test_a_week_switched_off_is_no_missed_check(story):
    assert calls(story(UNTIL_ELEVEN).until("10m").off_until("7d3h").until("7d4h")) == []


def test_after_duty_it_takes_a_supervisor_to_end_it(story):
    night = story(UNTIL_ELEVEN).until("40m")
    night.do(Acknowledge, [calls(night)[0].id], role="guard")
    night.restart_timer(at("90m"))
    (alert,) = calls(night.until("2h"))
    assert alert.escalates
    assert night.point("lone").state == "overdue"
    night.do(Acknowledge, [alert.id])
    assert reasons(night.until("3h")) == ["off_duty"]
    assert night.point("lone").state == "off_duty"


def test_a_supervisors_acknowledgement_leaves_it_standing_while_duty_lasts(story):
    night = story(UNTIL_ELEVEN).until("40m")
    night.do(Acknowledge, [calls(night)[0].id])
    assert reasons(night.until("59m")) == [None]
    assert reasons(night.until("61m")) == ["off_duty"]


def test_one_left_standing_does_not_hide_the_next_days(story):
    night = story(UNTIL_ELEVEN)
    assert reasons(night.until("1d29m")) == [None]
    assert reasons(night.until("1d2h")) == ["superseded", None]


@pytest.mark.parametrize(
    ("arrives", "age", "reason"),
    [("50m", "45m", None), ("50m", "25m", "withdrawn"), ("70m", "50m", None), ("70m", "25m", "visited")],
)
def test_a_late_scan_ends_it_only_if_he_is_no_longer_overdue(story, arrives, age, reason):
    night = story(UNTIL_ELEVEN, ROOF).until(arrives).scan(age=age)
    assert reasons(night.until("51m" if arrives == "50m" else "3h")) == [reason]


def test_a_mute_holds_it_back_until_it_ends(story):
    night = story(welfare()).until("20m")
    night.do(MuteFor, "lone", 20 * MINUTE, "With the supervisor")
    assert [alert.opened_at for alert in night.until("50m").alerts()] == [at("40m")]


@pytest.mark.parametrize("repeats", [SECOND, MINUTE])
def test_a_stuck_input_does_not_answer_for_him_even_across_a_restart(story, repeats):
    night = story(device(heartbeat="30s"), welfare(device="box", threshold="10m"))
    for moment in range(MINUTE, 11 * MINUTE, repeats):
        if moment == 5 * MINUTE:
            night.off_until("5m")
        night.until(spell_duration(moment)).event("input", source="lone")
    assert [alert.since for alert in calls(night.until("11m1s"))] == [at("1m")]


def test_lying_at_a_post_is_no_answer(story):
    post = checkpoint("room", rule="post", threshold="9h")
    night = story(device(heartbeat="30s"), post, welfare(covered_by=["room"], threshold="5m"))
    night.until("1m").event("person", source="room", paired=True)
    assert [alert.since for alert in calls(night.until("7m"))] == [at("1m")]
    # Nor is it one when the camera loses sight of him.
    night.until("8m").event("person", source="room", paired=True, active=False)
    assert [(alert.since, alert.status) for alert in calls(night.until("9m"))] == [(at("1m"), "open")]
    assert night.verdicts() == [("lone", "1m", None, "missed")]


def test_it_escalates_past_a_guard_and_the_end_of_duty(world):
    parts = [welfare(threshold="2m", duty="10:00-10:03"), target(), target("boss", after="2m")]
    site = world(*parts).run("150s")
    site.do(Acknowledge, [site.alerts()[0].id], role="guard")
    assert site.titles("boss") == []
    assert site.run("2m").titles("boss") == ["Welfare check missed: lone"]


@pytest.mark.parametrize(("taps", "reason"), [([], None), ([0], None), ([0, 1, 2], "withdrawn")])
def test_it_opens_while_ingest_is_down_and_only_his_word_takes_it_back(world, taps, reason):
    site = world(welfare(threshold="3m"), target(rules="welfare")).run("10s")
    site.crash("ingest")
    for number in range(3):
        if number in taps:
            site["web"].outbox.store(Scan(id=str(number), by=who("Aisha"), checkpoint="lone", how="phone"))
        site.run("80s")
    assert site.titles() == ["Welfare check not confirmed: lone"]
    site.power_on()
    assert reasons(site.run("20s")) == [reason]


def test_a_backlog_is_no_missed_check(world):
    site = world(welfare(threshold="3m")).run("10s")
    site.crash("timer")
    for number in range(3):
        site["web"].outbox.store(Scan(id=str(number), by=who("Aisha"), checkpoint="lone", how="phone"))
        site.run("80s")
    site.power_on()
    assert calls(site.run("20s")) == []


def test_one_that_only_a_wrong_clock_made_late_is_withdrawn(world):
    pc = Pc(world(welfare()).run("1m")).reboot(error=8 * HOUR).run("10s")
    assert reasons(pc.world) == [None]
    assert reasons(pc.set_error(0).run("5s").world) == ["withdrawn"]


def test_its_state_goes_on_while_ingest_is_down_in_home_assistant_too(world):
    site = world(welfare(threshold="3m"), header=HEADER + "home_assistant = true\n").run("10s")
    site.crash("ingest")
    assert [each.state for each in site.run("150s").everything(AskCheckpoints())] == ["due_soon"]
    assert readings(site.run("1m"))["lone"] == "ON"
    assert "ingest" not in str(configs(site))
