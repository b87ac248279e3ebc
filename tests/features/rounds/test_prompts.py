"""The prompt when a round opens, with all four services on a virtual clock that starts at 10:00."""

import pytest

from tests.support.sites import HEADER, START, checkpoint, device, route, route_points, site, target
from watchclock_notifier.features.rounds.rules import still_of_use, to_prompt, word_prompt
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.rounds.messages import MuteRoute, Opening
from watchclock_shared.messages.alerts import AskFeed
from watchclock_shared.site.cautions import warnings
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND

BOX = device(silent_after="30d")
GUARD = target(prompts=True)
OPENS = START + MINUTE
DUTY = "10:01-18:01"
NIGHT = route(name="Night round", duty=DUTY, every="2h", within="45m")
PROMPT = "Round open: Night round"


@pytest.fixture
def begin(world):
    def begin(*parts, **options):
        it = world(BOX, route_points(), *(parts or [NIGHT, GUARD]), **options)
        it.idle_step = 3 * SECOND
        return it

    return begin


def opening(name="night", **changes):
    usual = {"opens_at": OPENS, "due_at": OPENS + HOUR, "rounds": 1, "apart": HOUR, "next_name": "Gate"}
    return Opening(route=name, name=name, points=3, points_left=3, **usual | changes)


def test_it_goes_once_to_those_who_ask_and_is_no_alert(begin):
    it = begin(NIGHT, GUARD, target("boss"), header=HEADER + 'url = "http://pc:8080/"\n').run("65s")
    (delivery,) = it.delivered
    assert delivery.target == "phone"
    assert delivery.at >= OPENS
    assert delivery.push.title == "Maple Court: Round open: Night round"
    assert delivery.push.body == "3 points, due at 10:46.\nGo to north."
    assert delivery.push.link == "http://pc:8080/"
    assert not delivery.push.acknowledges
    assert it.ask(AskFeed(0, 10)).items == []
    it.power_cut()
    it.power_on()
    assert it.run("1m").titles() == [PROMPT]


def test_each_opening_has_its_own(begin):
    it = begin(route(duty=DUTY, every="1m"), target(prompts=True, rules="event")).run("190s")
    assert it.titles() == ["Round open: night"] * 3


def test_the_rounds_of_a_times_route_are_one_prompt(begin):
    (delivery,) = begin(route(duty=DUTY, times=3, apart="2h"), GUARD).run("2m").delivered
    assert delivery.push.title == "Maple Court: 3 rounds open: night"
    assert delivery.push.body == "3 points each, at least 2 h apart, the last due at 18:01.\nGo to north."


def test_routes_that_open_together_are_one_push(begin):
    (delivery,) = begin(route("yard", duty=DUTY), NIGHT, GUARD).run("2m").delivered
    assert delivery.push.title == "Maple Court: Rounds open on 2 routes"
    assert delivery.push.body == "Night round (due 10:46)\nyard (due 18:01)"


def test_many_routes_are_counted():
    push = word_prompt([opening(f"r{number}") for number in range(200)], site(), OPENS)
    assert push.body.splitlines()[4:] == ["r4 (due 11:01)", "and 195 more"]


def test_it_leaves_out_points_that_are_visited_or_muted(begin):
    it = begin()
    it.event("input", "north")
    it.do(MuteFor, "east", HOUR, "Works")
    assert it.run("65s").delivered[0].push.body == "1 of 3 points left, due at 10:46.\nGo to south."


@pytest.mark.parametrize(("muted_for", "prompts"), [(HOUR, 0), (10 * MINUTE, 1)])
def test_none_for_a_route_that_is_muted_until_the_round_is_due(begin, muted_for, prompts):
    it = begin()
    it.do(MuteRoute, "night", muted_for, "Fire drill")
    assert len(it.run("90s").attempts) == prompts


def test_none_for_a_round_that_was_walked_early(begin):
    it = begin()
    for point in ("north", "east", "south"):
        it.event("input", point)
    assert it.run("90s").attempts == []


@pytest.mark.parametrize(("down_for", "titles"), [("3m", [PROMPT]), ("7m", [])])
def test_after_an_outage_it_goes_only_if_it_is_still_fresh(begin, down_for, titles):
    it = begin(NIGHT, target(prompts=True, rules="round"))
    it.power_cut()
    it.run(down_for).power_on()
    assert it.run("30s").titles() == titles


@pytest.mark.parametrize(("down_for", "titles"), [("90s", [PROMPT]), ("370s", [])])
def test_a_target_that_is_down_is_tried_only_while_it_is_fresh(begin, down_for, titles):
    it = begin()
    it.receiver = lambda target, push: "refuse"
    it.run(down_for)
    assert it["web"].notifier.targets[0].error == "its last prompt failed: refuse"
    it.receiver = lambda target, push: "ok"
    assert it.run("45s").titles() == titles


def test_one_that_may_have_arrived_is_not_sent_again(begin):
    it = begin()
    it.receiver = lambda target, push: "timeout after arriving"
    assert it.run("2m").titles() == [PROMPT]


def test_prompts_spend_none_of_the_budget_of_alerts(begin):
    it = begin(route(duty=DUTY, every="10s"), target(prompts=True, rules="event")).run("3m")
    assert len(it.delivered) > 10
    it.event("intrusion")
    assert "Intrusion: gate" in it.run(50).titles()[-2:]


def test_an_opening_from_the_timers_backlog_is_not_prompted():
    assert to_prompt([opening()], {}, OPENS + 6 * MINUTE) == []
    assert to_prompt([opening(due_at=OPENS + MINUTE)], {}, OPENS + 2 * MINUTE) == []


def test_an_opening_that_a_wrong_clock_reached_is_prompted_again_when_it_really_comes():
    assert still_of_use({"night": OPENS}, OPENS - HOUR) == {}
    assert still_of_use({"night": OPENS}, OPENS - 3 * SECOND) == {"night": OPENS}


def test_prompts_with_no_route_get_a_warning():
    assert any("asks for prompts" in text for text in warnings(site(BOX, checkpoint(), GUARD)))
    assert not any("prompts" in text for text in warnings(site(BOX, route_points(), NIGHT, GUARD)))
