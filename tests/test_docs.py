"""The manual stays true to the product."""

import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.support.docs import toml_blocks
from tests.support.mosquitto import PROJECT
from watchclock.simulation.play import judge_scenario
from watchclock.simulation.scenario import Scenario, load_scenario
from watchclock_shared.site import model
from watchclock_shared.site.load import parse_site

PAGES = [*sorted(PROJECT.glob("*.md")), *sorted((PROJECT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|<img src=")((?!http)[^)"]+)', page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings], (
                link
            )


def test_the_reference_is_up_to_date_with_the_code():
    check = [sys.executable, PROJECT / "scripts/update-reference", "--check"]
    finished = subprocess.run(check, capture_output=True, text=True)
    assert (finished.returncode, finished.stderr) == (0, "")


def test_the_reference_has_every_table_of_the_site_file():
    made = re.findall(r"update-reference: keys (\w+)", (PROJECT / "docs/reference/site-file.md").read_text())
    assert set(made) == {field.alias or name for name, field in model.Site.model_fields.items()}


def test_the_changelog_starts_with_this_release():
    assert re.search("^## (.*)", (PROJECT / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == version(
        "watchclock"
    )


def test_the_example_site_and_scenario_do_what_they_say():
    scenario = parse_site("".join(toml_blocks("reference/site-file.md")).encode(), Path("example"), Scenario)
    outcomes, differences = judge_scenario(scenario)
    assert len(outcomes) == 1
    assert differences == []


@pytest.mark.parametrize("name", ["condominium", "warehouse"])
def test_the_examples_of_rounds_do_what_they_say(name):
    scenario = load_scenario(PROJECT / f"examples/{name}.toml")
    assert scenario.expect.rounds
    assert judge_scenario(scenario)[1] == []


def test_the_site_with_no_cameras_is_whole():
    home = parse_site(toml_blocks("reference/jobs-and-watchers.md")[0].encode(), Path("example"), model.Site)
    assert home.devices == []
    assert list(home.checkpoint) == ["backup"]
    assert list(home.watcher) == ["certificates"]
