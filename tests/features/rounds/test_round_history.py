"""Rounds over long times: outages, wrong clocks, pruning, paging and very late visits."""

from unittest import mock

import pytest

from tests.support.pc import YEAR, Pc
from tests.support.rounds import BOX, POINTS, rounds, two_hourly, walk
from tests.support.sites import HEADER, START, device, route, route_points
from tests.support.story import at, offset
from watchclock_shared.features.rounds.messages import AskRounds, AskRoutes, ExcuseRound
from watchclock_shared.time.durations import HOUR, MINUTE
from watchclock_timer.features.rounds import reader as route_reader
from watchclock_timer.features.rounds.monitor import Routes
from watchclock_timer.features.rounds.rules import counts as round_counts

QUIET_BOX = device(silent_after="30d")


def counting():
    """Its `call_count` is how many times a round was counted."""
    return mock.patch.object(round_counts, "_count", wraps=round_counts._count)


def test_a_night_wholly_inside_an_outage_of_over_a_day_holds_no_round(story):
    it = story(QUIET_BOX, POINTS, route(duty="22:00-06:00", every="4h")).until("14h")
    it.off_until("4d15h").until("4d21h")
    assert [due for due, _ in rounds(it)] == ["16h", "20h", "4d16h", "4d20h"]
    assert {verdict for _, verdict in rounds(it)} == {"unverified"}


def test_the_work_of_catching_up_does_not_grow_with_the_time_off(story):
    it = story(QUIET_BOX, POINTS, two_hourly())
    costs = []
    for back in ("3d", "17d", "382d"):
        with counting() as count:
            it.off_until(back).until(f"{back}1s")
        costs.append(count.call_count)
    assert costs[2] <= costs[1] < 200
    assert [alert.rule for alert in it.alerts() if alert.rule != "system_off"] == []


def test_rounds_that_passed_unseen_in_a_shorter_outage_are_not_judged_point_by_point(story):
    it = story(BOX, POINTS, route(every="30m")).until("10m")
    with mock.patch.object(route_reader, "judge_points", wraps=route_reader.judge_points) as judge:
        it.off_until("23h10m").event("fall").until("23h11m")
    assert judge.call_count < 10
    assert [verdict for _, verdict in rounds(it)].count("unverified") == 46
    assert it.ask(AskRoutes()).items[0].settled == {"unverified": 46}


def test_a_visit_that_is_weeks_late_recounts_only_the_rounds_that_it_can_change(story):
    it = story(QUIET_BOX, POINTS, route(every="6h")).until("21d1h")
    with counting() as count:
        it.visit("east", happened="1d1h").until("21d1h1s")
    recounted = [call.args[0].slot.opens for call in count.call_args_list]
    assert [offset(opens) for opens in recounted if opens < at("20d")] == ["20h", "1d2h"]
    assert sum(each.visited for each in it.rounds()) == 1


def test_a_fresh_visit_and_an_old_one_together_recount_nothing_between_them(story):
    it = story(QUIET_BOX, POINTS, route(every="6h")).until("21d1h")
    with counting() as count:
        it.visit("east", happened="1d1h").visit("north", happened="20d13h").until("21d1h1s")
    assert count.call_count < 15
    assert sum(each.visited for each in it.rounds()) == 2


def test_a_late_visit_can_push_each_later_count_along(story):
    it = story(BOX, route_points("north"), route(checkpoints=["north"], duty="10:00-12:00", times=3))
    for minute in (20, 40):
        walk(it, minute, ["north"])
    it.until("3h").visit("north", happened="5m").until("181m")
    assert [offset(each.points[0].visited_at) for each in it.rounds()] == ["5m", "20m", "40m"]


def test_pruning_drops_old_rounds_and_changes_none_that_it_keeps(story):
    header = HEADER + 'keep_history = "2d"\nkeep_events = "1d"\n'
    it = story(BOX, POINTS, two_hourly(early="100m"), header=header)
    # Each round is unverified only for an outage that ended before it opened.
    for hour in range(1, 11, 2):
        it.until(f"{hour - 1}h30m").off_until(f"{hour - 1}h31m")
    before = it.until("11h").rounds()
    it.beating.clear()
    for hour in range(48, 58):
        it.until(f"{hour}h").restart_timer(it.time.now)
        kept = [each for each in it.until(f"{hour}h1m").rounds() if each.opens_at < at("11h")]
        assert kept == before[-len(kept) :]
    assert len(kept) == 1


@pytest.mark.parametrize("limit", [1, 4, 7])
def test_pages_hold_each_round_once_in_order_whether_stored_or_open(story, limit):
    it = story(QUIET_BOX, POINTS, two_hourly(), route("any", duty="10:00-20:00", times=3)).until("9h55m")
    paged = []
    ask = AskRounds(limit=limit)
    while not paged or ask.cursor:
        page = it.ask(ask)
        paged += page.items
        ask.cursor = page.next
    assert paged == it.rounds()
    assert [each.route for each in paged] == ["any"] * 3 + ["night"] * 5
    one = it.ask(AskRounds(route="night", start=at("2h"), end=at("6h"))).items
    assert [offset(each.opens_at) for each in one] == ["2h", "4h"]


BRIEF_ROUNDS = [
    device(heartbeat="10s"),
    route_points("east"),
    route(checkpoints=["east"], every="15m", within="1m", early="0s"),
]


def due_rounds(pc):
    return [(offset(each.due_at), each.verdict) for each in pc.world.everything(AskRounds()) if each.verdict]


@pytest.mark.parametrize("error", [HOUR, YEAR, -HOUR], ids=["1h", "a year", "-1h"])
def test_rounds_under_a_wrong_boot_blame_nobody_once_it_is_corrected(world, error):
    parts = [*BRIEF_ROUNDS[:2], route(checkpoints=["east"], duty="10:00-11:30", every="5m", within="1m")]
    it = Pc(world(*parts)).run("10s", beating=True).visit().run("10s", beating=True)
    it.reboot(off="3m", error=error).run("3m", beating=True).set_error(0).run("5m", beating=True)
    assert due_rounds(it) == [("1m", "done"), ("6m", "unverified"), ("11m", "missed")]
    assert it.alerts("round")[-1].since == START + 11 * MINUTE


def test_what_was_said_of_a_round_that_only_a_wrong_clock_had_reached_does_not_hide_the_real_one(world):
    it = Pc(world(*BRIEF_ROUNDS)).run("10s", beating=True).visit().run("70s", beating=True)
    it.reboot(error=13 * MINUTE).run("100s", beating=True)
    (alert,) = it.alerts("round")
    it.world.do(ExcuseRound, alert.facts.round, "the clock is wrong")
    it.visit().run("5s").set_error(0).run("13m", beating=True)
    assert due_rounds(it) == [("1m", "done"), ("16m", "missed")]
    assert [each.reason for each in it.alerts("round")] == ["withdrawn", None]


def test_while_an_alert_stands_only_a_visit_that_it_waits_for_costs_a_judgement(story):
    it = walk(story(BOX, POINTS, two_hourly()), 5, ["north", "east"]).until("50m")
    with mock.patch.object(Routes, "judge") as judge:
        walk(it, 51, ["north", "east"]).until("53m")
        assert judge.call_count == 0
        it.visit("south").until("54m")
        assert judge.call_count == 1


def test_an_outage_that_a_correction_makes_longer_than_a_day_stands_for_its_rounds(world):
    it = Pc(world(device(), POINTS, route(duty="11:00-12:00")))
    assert due_rounds(it.reboot(off="1d30m", error=-HOUR).run("10s")) == [("2h", "unverified")]
    assert due_rounds(it.set_error(0).run("10s")) == []
