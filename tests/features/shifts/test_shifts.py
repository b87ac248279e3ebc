"""Forgetting to sign off, and hours with nobody signed on. Stories start on a Monday at 10:00."""

import pytest

from tests.support.actions import people_did
from tests.support.pc import QUIET_BOX, Pc, near
from tests.support.sites import HEADER, device, site, tagged, target
from tests.support.story import at, offset, who
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.people.messages import RosterEntry, SetRoster
from watchclock_shared.features.phones.records import WebState
from watchclock_shared.features.shifts.messages import AskShifts, SignOff, SignOn, StayOn
from watchclock_shared.time.durations import DAY, HOUR
from watchclock_shared.time.instants import parse_time
from watchclock_timer.features.shifts.rules import forgotten_at

ROOF = tagged(threshold="9d")
TWO_FROM_ONE = HEADER + 'staffed = ["12:00-17:00", { hours = "13:00-16:00", guards = 2 }]\n'
NOON_TO_THREE = HEADER + 'staffed = ["12:00-15:00"]\n'


def sign(it, command, *arguments, name="Aisha"):
    it.ask(command(*arguments, id=it.rpc.new_id(), author=name, author_id=who(name).id, role="guard"))
    return it


def shifts(it):
    return [(offset(each.start), offset(each.end), each.ended) for each in it.ask(AskShifts()).items]


def unstaffed(it):
    return [tuple(told) for rule, _, *told in it.told() if rule == "unstaffed"]


@pytest.mark.parametrize(
    ("signed_on", "signed_off"),
    [
        ("2026-03-09T18:05", "2026-03-10T07:00"),
        ("2026-03-09T17:50", "2026-03-10T07:00"),
        ("2026-03-09T16:00", "2026-03-09T19:00"),
        ("2026-03-28T18:00", "2026-03-29T07:00"),  # the clocks go forward
        ("2026-10-24T17:50", "2026-10-25T07:00"),  # and back
    ],
)
def test_forgetting_is_found_an_hour_after_his_own_shift(signed_on, signed_off):
    london = site(header=HEADER.replace("Asia/Singapore", "Europe/London"))
    found = forgotten_at(parse_time(signed_on, london.zone, 0), 0, london, starts_edited_at=0)
    assert found == parse_time(signed_off, london.zone, 0)


@pytest.mark.parametrize("passing", ["until", "off_until"])
def test_someone_who_forgets_is_signed_off_and_marked(story, passing):
    it = sign(story().until("1h"), SignOn)
    getattr(it, passing)("3d")
    assert shifts(it) == [("1h", "9h", "forgot")]


def test_whatever_is_done_in_his_name_keeps_him_on_for_an_hour(story):
    it = sign(story(ROOF).until("1h"), SignOn).until("8h30m").scan()
    it.until("9h20m").scan(by="Ben").restart_timer(at("9h21m"))
    sign(it.until("9h25m"), StayOn, 1)
    assert shifts(it.until("11h").scan().until("13h")) == [("1h", "10h25m", "forgot")]


def test_scans_that_waited_on_his_phone_show_that_he_had_stayed(story):
    it = sign(story(ROOF, header=HEADER + 'staffed = ["10:00-24:00"]\n'), SignOn).until("10h")
    assert shifts(it.scan(age="80m")) == [("0s", "9h40m", "forgot")]
    assert shifts(it.scan(age="30m").until("10h1m")) == [("0s", None, None)]
    assert unstaffed(it) == [("9h15m", "10h", "signed_on")]
    assert len(people_did(it.timer)) == 1


def test_they_show_it_in_whatever_order_they_arrive(story):
    it = sign(story(ROOF), SignOn).until("10h")
    assert shifts(it.scan(age="30m").scan(age="80m").until("10h1m")) == [("0s", None, None)]


def test_only_he_can_say_that_he_is_staying_and_only_in_time(story):
    it = sign(story().until("1h"), SignOn).until("8h50m")
    with pytest.raises(Refusal, match="Only Aisha"):
        sign(it, StayOn, 1, name="Ben")
    with pytest.raises(Refusal, match="sign on again"):
        sign(it.until("9h1m"), StayOn, 1)


def test_signing_on_again_is_a_repeat_until_another_shift_is_meant(story):
    it = sign(story().until("1h"), SignOn)
    assert shifts(sign(it.until("6h"), SignOn)) == [("1h", None, None)]
    assert shifts(sign(it.until("470m"), SignOn)) == [("1h", "7h50m", "forgot"), ("7h50m", None, None)]


def test_someone_who_came_too_early_can_start_the_shift_that_he_meant(story):
    it = sign(sign(story().until("6h30m"), SignOn).until("8h50m"), SignOn)
    assert shifts(it.until("20h"))[-1] == ("8h50m", None, None)


def test_a_double_tap_is_one_shift_even_as_the_next_becomes_the_one_meant(story):
    it = sign(story().until("6h59m59s"), SignOn)
    assert len(shifts(sign(it.until("7h1s"), SignOn))) == 1


def test_shorter_shifts_do_not_sign_anyone_off_in_the_past(story):
    it = sign(story().until("1h"), SignOn).until("7h30m")
    it.edit(header=HEADER + 'shifts = ["10:00", "12:00", "14:00", "19:00"]\n').until("1d")
    assert shifts(it) == [("1h", "8h30m", "forgot")]


def test_a_note_that_comes_after_being_signed_off_is_kept_once(story):
    it = sign(story().until("1h"), SignOn).until("21h")
    sign(sign(it, SignOff, "Gate 2 sticks"), SignOff, "Gate 2 sticks")
    assert [each.note for each in it.ask(AskShifts()).items] == ["Gate 2 sticks"]


def test_a_removed_person_is_signed_off(story):
    it = story().until("1h")
    it.ask(SetRoster([RosterEntry("person:aisha", "Aisha", [])]))
    sign(it, SignOn).until("2h").ask(SetRoster([]))
    assert shifts(it.until("2h10s")) == [("1h", "2h10s", "removed")]


def test_a_clock_that_was_a_year_ahead_leaves_the_guard_signed_on(world):
    it = Pc(world(QUIET_BOX).run("1s"))
    signature = {"id": "1", "author": "Aisha", "author_id": "person:Aisha", "role": "guard"}
    it.world.ask(SignOn(**signature))
    began = it.true_time
    it.run("10s").reboot(error=365 * DAY).run("10s")
    assert it.world.ask(AskShifts()).items[0].ended == "forgot"
    [shift] = it.set_error(0).run("10s").world.ask(AskShifts()).items
    assert shift.start == near(began)
    assert shift.end is None
    assert len(people_did(it.world["timer"])) == 1


def test_a_sign_on_under_a_wrong_clock_is_moved(world):
    it = Pc(world(QUIET_BOX).run("1s")).reboot(error=8 * HOUR)
    it.world.ask(SignOn(id="1", author="Aisha", author_id="person:Aisha", role="guard"))
    began = it.true_time
    assert it.run("10s").set_error(0).run("10s").world.ask(AskShifts()).items[0].start == near(began)


def test_a_site_without_staffed_hours_is_never_unstaffed(story):
    assert story().until("2d").told() == []


def test_each_stretch_with_nobody_has_one_alert(story):
    it = story(header=NOON_TO_THREE).until("3h")
    sign(sign(it, SignOn).until("4h"), SignOff).until("27h")
    assert unstaffed(it) == [
        ("2h15m", "3h", "signed_on"),
        ("4h15m", "5h", "off_duty"),
        ("1d2h15m", None, None),
    ]


def test_too_few_guards_is_an_alert_until_enough_are_on_or_needed(story):
    it = sign(story(header=TWO_FROM_ONE).until("2h"), SignOn).until("3h30m")
    assert [alert.title for alert in it.alerts()] == ["Too few guards: 1 of 2 signed on"]
    sign(sign(it, SignOn, name="Ben").until("5h"), SignOff, name="Ben").until("8h")
    assert unstaffed(it) == [("3h15m", "3h30m", "signed_on"), ("5h15m", "6h", "off_duty")]


def test_the_first_to_come_changes_the_alert_and_his_leaving_is_told_again(story):
    it = sign(story(header=TWO_FROM_ONE).until("3h30m"), SignOn)
    assert [alert.title for alert in it.alerts()] == ["Too few guards: 1 of 2 signed on"]
    sign(sign(it.until("4h"), SignOff).until("4h10m"), SignOn, name="Ben")
    sign(it.until("5h"), SignOff, name="Ben").until("8h")
    assert unstaffed(it) == [("2h15m", "5h15m", "superseded"), ("5h15m", "7h", "off_duty")]
    assert it.alerts()[-1].title == "Nobody is signed on"


def test_one_guard_relieving_another_does_not_put_off_the_alert_for_a_second(story):
    it = sign(story(header=TWO_FROM_ONE).until("2h"), SignOn).until("3h10m")
    sign(sign(it, SignOff).until("3h12m"), SignOn, name="Ben")
    assert unstaffed(it.until("4h")) == [("3h15m", None, None)]


@pytest.mark.parametrize("usual", ["12:00-15:00", "00:00-24:00"])
def test_a_holidays_headcount_takes_the_place_of_the_usual(story, usual):
    staffed = f'[{{ hours = "{usual}", guards = 2 }}, "holiday 12:00-15:00"]'
    it = sign(story(header=f"{HEADER}staffed = {staffed}\nholidays = [2026-03-09]\n"), SignOn)
    assert unstaffed(it.until("6h")) == []


@pytest.mark.parametrize(
    ("window", "words"),
    [
        ('{ hours = "12:00-15:00", guards = 0 }', "whole number of guards"),
        ('{ hours = "12:00-15:00", guards = 1.5 }', "whole number of guards"),
        ('{ hours = "12:00-15:00", gaurds = 2 }', "only hours and guards"),
        ("{ guards = 2 }", "only hours and guards"),
        ('{ hours = "noon", guards = 2 }', "not a duty window"),
    ],
)
def test_a_mistake_in_a_headcount_is_named(window, words):
    with pytest.raises(Exception, match=words):
        site(header=f"{HEADER}staffed = [{window}]\n")


def test_a_short_gap_between_guards_is_no_alert(story):
    it = sign(story(header=NOON_TO_THREE).until("2h14m"), SignOn)
    sign(sign(it.until("3h"), SignOff).until("3h14m"), SignOn, name="Ben")
    assert unstaffed(it.until("6h")) == []


def test_only_a_supervisor_stops_its_escalation(story):
    it = story(header=NOON_TO_THREE).until("3h")
    it.do(Acknowledge, [it.alerts()[0].id], role="guard")
    assert it.alerts()[0].escalates
    it.do(Acknowledge, [it.alerts()[0].id])
    assert [each.escalates for each in it.until("4h").alerts()] == [False]


def test_time_switched_off_does_not_count(story):
    it = story(header=NOON_TO_THREE).until("1h").off_until("3h").until("4h")
    assert unstaffed(it) == [("3h15m", None, None)]


def test_time_without_the_web_service_does_not_count(story):
    it = story(header=NOON_TO_THREE).until("1h").send(WebState(down_for=0))
    it.until("3h").send(WebState(down_for=None)).until("4h")
    assert unstaffed(it) == [("3h15m", None, None)]


@pytest.mark.parametrize("what_was_down", ["timer", "broker"])
def test_a_backlog_does_not_count(story, what_was_down):
    it = story(header=NOON_TO_THREE).until("1h")
    if what_was_down == "timer":
        it.close()
        it.time.move_to(at("3h"))
        it._start_timer()
    else:
        it.time.move_to(at("3h"))
        it.timer.tick()
    assert unstaffed(it.until("4h")) == [("3h15m", None, None)]


def test_a_quick_restart_neither_delays_it_nor_repeats_it(story):
    it = story(header=NOON_TO_THREE)
    it.restart_timer(at("2h10m"))
    it.restart_timer(at("3h"))
    assert unstaffed(it.until("4h")) == [("2h15m", None, None)]


def test_new_hours_count_from_the_edit_and_a_cut_and_paste_repeats_nothing(story):
    it = story().until("3h").edit(header=NOON_TO_THREE).until("3h5m").edit(device(), header=NOON_TO_THREE)
    assert unstaffed(it.until("4h").edit().until("4h1m")) == [("3h15m", "4h", "removed")]
    assert unstaffed(it.edit(header=NOON_TO_THREE).until("6h")) == [("3h15m", "5h", "off_duty")]


def test_a_holiday_has_its_own_hours(story):
    header = HEADER + 'staffed = ["12:00-15:00", "holiday 16:00-17:00"]\nholidays = [2026-03-09]\n'
    assert unstaffed(story(header=header).until("8h")) == [("6h15m", "7h", "off_duty")]


def test_with_all_four_services_it_opens_on_time_and_is_pushed(world):
    header = HEADER + 'staffed = ["10:01-11:00"]\n'
    it = Pc(world(target(), header=header).run("1s")).run("17m")
    [alert] = it.alerts("unstaffed")
    assert offset(alert.opened_at) == "16m"
    assert alert.told == ["phone"]
