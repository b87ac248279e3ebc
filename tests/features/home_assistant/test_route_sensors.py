"""Home Assistant's sensors for routes. Their templates are rendered with Jinja, as it renders them."""

from tests.support.home_assistant import configs, readings
from tests.support.sites import HEADER, checkpoint, device, route, route_points, site

ON = HEADER + "home_assistant = true\n"
BOX = device(heartbeat="30s")
EAST = route("east", ["north", "east"], name="East side", duty="10:00-18:00", every="20m", within="5m")
PARTS = [BOX, route_points("north"), checkpoint("east"), EAST]


def test_a_route_has_its_own_sensors_and_a_point_with_no_threshold_has_no_problem_sensor(story):
    told = story(*PARTS, header=ON).until("1m")
    assert readings(told) == {
        "north last seen": "None",
        "east": "OFF",
        "east last seen": "None",
        "East side not done": "OFF",
        "East side state": "open",
        "East side last round": "None",
        "East side next round": "2026-03-09T02:20:00Z",
    }
    assert len({config["unique_id"] for config in configs(told)}) == 7
    after_missing = readings(told.until("16m"))
    assert after_missing["East side not done"] == "ON"
    assert after_missing["East side last round"] == "missed"


def test_a_round_that_we_were_blind_to_does_not_read_as_ok(story):
    told = story(*PARTS, header=ON)
    told.beating.clear()
    assert readings(told.until("16m"))["East side not done"] == "unavailable"


def test_sensors_are_taken_back_after_an_edit_even_one_made_while_the_timer_was_off(story):
    told = story(*PARTS, header=ON).until("1m")
    told.edit(BOX, route_points("north", "east"), EAST, header=ON).until("2m")
    assert "east" not in readings(told)
    told.restart_timer(told.time.now, site(BOX, checkpoint("east"), header=ON))
    assert set(readings(told.until("3m"))) == {"east", "east last seen"}
    assert "watchclock/test/state/routes/east" not in told.broker.retained
