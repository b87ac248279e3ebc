"""What the wall, an alert's page and the phone page say of rounds. Stories start at 10:00."""

import html
import re
from unittest import mock

import pytest

from tests.support.sites import checkpoint, device, key, route, route_points, tagged, target
from tests.support.story import at
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.rounds.messages import (
    ExcuseRound,
    MuteRoute,
    TakeBackRoundExcuse,
    UnmuteRoute,
)
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.time.durations import HOUR, MINUTE
from watchclock_timer.features.checkpoints.store.visits import VisitStore

BOX = device(heartbeat="30s")
NIGHT = route(name="Night round", every="2h", within="45m")
THREE_A_DAY = route(times=3, apart="1h", duty=["10:00-18:00"])
EAST_APART = [
    BOX,
    device("far", heartbeat="30s"),
    route_points("north", "south"),
    route_points("east", device="far"),
]


def text(site, path="/", role="supervisor"):
    reply = site.api(path, role=role)
    assert reply.status_code == 200, reply.text
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", reply.text)).split())


def walk(site, *points):
    for point in points or ("north", "east", "south"):
        site.visit(point)
    return site


def card(site):
    (only,) = site.ask(AskBoard()).routes.cards
    return only


def test_the_wall_follows_a_round_and_then_says_how_it_went(website):
    site = website(BOX, route_points(), NIGHT).until("5m").visit("north")
    wall = text(site)
    assert "Round of 10:00 · 1 of 3 points" in wall
    assert "due 10:45" in wall
    assert "north Visited 10:05" in wall
    assert "Walk next to east" in wall
    assert 'class="point ' not in site.api("/").text

    wall = text(walk(site, "east", "south").until("10m"))
    assert "The next round opens 12:00" in wall
    assert "Last: round of 10:00 Done 3 of 3 points" in wall
    assert "Walk next to" not in wall


def test_a_round_past_due_can_be_finished_late_until_it_closes(website):
    site = walk(website(BOX, route_points(), NIGHT), "north", "south")
    assert card(site.until("37m")).pace == "due_soon"
    assert "Past due Can still be finished late, until 11:50" in text(site.until("50m"))
    assert 'class="route overdue' in site.api("/").text
    wall = text(site.until("111m"))
    assert "Past due" not in wall
    assert "Last: round of 10:00 Missed 2 of 3 points" in wall


def test_an_excused_round_asks_for_no_more_walking(website):
    site = website(BOX, route_points(), NIGHT).until("50m")
    site.do(ExcuseRound, card(site).round.id, "Flood")
    assert "Nothing is left to walk: this round is excused" in text(site)
    assert site.ask(AskBoard()).walk_next is None


def test_a_point_that_we_cannot_see_is_passed_over_and_never_red(website):
    site = website(*EAST_APART, NIGHT).visit("north")
    site.beating.remove("far")
    assert "east We cannot see it" in text(site.until("10m"))
    assert card(site).next.checkpoint == "south"
    assert "We cannot see the points that are left" in text(site.visit("south").until("50m"))
    assert 'class="route cannot_tell' in site.api("/").text


def test_a_muted_point_is_passed_over_and_only_a_supervisor_has_buttons(website):
    site = website(BOX, route_points(), NIGHT)
    site.do(MuteFor, "north", HOUR, "<b>Wet</b> paint")
    assert "north Muted until 11:00 by a supervisor : <b>Wet</b> paint Unmute" in text(site)
    assert card(site).next.checkpoint == "east"
    assert "/mute" not in site.api("/", role="guard").text
    assert "Nothing is left to walk" in text(walk(site, "east", "south"))


def test_three_a_day_says_from_when_a_visit_would_count(website):
    site = website(BOX, route_points(), THREE_A_DAY).until("30s").visit("north")
    wall = text(walk(site.until("10m"), "east", "south"))
    assert "Round 2 of 3 · 0 of 3 points" in wall
    assert "From 11:01, walk to north" in wall
    assert "east Counts from 11:10" in wall
    assert "Last: round 1 of 3 Done" in wall
    assert "Walk next to" not in wall
    assert "Walk next to north" in text(site.until("61m"))
    assert "From 11:10, walk to east" in text(site.visit("north"))


def test_a_visit_to_a_round_that_has_closed_still_holds_the_next_apart(story):
    it = story(BOX, route_points(), route(every="1h", apart="10m", early="0s"))
    walk(it.until("58m")).until("62m")
    assert card(it).next.counts_from == at("68m")


def test_a_muted_point_does_not_keep_the_first_of_three_on_the_wall(story):
    it = story(BOX, route_points(), THREE_A_DAY)
    it.do(MuteFor, "east", 9 * HOUR, "Flooded")
    walk(it, "north", "south").until("61m").visit("north")
    assert card(it).round.number == 2
    assert card(it).next.checkpoint == "south"


def test_walk_next_leaves_the_round_only_for_a_checkpoint_that_cannot_wait(story):
    it = story(BOX, route_points(), NIGHT, checkpoint("vault", threshold="20m"))
    assert it.until("5m").ask(AskBoard()).walk_next.id == "north"
    assert it.until("17m").ask(AskBoard()).walk_next.id == "vault"


def test_an_opening_is_news_for_a_minute_unless_the_route_is_muted(story):
    it = story(BOX, route_points(), NIGHT)

    def just_opened(when):
        return it.until(when).ask(AskBoard()).routes.just_opened_at

    assert just_opened("119m") is None
    assert just_opened("120m30s") == at("2h")
    assert just_opened("122m") is None
    it.do(MuteRoute, "night", 3 * HOUR, "Storm")
    assert just_opened("240m30s") is None


def test_a_rounds_alert_shows_its_points_and_who_muted_the_route(website):
    site = website(BOX, route_points(), NIGHT, target()).visit("north").until("50m").visit("south")
    (alert,) = site.items("alerts", rule="round")
    page, phone = f"/alerts/{alert['id']}", site.ack_link(alert["id"])
    assert "north Visited 10:00 east Missed south Visited 10:50, late" in text(site, page)
    assert f'href="/rounds/{alert["facts"]["round"]}"' in site.api(page).text
    assert "2 of 3 points visited. It can still be finished late, until 11:50." in text(site, phone, None)
    assert "Not visited east Missed As of" in text(site, phone, None)

    site.do(MuteRoute, "night", HOUR, "Storm")
    said = "Muted by a supervisor until 11:50: Storm"
    assert text(site).count(said) == 2  # on the route's card, and on the alert's
    assert said in text(site, page)
    assert said in text(site, phone, None)
    site.do(UnmuteRoute, "night")
    assert said not in text(site)
    assert "It can no longer be finished" in text(site.until("115m"), phone, None)


def test_a_point_that_is_only_on_a_route_is_found_by_name(website):
    site = website(*EAST_APART, NIGHT)
    assert "north Not seen yet Mute On a route" in text(site, "/?find=north")
    site.beating.remove("far")
    assert "east Its device is silent Mute Cannot tell" in text(site.until("10m"), "/?find=east")
    assert "Night round Round of 10:00" in text(site, "/?find=night")
    assert "the route nowhere , and there is none" in text(site, "/?route=nowhere")


def test_fifty_long_names_are_marks_in_walking_order_and_tiles_on_request(website):
    names = [
        f"Car park level {level}, stairwell door {door}" for level in range(1, 6) for door in range(1, 11)
    ]
    ids = [f"p{number}" for number in range(50)]
    points = [checkpoint(id, threshold=None, name=name) for id, name in zip(ids, names, strict=True)]
    site = website(BOX, *points, route(checkpoints=ids, every="2h"))
    assert re.findall(r'class="mark [^>]*title="([^:]+)', site.api("/").text) == names
    assert site.api("/?route=night").text.count('<li class="stop') == 50


def test_of_many_routes_the_unfinished_are_shown_and_only_those_are_counted(website):
    routes = [route_points(f"p{n}") + route(f"r{n}", [f"p{n}"], every="2h") for n in range(30)]
    site = website(BOX, *routes)
    walk(site, *(f"p{n}" for n in range(23))).until("1m")
    site.do(MuteRoute, "r3", 2 * HOUR, "Closed")
    site.until("2m")
    with mock.patch.object(VisitStore, "seen_at", autospec=True, side_effect=VisitStore.seen_at) as read:
        cards = site.ask(AskBoard()).routes.cards
    assert [each.id for each in cards] == ["r23", "r24", "r25", "r26", "r27", "r3"]
    assert read.call_count == len(cards)
    assert "24 more routes are not shown, at least 2 with a round to walk" in text(site)


def test_an_open_round_keeps_a_point_that_has_left_the_site_file(website):
    site = website(BOX, route_points(), NIGHT).until("5m")
    site.edit(
        key("supervisor"),
        BOX,
        route_points("east", "south"),
        route(checkpoints=["east", "south"], every="2h"),
    )
    assert card(site.until("6m")).round.total == 3
    assert site.ask(AskBoard()).walk_next.id == "east"
    assert "north Removed from the site file" in text(site)


def test_an_excuse_ends_the_alert_and_takes_the_red_from_its_points(website):
    site = walk(website(BOX, route_points(), NIGHT), "north").until("50m")
    site.do(ExcuseRound, card(site).round.id, "With the ambulance")
    (alert,) = site.until("51m").alerts()
    assert (alert.reason, alert.escalates) == ("excused", False)
    board = site.ask(AskBoard())
    assert board.waiting == board.unseen == []
    assert [stop.verdict for stop in card(site).stops] == ["visited", "excused", "excused"]
    assert "Ended: excused by a supervisor" in text(site)

    site.do(TakeBackRoundExcuse, card(site).round.id)
    (again,) = site.until("52m").ask(AskBoard()).waiting
    assert (again.title, again.escalates) == ("Round not done: Night round", True)


@pytest.mark.parametrize(("mute", "what"), [(MuteFor, "south"), (MuteRoute, "night")])
def test_a_mute_that_ends_before_the_round_is_due_leaves_it_wanted(website, mute, what):
    site = walk(website(BOX, route_points(), NIGHT), "north", "east")
    site.do(mute, what, 40 * MINUTE, "Wet floor")
    shown = card(site.until("5m"))
    assert (shown.pace, shown.next.checkpoint) == ("open", "south")
    assert "still wanted" in text(site)
    for when in ("6m", "50m"):
        page = text(site.until(when), f"/rounds/{shown.round.id}")
        assert "Wet floor" in page
        assert "A mute that ends before the round is due excuses nothing." in page


def test_an_alert_ends_saying_what_became_of_its_round(website):
    site = walk(website(BOX, route_points(), NIGHT).until("50m")).until("2h51m")
    walk(site.until("4h1m")).until("4h2m")
    late, missed = sorted(site.alerts(), key=lambda alert: alert.opened_at)
    assert late.detail == "The round of 10:00 was due at 10:45; it was finished late."
    assert "Ended: finished late" in text(site, f"/alerts/{late.id}")
    assert "Ended: the round was missed, but its points" in text(site, f"/alerts/{missed.id}")


def test_a_round_that_was_finished_early_is_neither_announced_nor_chimed(website):
    site = walk(walk(website(BOX, route_points(), NIGHT)).until("1h55m")).until("1h56m")
    assert "The next round opens 14:00" in text(site)
    assert site.until("2h10s").ask(AskBoard()).routes.just_opened_at is None


def test_a_route_with_a_round_to_walk_is_never_behind_those_with_none(website):
    routes = [route_points(f"p{n}") + route(f"r{n}", [f"p{n}"], every="2h", within="45m") for n in range(8)]
    site = website(BOX, *routes, route_points("last"), route("last", ["last"], every="2h")).until("50m")
    for each in site.items("rounds"):
        if each["verdict"]:
            site.do(ExcuseRound, each["id"], "Flooded")
    assert site.until("51m").ask(AskBoard()).routes.cards[0].id == "last"


def test_between_rounds_the_last_check_in_is_shown(website):
    site = website(tagged("roof", None), route(checkpoints=["roof"], duty=["22:00-06:00"])).until("5m")
    assert "Last check-in: roof , 10:05, by Aisha" in text(site.scan().until("6m"))
