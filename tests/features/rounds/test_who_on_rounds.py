"""Who made each visit, on a round and in the evidence for a verdict."""

from html import unescape

import pytest

from tests.support.sites import checkpoint, device, route, tagged
from tests.support.story import who

POINTS = [tagged("roof", None), checkpoint("east", threshold=None), tagged("yard", None)]
NIGHT = route(checkpoints=["roof", "east", "yard"], every="2h", within="45m")


@pytest.fixture
def shared_round(website):
    """Raj's scan of 10:20 gets through at 10:50, after the round's alert, while Aisha has the phone."""
    it = website(device(heartbeat="30s"), *POINTS, NIGHT)
    it.until("5m").scan("roof", "Aisha", age="2m").until("10m").visit("east")
    return it.until("50m").scan("yard", "Raj", age="30m", sent_by=who("Aisha")).until("51m")


@pytest.mark.parametrize("read_at", ["52m", "5h"], ids=["open", "stored"])
def test_each_point_says_who_visited_it(shared_round, read_at):
    roof, east, yard = shared_round.until(read_at).items("rounds")[0]["points"]
    assert [point["by"] for point in (roof, east, yard)] == ["Aisha", None, "Raj"]
    assert [point["how"] for point in (roof, east, yard)] == ["tag", "device", "tag"]
    assert roof["received_at"] is None
    assert yard["received_at"].startswith("2026-03-09T02:50:00")
    assert yard["by_id"] == "person:raj"


def test_a_route_says_who_walked_its_last_round(shared_round):
    (night,) = shared_round.items("routes")
    assert [point["by"] for point in night["last_round"]["points"]] == ["Aisha", None, "Raj"]


def test_the_first_scan_of_a_point_is_the_one_named_even_if_it_comes_after_the_round_closed(shared_round):
    shared_round.until("5h").scan("roof", "Mei", age="4h59m").until("5h1s")
    assert shared_round.items("rounds")[0]["points"][0]["by"] == "Mei"


def test_the_page_of_a_round_has_the_names_and_both_times(shared_round):
    page = unescape(shared_round.api(f"/rounds/{shared_round.items('rounds')[0]['id']}").text)
    assert "Points visited: 1 by Aisha, 1 by Raj, 1 with no name." in page
    assert "scanned by Raj" in page
    assert "The scan of 9 Mar 10:20:00 arrived late, at 10:50:00." in page
    assert "It was sent from a phone signed in as Aisha." in page
    assert page.count("arrived late, at") == 1
    assert "Visits that arrived late: 1." in page


def test_a_withdrawal_names_the_scan_that_showed_it(shared_round):
    page = shared_round.api("/history/alerts").text
    assert "The scan of Mon 9 Mar 2026 10:20:00 by Raj, which arrived on Mon 9 Mar 2026 10:50:00" in page


def test_a_lapse_names_the_visits_on_either_side(website):
    it = website(tagged()).until("5m").scan(age="1m").until("100m").scan(by="Raj", age="10m")
    page = it.api("/history/lapses").text
    assert "Visit before: 9 Mar 10:04:00, scanned by Aisha." in page
    assert "Visit after: 9 Mar 11:30:00, scanned by Raj (arrived late, at 11:40:00)." in page
