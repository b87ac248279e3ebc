"""A phone's position is evidence beside a scan or a panic, and nothing more."""

import pytest

from tests.support import sites
from tests.support.sites import tagged
from watchclock_shared.messages.evidence import Position
from watchclock_timer.features.location.rules import far_by, metres_between

ON = f"{sites.HEADER}location = true\n"
METRE = 1 / 111_195  # of latitude


def north(metres, accuracy=10):
    return {"latitude": 1.3 + metres * METRE, "longitude": 103.8, "accuracy_metres": accuracy}


def scan(it, when, **position):
    reply = it.until(when).api("scans", "POST", "guard", json={"tag": sites.tag("roof")} | position)
    assert reply.status_code == 200, reply.text
    return reply.json["at"]


def set_place(it, at):
    return it.api("checkpoints/roof/place", "POST", "supervisor", json={"at": at})


def test_distances_are_right_across_the_date_line_and_between_cities():
    assert metres_between(Position(0, 179.9995, 0), Position(0, -179.9995, 0)) == 111
    london, paris = Position(51.5074, -0.1278, 0), Position(48.8566, 2.3522, 0)
    assert round(metres_between(london, paris), -3) == 344_000


@pytest.mark.parametrize(
    ("metres", "accuracy", "far"), [(110, 5, None), (111, 5, 111), (400, 200, None), (411, 200, 411)]
)
def test_far_is_well_outside_both_its_accuracy_and_100_metres(metres, accuracy, far):
    assert far_by(Position(**north(metres, accuracy)), Position(**north(0))) == far


def test_a_far_scan_is_flagged_and_its_round_is_done_all_the_same(website):
    route = sites.route(checkpoints=["roof"], every="1h", within="10m")
    it = website(tagged(threshold=None), route, header=ON).add_people("supervisor")
    assert set_place(it, scan(it, "30m", **north(0))).status_code == 200
    scan(it, "62m", **north(2500))
    scan(it, "122m")
    visits = sorted(it.until("3h").items("visits"), key=lambda each: each["at"])
    assert [(each["far"], each["far_metres"]) for each in visits] == [
        (False, None),
        (True, 2500),
        (False, None),
    ]
    [round] = [each for each in it.items("rounds") if "T03:00" in each["opens_at"]]
    assert round["verdict"] == "done"
    supervisor = it.signed_in("supervisor")
    for page in (f"/rounds/{round['id']}", "/checkpoints/roof"):
        assert "The phone put itself 2.5 km from this point." in supervisor.get(page).text
    assert "set a point&#39;s place" in supervisor.get("/checkpoints/roof").text


def test_a_place_needs_a_good_position_and_can_be_taken_away(website):
    it = website(tagged(), header=ON)
    assert set_place(it, scan(it, "1m")).status_code == 404
    assert "good only to 900 m" in set_place(it, scan(it, "2m", **north(0, 900))).json["error"]
    at = scan(it, "3m", **north(0))
    assert it.api("checkpoints/roof/place").status_code == 404
    assert (
        it.add_people("supervisor")
        .signed_in("supervisor")
        .get("/checkpoints/roof")
        .text.count("Use as its place")
        == 1
    )
    set_place(it, at)
    assert it.api("checkpoints/roof/place").json["position"]["latitude"] == 1.3
    it.api("checkpoints/roof/place", "DELETE")
    scan(it, "4m", **north(5000))
    assert not any(each["far"] for each in it.items("visits"))


def test_nothing_is_kept_unless_the_site_has_switched_it_on(website):
    it = website(tagged())
    scan(it, "1m", **north(0))
    it.api("panic", "POST", "guard", json=north(0))
    assert "103.8" not in it.api("visits").text + it.api("alerts").text


def test_no_report_or_lapse_says_where_he_was(website):
    it = website(tagged(threshold="10m"), header=ON)
    scan(it, "1m", **north(0))
    scan(it, "30m", **north(0))
    it.until("31m")
    assert "103.8" in it.api("visits").text
    for path in ("lapses", "alerts", "report", "report?guard=key:guard"):
        reply = it.api(path)
        assert (reply.status_code, "103.8" in reply.text) == (200, False), path


def test_a_panic_is_raised_at_once_and_its_position_follows(website):
    it = website(tagged(), header=ON)
    set_place(it, scan(it, "1m", **north(0)))

    def press(when, **body):
        assert it.until(when).api("panic", "POST", "guard", json=body).status_code == 200
        return [each["detail"] for each in it.items("alerts", rule="panic")]

    assert press("2m", **north(40), is_only_position=True) == []
    assert "phone" not in press("3m", latitude="nonsense", longitude=999)[0]
    [detail] = press("3m5s", **north(40), is_only_position=True)
    assert detail.endswith("The phone was 40 m from roof, at 1.30036, 103.80000 (to within 10 m) at 10:03.")
    assert press("3m9s", **north(900), is_only_position=True, age_seconds=60) == [detail]


def test_a_scan_with_an_impossible_position_is_refused_by_its_field(website):
    reply = website(tagged(), header=ON).api("scans", "POST", json={"tag": sites.tag("roof"), "latitude": 91})
    assert (reply.status_code, reply.json["field"]) == (400, "latitude")
