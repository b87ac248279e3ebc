"""The site file changes while rounds go on."""

from datetime import date

import pytest

from tests.support.rounds import BOX, POINTS, round_alerts, rounds, told, two_hourly, walk
from tests.support.sites import HEADER, checkpoint, device, route, route_points
from watchclock_shared.features.rounds.messages import MuteRoute
from watchclock_shared.time.durations import HOUR


def test_an_edit_leaves_the_open_round_and_the_past_as_they_were(story):
    it = walk(walk(story(BOX, POINTS, two_hourly()), 5), 125, ["north"]).until("130m")
    before = it.rounds()
    others = [checkpoint(name, threshold="1d") for name in ("east", "south")]
    edited = two_hourly(checkpoints=["north"], every="1h", within="5m", name="Renamed")
    it.edit(BOX, route_points("north"), *others, edited)
    assert it.rounds() == before
    walk(it, 181, ["north"]).until("190m")
    assert rounds(it) == [("45m", "done"), ("2h45m", "missed"), ("3h5m", "done")]
    assert [len(each.points) for each in it.rounds()] == [3, 3, 1]
    assert [each.name for each in it.rounds()] == ["night", "night", "Renamed"]


def test_a_round_that_opened_before_its_route_was_configured_is_not_expected(story):
    it = story(BOX, checkpoint("north", threshold="1d")).until("10m")
    it.edit(BOX, POINTS, two_hourly()).until("170m")
    assert rounds(it) == [("2h45m", "missed")]


def test_a_late_visit_reaches_a_long_round_that_later_rounds_have_overtaken(story):
    point = route_points("north")
    it = story(BOX, point, route(checkpoints=["north"], duty="10:00-14:00")).until("10m")
    it.edit(BOX, point, route(checkpoints=["north"], duty="12:00-13:00")).until("5h")
    assert rounds(it) == [("4h", "missed"), ("3h", "missed")]
    it.visit("north", happened="20m").until("301m")
    assert rounds(it) == [("4h", "done"), ("3h", "missed")]


def test_editing_the_holidays_never_rewrites_the_past(story):
    parts = [device(silent_after="9d"), POINTS, route(duty=["11:00-12:00", "holiday 13:00-14:00"])]
    monday, tuesday, wednesday = (date(2026, 3, day) for day in (9, 10, 11))
    it = story(*parts, header=HEADER + f"holidays = [{monday}]\n").until("1d8h")
    assert [due for due, _ in rounds(it)] == ["4h", "1d2h"]
    it.edit(*parts, header=HEADER + f"holidays = [{tuesday}, {wednesday}]\n").until("2d8h")
    it.visit("north", happened="3h30m").until("2d9h")
    assert [due for due, _ in rounds(it)] == ["4h", "1d2h", "2d4h"]
    assert [each.visited for each in it.rounds()] == [1, 0, 0]


def test_a_removed_route_ends_its_alert_and_keeps_its_past(story):
    it = story(BOX, POINTS, two_hourly()).until("1h").edit(BOX).until("5h")
    assert told(it) == [("45m30s", "removed")]
    assert rounds(it) == [("45m", "missed")]


@pytest.mark.parametrize(
    ("walked", "left"), [(["north"], []), (["north", "east", "south"], [("45m", "done")])]
)
def test_a_route_that_is_removed_mid_round_no_longer_expects_that_round(story, walked, left):
    it = walk(story(BOX, POINTS, two_hourly()), 5, walked).until("30m")
    it.edit(BOX, *(checkpoint(name, threshold="9d") for name in ("north", "east", "south"))).until("5h")
    assert rounds(it) == left
    assert told(it) == []
    assert it.patrol_report().routes_total.missed == 0


def test_a_route_that_is_cut_and_pasted_back_is_not_told_again(story):
    it = story(BOX, POINTS, two_hourly()).until("50m").edit(BOX).until("52m")
    it.edit(BOX, POINTS, two_hourly()).until("1h")
    assert told(it) == [("45m30s", None)]
    assert told(walk(it, 61).until("65m")) == [("45m30s", "visited")]


def test_a_round_that_opened_while_its_route_was_cut_out_is_still_expected_but_blames_nobody(story):
    it = walk(story(BOX, POINTS, two_hourly()), 5).until("119m").edit(BOX).until("121m")
    it.edit(BOX, POINTS, two_hourly()).until("170m")
    assert rounds(it) == [("45m", "done"), ("2h45m", "unverified")]
    assert [alert.unconfirmed for alert in round_alerts(it)] == [True]


def test_a_checkpoint_that_is_removed_mid_round_is_neither_missed_nor_told(story):
    it = walk(story(BOX, POINTS, two_hourly()), 5, ["north", "east"]).until("40m")
    it.edit(BOX, route_points("north", "east"), two_hourly(checkpoints=["north", "east"])).until("1h")
    assert [point.verdict for point in it.rounds()[0].points] == ["visited", "visited", "unverified"]
    assert told(it) == []


def test_an_alert_does_not_wait_for_a_visit_to_a_checkpoint_that_is_gone(story):
    it = story(BOX, POINTS, two_hourly()).until("50m")
    it.edit(BOX, route_points("north", "east"), two_hourly(checkpoints=["north", "east"]))
    assert told(walk(it, 55, ["north", "east"]).until("1h")) == [("45m30s", "removed")]
    assert rounds(it) == [("45m", "missed")]


def test_a_mute_outlasts_an_edit(story):
    it = story(BOX, POINTS, two_hourly())
    it.do(MuteRoute, "night", HOUR, "flood")
    it.until("10m").edit(BOX, POINTS, two_hourly(name="Renamed")).until("1h")
    assert rounds(it) == [("45m", "excused")]
