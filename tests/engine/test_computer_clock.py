"""This computer's clock is wrong, and is put right. All four services, on a virtual clock."""

from contextlib import suppress

import pytest

from tests.support.actions import people_did
from tests.support.pc import QUIET_BOX, YEAR, Pc, near
from tests.support.sites import HEADER, START, checkpoint, device, table, target
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.checkpoints.messages import AskCheckpoints, ExcuseLapse, MuteFor
from watchclock_shared.features.engine.messages import SettleClock
from watchclock_shared.features.history.messages import AskEvents
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND
from watchclock_timer.engine.clock import rules as computer_clock

BOX = device(heartbeat="10s")
TO_2000 = -26 * YEAR
WRONG_BOOTS = pytest.mark.parametrize(
    "error", [8 * HOUR, YEAR, -HOUR, -8 * HOUR, TO_2000], ids=["8h", "a year", "-1h", "-8h", "2000"]
)


@pytest.fixture
def pc(world):
    return lambda *parts, **options: Pc(world(*parts, **options).run("1s"))


@pytest.fixture
def a_day_is_an_hour(monkeypatch):
    """History older than a day is not moved unasked. A whole day takes long to live through."""
    monkeypatch.setattr(computer_clock, "RECENT", HOUR)


@WRONG_BOOTS
def test_after_a_wrong_boot_is_corrected_all_times_are_right(pc, error):
    it = pc(QUIET_BOX, checkpoint(), target()).run("20m").reboot(off="3h", error=error)
    meanwhile = it.run("20s").true_time
    it.visit().world.event("fall", "during")
    it.run("1s").world.do(Acknowledge, [it.alerts("event")[0].id])
    it.run("40s").set_error(0).run("30s").assert_all_clocks_right()

    assert it.outages() == [near(3 * HOUR, 17 * SECOND)]
    assert [alert.title for alert in it.alerts("system_off") if not alert.reason] == [
        "Nothing was watched for 3 h"
    ]
    assert it.point().last_seen_at == near(meanwhile)
    assert [event.received_at for event in it.world.everything(AskEvents())] == [near(meanwhile)] * 2
    assert people_did(it.world["timer"])[0].at == near(meanwhile + SECOND)
    (fall,) = it.alerts("event")
    assert fall.opened_at == near(meanwhile)
    assert fall.detail == "Reported at 13:20 by box."
    assert it.standing() == ["system_off"]

    it.world.event("fall", "after")
    assert it.run("1s").world.delivered[-1].push.body == "Reported at 13:21 by box."


@WRONG_BOOTS
def test_a_countdown_runs_at_real_speed_through_the_correction(pc, error):
    it = pc(BOX, checkpoint(threshold="60s")).reboot(off="3h", error=error).visit()
    it.run("30s", beating=True).set_error(0).run("35s", beating=True).visit().run("1s")
    lapse = it.lapses()[-1]
    assert lapse.end - lapse.start == near(65 * SECOND, 100)
    assert lapse.verdict == "missed"


@pytest.mark.parametrize("step", [-3 * SECOND, -MINUTE, -HOUR])
def test_a_step_back_slows_no_countdown(pc, step):
    it = pc(BOX, checkpoint(threshold="60s")).visit().run("30s", beating=True)
    it.world.time.now += step
    assert it.run("25s", beating=True).standing() == []
    assert it.run("15s", beating=True).standing() == ["patrol"]
    it.assert_all_clocks_right()
    assert it.outages() == []


def test_a_small_step_back_after_days_of_running_needs_nobody_and_keeps_excuses(pc, a_day_is_an_hour):
    it = pc(QUIET_BOX, checkpoint(threshold="65m")).run("70m")
    it.visit(time=it.true_time).run("1s").world.do(ExcuseLapse, it.lapses()[0].id, "Flood")
    it.world.time.now -= MINUTE
    it.run("5s").assert_all_clocks_right()
    assert it.standing() == []
    assert it.verdicts() == ["excused"]


def test_a_restart_that_only_looked_long_is_withdrawn(pc):
    it = pc(QUIET_BOX, checkpoint()).run("1m").reboot(error=8 * HOUR)
    assert it.standing() == ["system_off"]
    it.run("30s").set_error(0).run("5s")
    assert [alert.reason for alert in it.world.alerts()] == ["withdrawn"]
    assert it.lapses() == []


def test_a_boot_in_2000_is_told_once_and_blames_nobody_who_is_off_duty(pc):
    it = pc(BOX, checkpoint(threshold="1m", duty="09:00-11:00"), target()).visit().run("5s")
    it.reboot(off="5h", error=TO_2000).run("3m", beating=True)
    assert it.standing() == ["clock_wrong", "patrol"]
    assert it.alerts("patrol")[0].title == "Patrol not confirmed: east"
    assert it.verdicts() == ["unverified"]
    assert it.world["web"].beat.clock_wrong
    assert it.reboot(off="10s", error=TO_2000 - HOUR).run("30s", beating=True).standing() == [
        "clock_wrong",
        "patrol",
    ]

    it.set_error(0).run("5s", beating=True)
    assert it.point().state == "off_duty"
    assert "missed" not in it.verdicts()
    assert [alert.reason for alert in it.alerts("clock_wrong")] == ["corrected"]
    assert it.world.titles().count("This computer's clock is wrong") == 1
    assert not it.world["web"].beat.clock_wrong


def test_duty_that_a_fast_clock_invented_is_taken_back(pc):
    it = (
        pc(BOX, checkpoint(threshold="1m", duty="18:00-23:00")).reboot(error=9 * HOUR).run("2m", beating=True)
    )
    assert it.verdicts() == ["missed"]
    it.set_error(0).run("5s", beating=True)
    assert it.verdicts() == []
    assert [alert.reason for alert in it.alerts("patrol")] == ["withdrawn"]


def test_duty_that_a_fast_clock_hid_blames_nobody_until_it_is_shown(pc):
    it = pc(BOX, checkpoint(threshold="1m", duty="09:00-11:00")).visit().run("1s")
    it.reboot(error=9 * HOUR).run("3m", beating=True).set_error(0).run("10s", beating=True)
    assert it.verdicts() == ["unverified"]
    assert it.run("60s", beating=True).verdicts() == ["missed"]


def test_a_first_start_in_2000(tmp_path, world):
    it = Pc(world(QUIET_BOX, checkpoint(duty="22:00-06:00"), start=START + TO_2000))
    it.error = TO_2000
    visited = it.run("10s").true_time
    assert it.visit().run("20s").standing() == ["clock_wrong"]
    it.set_error(0).run("5s").assert_all_clocks_right()
    assert it.standing() == []
    assert it.outages() == []
    assert it.lapses() == []
    assert it.point().last_seen_at == near(visited)


@pytest.mark.parametrize("error", [8 * HOUR, -8 * HOUR, TO_2000])
@pytest.mark.parametrize("ran_for", ["1m", "65m"])
def test_a_clock_that_goes_wrong_and_comes_back_leaves_no_trace(pc, a_day_is_an_hour, error, ran_for):
    it = pc(QUIET_BOX, checkpoint(threshold="30h")).run(ran_for)
    before = it.true_time
    meanwhile = it.visit().run("10s").set_error(error).run("20s").true_time
    it.visit().run("20s").set_error(0).run("5s").assert_all_clocks_right()
    assert [event.received_at for event in it.world.everything(AskEvents())] == [
        near(meanwhile),
        near(before),
    ]
    assert it.outages() == []
    assert it.standing() == []


def test_a_wrong_boot_that_is_switched_off_and_comes_back_right(pc):
    it = pc(QUIET_BOX, checkpoint()).run("20m").reboot(error=YEAR).visit().run("6s").reboot(error=0).run("5s")
    it.assert_all_clocks_right()
    assert it.standing() == []
    assert it.point().last_seen_at == near(it.true_time, 30 * SECOND)


def test_a_boot_a_year_ahead_prunes_nothing(pc):
    it = pc(
        QUIET_BOX, checkpoint(threshold="1m"), header=HEADER + 'keep_history = "1d"\nkeep_events = "1d"\n'
    )
    it.run("2m").visit().run("1m").reboot(error=YEAR).run("3h")
    assert len(it.world.everything(AskEvents())) == 1
    assert it.lapses()[0].start == START


@pytest.mark.parametrize("device_error", [0, 8 * HOUR], ids=["its clock is right", "it takes ours"])
def test_a_devices_own_times_end_up_right_and_it_is_not_blamed(pc, device_error):
    it = pc(QUIET_BOX, checkpoint(threshold="10m")).reboot(off="1h", error=8 * HOUR)
    for _ in range(4):
        last = it.run("40s").true_time
        it.visit(time=last + device_error)
    it.run("1s").set_error(0).run("5s")
    assert it.point().last_seen_at == near(last)
    assert "device_clock" not in it.standing()
    assert it.world.ask(AskReport(last - 3 * MINUTE, last + MINUTE)).total.visits == 4


def test_mutes_keep_their_length(pc):
    it = pc(QUIET_BOX, checkpoint(), checkpoint("west"))
    before = it.true_time
    it.world.do(MuteFor, "east", 5 * HOUR, "Works")
    meanwhile = it.reboot(off="1h", error=8 * HOUR).true_time
    it.world.do(MuteFor, "west", HOUR, "Works")
    it.run("10s").set_error(0).run("5s")
    ends = [point.mute.end for point in it.world.ask(AskCheckpoints()).items]
    assert ends == [near(before + 5 * HOUR), near(meanwhile + HOUR)]


def test_what_only_the_timer_dated_by_a_wrong_clock_is_not_left_in_the_future(pc, world):
    it = pc(QUIET_BOX, checkpoint())
    it.world.power_cut()
    it.set_error(YEAR).world.current.site = it.world.site(QUIET_BOX, checkpoint(threshold="1m"))
    it.world.start("timer")
    it.run("1s").set_error(0).world.power_on()
    assert it.run("70s").standing() == ["patrol"]


def test_an_alarm_for_some_hours_is_raised_while_we_do_not_know_the_hour(pc):
    it = pc(QUIET_BOX, table("alarm", kind="motion", duty="22:00-06:00")).reboot(off="13h", error=TO_2000)
    it.world.event("motion")
    assert "event" in it.run("1s").standing()


def test_when_nobody_can_know_which_time_is_right_an_admin_is_asked(pc, a_day_is_an_hour):
    it = pc(QUIET_BOX, checkpoint(threshold="9d")).reboot(off="1h", error=8 * HOUR).run("65m")
    meanwhile = it.true_time
    it.visit().run("1s").set_error(0).run("5s")
    assert "clock_wrong" in it.standing()
    question = it.world["web"].beat.clock_question
    assert (question.kind, question.by) == ("set_back", -8 * HOUR)
    for _ in range(2):
        with suppress(Refusal):
            it.world.do(SettleClock, True, role="admin")
    it.run("5s").assert_all_clocks_right()
    assert it.point().last_seen_at == near(meanwhile)
    assert it.standing() == ["system_off"]
    assert it.world["web"].beat.clock_question is None
    assert [action.kind for action in people_did(it.world["timer"])] == ["redated"]


@pytest.mark.parametrize("was_slow", [True, False])
def test_a_jump_forward_is_blind_unless_an_admin_says_that_the_clock_had_been_slow(pc, was_slow):
    it = pc(QUIET_BOX, checkpoint(threshold="9d")).reboot(off="12h", error=-8 * HOUR).run("20m")
    meanwhile = it.true_time
    it.visit().run("1s").set_error(0).run("5s")
    assert it.outages() == [near(4 * HOUR), near(8 * HOUR)]
    assert it.world["web"].beat.clock_question.kind == "jumped"
    it.world.do(SettleClock, was_slow, role="admin")
    it.run("5s").assert_all_clocks_right()
    assert it.world["web"].beat.clock_question is None
    assert it.outages() == ([near(12 * HOUR)] if was_slow else [near(4 * HOUR), near(8 * HOUR)])
    assert it.point().last_seen_at == near(meanwhile - (0 if was_slow else 8 * HOUR))


@pytest.mark.parametrize(("left", "asked_about"), [(0, None), (HOUR, near(HOUR))])
def test_only_what_is_left_of_a_jump_that_was_undone_is_asked_about(pc, left, asked_about):
    it = pc(QUIET_BOX, checkpoint(threshold="9d")).run("20m")
    it.set_error(8 * HOUR).run("30s").set_error(left).run("5s")
    question = it.world["web"].beat.clock_question
    assert (question and question.by) == asked_about


def test_sleep_is_blind_and_asks_nothing(pc):
    it = pc(QUIET_BOX, checkpoint(threshold="10m")).reboot()
    it.world.time.sleep(HOUR)
    assert it.run("5s").standing() == ["system_off"]
    assert it.outages()[-1] == near(HOUR)
    assert it.world["web"].beat.clock_question is None
    it.assert_all_clocks_right()


def test_a_wrong_boot_on_top_of_drift_is_corrected_without_a_question(pc, a_day_is_an_hour):
    it = pc(QUIET_BOX, checkpoint(threshold="9d")).run("65m")
    it.error = 3 * MINUTE  # gained little by little
    meanwhile = it.reboot(off="30s", error=8 * HOUR + 3 * MINUTE).true_time
    it.visit().run("10s").set_error(0).run("5s").assert_all_clocks_right()
    assert it.point().last_seen_at == near(meanwhile)


def test_a_guessed_outage_gets_its_true_length_however_short(pc):
    it = pc(QUIET_BOX, checkpoint()).run("1m").reboot(off="3s", error=TO_2000)
    meanwhile = it.true_time
    it.visit().run("10s").set_error(0).run("5s")
    assert it.point().last_seen_at == near(meanwhile, 10)


def test_a_second_wrong_boot_does_not_undo_the_correction_of_the_first(pc):
    it = pc(QUIET_BOX, checkpoint(threshold="9d")).reboot(off="1h", error=2 * MINUTE)
    meanwhile = it.true_time
    it.visit().run("10s").set_error(0).run("5s")
    it.reboot(off="12h", error=-3 * HOUR).run("10s").set_error(0).run("5s").assert_all_clocks_right()
    assert it.point().last_seen_at == near(meanwhile)


def test_two_slow_boots_in_a_row_leave_the_time_between_them_right(pc):
    it = pc(QUIET_BOX, checkpoint(threshold="9d")).reboot(off="1h", error=-3 * HOUR).set_error(0).run("5s")
    meanwhile = it.true_time
    it.visit().run("5s").reboot(off="90m", error=-3 * HOUR).set_error(0).run("5s").assert_all_clocks_right()
    assert it.point().last_seen_at == near(meanwhile)


def test_a_jump_that_was_taken_back_is_blind_again_if_it_turns_out_to_have_happened(pc):
    it = pc(QUIET_BOX, checkpoint(threshold="3m")).run("20m").visit().run("10s")
    it.world.time.sleep(4 * MINUTE)
    it.run("5s").set_error(-4 * MINUTE + 5 * SECOND).run("5s")
    assert it.outages() == []
    it.set_error(0).run("5s").visit().run("2s")
    assert it.outages() == [near(4 * MINUTE, 10 * SECOND)]
    assert it.verdicts()[0] == "unverified"
