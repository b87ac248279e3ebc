"""What `check`, `doctor`, `simulate` and the starter file make of routes."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.sites import HEADER, START, device, route, route_points, site
from watchclock.commands.doctor import examine
from watchclock.commands.next_rounds import say_next_rounds
from watchclock.main import watchclock
from watchclock.options import Options

PARTS = [device(heartbeat="30s"), route_points()]


def run(*arguments):
    return CliRunner().invoke(watchclock, list(map(str, arguments)))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (
            {"duty": "22:00-06:00", "every": "2h", "within": "45m"},
            "22:00, due 22:45; Tue 10 Mar 00:00, due 00:45; Tue 10 Mar 02:00, due 02:45.",
        ),
        (
            {"duty": "22:00-06:00", "times": 3},
            "3 from 22:00, the last due Tue 10 Mar 06:00; 3 from Tue 10 Mar",
        ),
        ({"duty": "holiday 08:00-20:00"}, "no round to come"),
    ],
)
def test_a_routes_next_rounds_are_said(keys, said):
    it = site(*PARTS, route(**keys))
    assert said in say_next_rounds(it.routes[0], it, START)


def test_the_starters_route_is_off_and_works_once_it_is_turned_on_as_it_says(tmp_path):
    path = tmp_path / "site.toml"
    run("init", "--config", path)
    assert "route" not in run("check", path).output.replace(str(path), "").lower()
    text = path.read_text()
    (block,) = re.findall(r"^# \[\[route\]\]\n.*?\n\n", text, re.MULTILINE | re.DOTALL)
    text = text.replace(block, re.sub(r"(?m)^# ", "", block))
    path.write_text(re.sub(r'(?m)^threshold = "60m".*', "", text))
    output = run("check", path).output
    assert 'Route "night" has 4 points. Next rounds: ' in output
    assert "5 checkpoints, 1 route," in output


def test_doctor_names_the_points_of_a_route_that_have_never_been_seen(story, tmp_path):
    config = tmp_path / "site.toml"
    config.write_text(HEADER + "".join(PARTS) + route(shortest="2m"))
    options = Options(config=config, data=tmp_path, host="127.0.0.1", web_port=1, ingest_port=2)

    def finding():
        return next(each for each in examine(options) if each.text.startswith("Route"))

    told = story(*PARTS, route()).visit("north").until("1m")
    assert finding().grade == "warn"
    assert "never had a check-in at east, south," in finding().text
    told.visit("east").visit("south").until("2m")
    assert finding().grade == "ok"


def test_simulate_can_mute_a_route_and_names_the_points_of_a_round(tmp_path):
    def simulate(muted):
        path = Path(tmp_path, "scenario.toml")
        steps = f'[{{ at = "1m", visit = "north" }}, {{ at = "2m", mute_route = "{muted}", until = "9m" }}]'
        timeline = f'[scenario]\nstart = 2026-03-09T10:00:00\nend = "6m"\nsteps = {steps}\n'
        path.write_text(HEADER + device() + route_points() + route(every="1h", within="5m") + timeline)
        return run("simulate", path)

    assert simulate("night").output.splitlines()[1:] == [
        "  round night: due 10:05 (5m), excused, 1 visited",
        "      From 10:00 to 10:05. Excused: east, south.",
    ]
    assert 'step 2 names "north"; use one of: night' in str(simulate("north").exception)
