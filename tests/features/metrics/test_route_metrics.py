"""What Prometheus, the AsyncAPI document and the Setup page know of routes."""

import json

import jsonschema
import pytest

from tests.support.sites import checkpoint, device, route, route_points, target


@pytest.fixture
def site(website):
    night = route(name="Night round", duty="10:00-18:00", every="20m", within="5m")
    return website(device(heartbeat="30s"), route_points(), checkpoint("west"), night, target(prompts=True))


def series(site, name):
    lines = site.api("/metrics").text.splitlines()
    pairs = (line.split(" ") for line in lines if line.startswith(f"watchclock_{name}{{"))
    return {tuple(labels.split('"')[1::2]): float(number) for labels, number in pairs}


def state(site):
    (found,) = [state for (_, state), number in series(site, "route_state").items() if number]
    assert found == site.items("routes")[0]["state"]
    return found


def test_rounds_are_counted_from_zero_and_the_state_is_the_apis(site):
    zeros = {("night", verdict): 0 for verdict in ("done", "missed", "unverified", "excused")}
    assert series(site.until("1m"), "rounds_total") == zeros
    assert state(site) == "open"
    assert state(site.visit("north").visit("east").visit("south").until("2m")) == "waiting"
    assert state(site.until("37m")) == "overdue"
    site.restart_timer(site.time.now)
    assert series(site, "rounds_total") == zeros | {("night", "done"): 1, ("night", "missed"): 1}
    site.api("routes/night/mute", "POST", json={"for": "1h", "reason": "Drill"})
    assert state(site) == "muted"


def test_a_checkpoint_with_no_threshold_is_never_shown_as_ok(site):
    assert {name for name, _ in series(site.until("6m"), "checkpoint_state")} == {"west"}
    assert len(series(site, "checkpoint_last_seen_timestamp_seconds")) == 4


def test_a_routes_retained_state_matches_the_asyncapi_document(site):
    document = site.until("1m").visit("north").until("26m").api("asyncapi.json").json
    channel = document["channels"]["state_routes"]
    retained = site.broker.retained[channel["address"].format(site="test", id="night")]
    schema = channel["messages"]["message"]["payload"] | {"components": document["components"]}
    jsonschema.validate(json.loads(retained), schema)


def test_setup_says_which_routes_wait_for_a_checkpoint_and_how_to_add_one(site):
    page = site.visit("north").event("input", "new-gate").until("1m").api("/setup").text
    assert page.count("no round can be done on “<bdi>Night round</bdi>”") == 2
    assert "add its id to a [[route]] and delete the next line.\nthreshold" in page
    assert "prompted when a round opens" in page
