"""Rounds in History."""

import pytest

from tests.support.actions import post
from tests.support.history_page import by, lines, page
from tests.support.sites import checkpoint, device, route, route_points
from watchclock_shared.features.history.messages import AskTimeline, Filter
from watchclock_shared.features.rounds.messages import MuteRoute

ROUTES = [route(name="Night round", every="1h", within="30m"), route("roof", ["south"], every="2h")]


@pytest.fixture
def morning(website):
    """It starts at 10:00. The round of 11:00 leaves out one point, and that of 12:00 is under way."""
    it = website(device(heartbeat="30s"), route_points(), checkpoint("desk", threshold="9d"), *ROUTES)
    for when, point in [
        (5, "north"),
        (10, "east"),
        (15, "south"),
        (16, "desk"),
        (65, "north"),
        (75, "south"),
    ]:
        it.until(f"{when}m").visit(point)
    by(it.until("100m"), "Raj", "person:2", MuteRoute, "night", 60_000, "Drill")
    return it.until("125m").visit("north").until("126m")


def test_a_route_has_its_rounds_visits_alerts_and_mutes(morning):
    assert lines(morning, route="night", **{"from": "2026-03-09T11:10"}) == [
        "12:05:00 Check-in at north",
        "12:00:00 Open Night round, due 12:30: 1 of 3 points visited",
        "11:40:00 Raj muted Night round, until 11:41:00, 1 min",
        "11:30:30 Alert: Round not done: Night round",
        "11:15:00 Check-in at south",
        "11:00:00 Missed Night round, due 11:30: 2 of 3 points visited Excuse",
    ]
    assert "10:16:00 Check-in at desk" not in lines(morning, route="night")


def test_a_checkpoint_has_the_rounds_that_it_is_in_and_says_how_it_fared(morning):
    assert len(lines(morning, "/history/rounds", checkpoint="south")) == 5
    assert len(lines(morning, "/history/rounds", checkpoint="east")) == 3
    assert lines(morning, "/history/rounds", checkpoint="desk") == []
    assert "Here: missed." in page(morning, "/checkpoints/east")


@pytest.mark.parametrize("limit", [1, 2])
def test_pages_miss_and_repeat_no_round(morning, limit):
    morning.visit("east", happened="1h").off_until("180m").until("181m")
    found = []
    cursor = None
    while cursor or not found:
        part = morning.ask(AskTimeline(Filter(), limit=limit, cursor=cursor))
        found += part.items
        cursor = part.next
    assert found == morning.ask(AskTimeline(Filter())).items
    assert len([each for each in found if each.round]) == 6


def test_a_site_with_no_route_hears_nothing_of_them(website):
    assert "Round" not in page(website(device(), checkpoint())).partition("<main>")[2]


def test_a_checkpoint_has_all_that_was_done_about_a_round_that_left_it_out(morning):
    alert = morning.items("alerts", subject="night")[-1]["id"]
    round = morning.items("rounds", route="night")[1]["id"]
    post(morning, f"alerts/{alert}/ack")
    post(morning, f"rounds/{round}/excuse", role="supervisor", reason="Flood")
    post(morning, "entries", text="The path was flooded", round=round)
    east, north = (" ".join(lines(morning, checkpoint=name)) for name in ("east", "north"))
    for said in (
        "Alert: Round not done: Night round",
        "guard acknowledged: Round not done: Night round, for Night round of 11:00",
        "supervisor excused a round: Night round of 11:00",
        "The path was flooded",
    ):
        assert said in east
        assert said not in north
    assert "Raj muted Night round" in east
    assert (
        page(morning, "/history/actions").count(f'href="/rounds/{round}"') == 3
    )  # the excuse, and two acknowledgements


def test_a_checkpoint_has_its_refused_badges_and_an_alarm_that_was_already_open(morning):
    morning.event("fall", "East").until("130m").event("access_denied", "East").until("131m")
    assert lines(morning, checkpoint="east", **{"from": "2026-03-09T12:08"})[:2] == [
        "12:10:00 A badge was refused here.",
        "12:06:00 Alert: Person has fallen: east",
    ]
    assert "refused" not in page(morning, checkpoint="north")
