"""History names who was on duty for a lapse or a round, and gives their reasons."""

import pytest

from tests.support.sites import checkpoint, device, route, tagged


@pytest.mark.parametrize("sort", ["lapses", "rounds"])
def test_a_row_says_who_was_on_duty_and_why_it_was_missed(website, sort):
    night = route(checkpoints=["roof"], every="2h", within="30m")
    site = website(device(heartbeat="30s"), checkpoint(), tagged("roof", None), night)
    site.api("shift/on", "POST", "guard")
    missed = site.until("70m").items(sort)[0]["id"]
    site.api(f"{sort}/{missed}/reason", "POST", "guard", json={"reason": "With the ambulance"})
    page = site.api(f"/history/{sort}").text
    assert "On duty: <bdi>guard</bdi>" in page
    assert "With the ambulance" in page
