"""A round's alert, and what people do about it and about the round."""

import pytest

from tests.support.breaking import broken, standing
from tests.support.rounds import BOX, POINTS, round_alerts, rounds, told, two_hourly, walk
from tests.support.sites import device, route, route_points
from tests.support.story import at
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.rounds.messages import (
    ExcuseRound,
    MuteRoute,
    TakeBackRoundExcuse,
    UnmuteRoute,
)
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import HOUR
from watchclock_timer.features.rounds.monitor import Routes


@pytest.fixture
def skipped(story):
    """Its first round fell due five minutes ago, and nobody walked it."""
    return story(BOX, POINTS, two_hourly()).until("50m")


def test_a_routes_mute_excuses_the_rounds_that_fall_due_under_it(story):
    it = story(BOX, POINTS, two_hourly()).until("40m")
    for _ in range(2):
        it.do(MuteRoute, "night", 3 * HOUR, "flood")
    it.until("160m").do(UnmuteRoute, "night")
    assert rounds(it.until("170m")) == [("45m", "excused"), ("2h45m", "missed")]
    assert told(it) == [("2h45m30s", None)]


def test_a_mute_after_the_round_fell_due_excuses_nothing_but_holds_up_the_escalation(skipped):
    skipped.do(MuteRoute, "night", HOUR, "flood")
    assert rounds(skipped) == [("45m", "missed")]
    assert round_alerts(skipped)[0].muted_until == at("110m")


def test_an_excuse_and_its_taking_back_are_each_obeyed_once(skipped):
    round_id = skipped.rounds()[0].id
    for _ in range(2):
        skipped.do(ExcuseRound, round_id, "ambulance")
    (excused,) = skipped.rounds()
    assert (excused.first_verdict, excused.verdict) == ("missed", "excused")
    for _ in range(2):
        skipped.do(TakeBackRoundExcuse, round_id)
    (again,) = skipped.rounds()
    assert again.verdict == "missed"
    assert [each.reason for each in again.excuses] == ["ambulance"]
    assert told(skipped.until("1h")) == [("45m30s", None)]


def test_only_a_round_that_was_not_done_can_be_excused(story):
    it = story(BOX, POINTS, two_hourly()).until("1m")
    round_id = it.rounds()[0].id
    with pytest.raises(Refusal, match="can still be walked"):
        it.do(ExcuseRound, round_id, "why")
    with pytest.raises(Refusal, match="needs no excuse"):
        walk(it, 5).do(ExcuseRound, round_id, "why")
    with pytest.raises(Refusal, match="nothing to take back"):
        it.do(TakeBackRoundExcuse, round_id)
    for nonsense in ("night", "night.x.1", f"night.{10**30}.1", "day.1.1"):
        with pytest.raises(Refusal, match="no such round"):
            it.do(ExcuseRound, nonsense, "why")


def test_a_guard_cannot_stop_the_escalation_and_the_next_alert_takes_it_over(skipped):
    skipped.do(Acknowledge, [round_alerts(skipped)[0].id], role="guard")
    first, second = round_alerts(skipped.until("170m"))
    assert first.escalates
    assert first.reason == "superseded"
    assert second.escalate_from == first.opened_at


def test_a_supervisors_acknowledgement_ends_it_once_the_round_has_closed(skipped):
    skipped.do(Acknowledge, [round_alerts(skipped)[0].id])
    assert told(skipped.until("109m")) == [("45m30s", None)]
    first, second = round_alerts(skipped.until("170m"))
    assert first.reason == "handled"
    assert first.resolved_at == at("110m") + 1
    assert second.escalate_from == second.opened_at


def test_a_supervisors_acknowledgement_of_a_closed_round_ends_it_at_once(skipped):
    (alert,) = round_alerts(skipped.until("115m"))
    skipped.do(Acknowledge, [alert.id], role="guard")
    assert told(skipped.until("116m")) == [("45m30s", None)]
    skipped.do(Acknowledge, [alert.id])
    assert told(skipped.until("117m")) == [("45m30s", "handled")]


@pytest.mark.parametrize(("keys", "severity"), [({}, "warning"), ({"severity": "critical"}, "critical")])
def test_a_route_may_set_its_severity(story, keys, severity):
    (alert,) = round_alerts(story(BOX, POINTS, two_hourly(**keys)).until("50m"))
    assert alert.severity == severity


def test_late_evidence_withdraws_an_alert_that_has_resolved(skipped):
    assert told(walk(skipped, 55).until("6h"))[0] == ("45m30s", "visited")
    events = [Event(name, "input", time=at("20m")) for name in ("north", "east", "south")]
    skipped.send(Heard("box", events)).until("361m")
    assert [reason for _, reason in told(skipped)] == ["withdrawn", "superseded", None]
    assert skipped.rounds()[0].flags == []


def test_a_walk_that_a_slow_clock_dates_in_the_round_before_hides_nothing(story):
    points = ["north", "east"]
    it = story(BOX, route_points(*points), two_hourly(checkpoints=points))
    for minute, name in [(125, "north"), (127, "east"), (129, "north")]:
        it.until(f"{minute}m").visit(name, happened=f"{minute - 120}m")
    assert rounds(it.until("170m")) == [("45m", "missed"), ("2h45m", "done")]
    assert told(it) == [("45m30s", "visited")]


def test_a_taped_button_serves_one_round_and_blames_nobody_for_the_next(story):
    it = story(BOX, route_points("north"), route(checkpoints=["north"], every="4m"))
    for second in range(60, 500, 4):
        it.until(f"{second}s").visit("north")
    assert rounds(it.until("511s"))[:2] == [("4m", "done"), ("8m", "unverified")]
    assert [alert.unconfirmed for alert in round_alerts(it)] == [True]


@pytest.mark.parametrize(
    ("keys", "walks"),
    [
        ({"every": "2h", "within": "45m"}, [(-9, 160, 231, 400), (40, 111, 280, 351)]),
        ({"times": 3}, [(0, 20, 40), (430, 450, 470)]),
        ({}, [(0,), (470,)]),
    ],
)
def test_a_box_with_no_heartbeat_is_never_called_silent_in_a_punctual_week(story, keys, walks):
    it = story(device(), POINTS, route(duty="22:00-06:00", **keys))
    for night in range(7):
        for minute in walks[night % 2]:
            walk(it, night * 1440 + 720 + minute)
    assert {verdict for _, verdict in rounds(it.until("7d"))} == {"done"}
    assert it.alerts() == []
    assert "device_silent" in [alert.rule for alert in it.until("11d").alerts()]


def test_rounds_that_passed_while_routes_could_not_be_judged_are_not_hidden(story):
    it = story(BOX, POINTS, two_hourly())
    with broken(Routes, "judge"):
        walk(it, 5).until("170m").event("fall")
        assert [rule for rule, _ in standing(it)] == ["rule_failed", "event"]
    assert rounds(it.until("172m").until("173m")) == [("45m", "done"), ("2h45m", "missed")]
    assert [rule for rule, _ in standing(it)] == ["event", "round"]


def test_a_late_visit_is_not_lost_to_a_fault_in_recounting(skipped):
    skipped.until("115m")
    with broken(Routes, "judge", after_its_work=True):
        skipped.visit("east", happened="20m").until("116m")
    assert skipped.until("118m").until("119m").rounds()[0].visited == 1


def test_neighbours_that_were_visited_at_one_instant_prove_nothing_of_the_point_between(story):
    points = [route_points("north", "south"), route_points("east", device="reader")]
    it = story(BOX, device("reader"), *points, two_hourly())
    it.until("20m").visit("north").visit("south").until("50m")
    assert rounds(it) == [("45m", "unverified")]
