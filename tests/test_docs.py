"""The manual stays true to the product."""

import re
from pathlib import Path

import pytest

from tests.support.docs import toml_blocks
from tests.support.mosquitto import PROJECT
from watchclock.simulation.play import judge_scenario
from watchclock.simulation.scenario import Scenario
from watchclock_shared.features.alarms.site import Alarm
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.features.tunnel.site import Tunnels
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site import model
from watchclock_shared.site.load import parse_site

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(((?!http)[^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings], (
                link
            )


@pytest.mark.parametrize(
    "table",
    [
        model.Settings,
        Device,
        Checkpoint,
        Route,
        Alarm,
        Watcher,
        model.Target,
        ScheduledReport,
        model.Key,
        WatchedSite,
        ControlRoom,
        Tunnels,
    ],
)
def test_every_key_is_described(table):
    page = (PROJECT / "docs/site-file.md").read_text().replace("[device.map]", "map")
    assert [
        key for name, field in table.model_fields.items() if f"`{(key := field.alias or name)}`" not in page
    ] == []


def test_the_example_site_and_scenario_do_what_they_say():
    scenario = parse_site("".join(toml_blocks("site-file.md")).encode(), Path("example"), Scenario)
    outcomes, differences = judge_scenario(scenario)
    assert len(outcomes) == 1
    assert differences == []


@pytest.mark.parametrize("first_block", [0, 2], ids=["condominium", "warehouse"])
def test_the_examples_of_rounds_do_what_they_say(first_block):
    site, timeline = toml_blocks("rounds.md")[first_block : first_block + 2]
    assert parse_site(site.encode(), Path("example"), model.Site).routes
    scenario = parse_site((site + timeline).encode(), Path("example"), Scenario)
    assert scenario.expect.rounds
    assert judge_scenario(scenario)[1] == []


def test_the_site_with_no_cameras_is_whole():
    home = parse_site(toml_blocks("jobs-and-watchers.md")[0].encode(), Path("example"), model.Site)
    assert home.devices == []
    assert list(home.checkpoint) == ["backup"]
    assert list(home.watcher) == ["certificates"]
