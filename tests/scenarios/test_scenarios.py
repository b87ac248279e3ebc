from pathlib import Path

import pytest
from click.testing import CliRunner

from watchclock.main import watchclock
from watchclock.simulation.play import judge_scenario, perform
from watchclock.simulation.rehearsal import Rehearsal
from watchclock.simulation.scenario import load_scenario
from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.time.durations import DAY

FOLDER = Path(__file__).parent
FILES = sorted(FOLDER.glob("*.toml"))


def changed(tmp_path, old, new, name="stale-check-in"):
    text = (FOLDER / f"{name}.toml").read_text()
    assert old in text
    (tmp_path / "changed.toml").write_text(text.replace(old, new))
    return tmp_path / "changed.toml"


def test_every_scenario_comes_out_as_expected():
    result = CliRunner().invoke(watchclock, ["simulate", *map(str, FILES)])
    assert result.exit_code == 0, result.output
    assert result.output.count("as expected") == len(FILES) >= 18


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_report_counts_the_expected_lapses(path, tmp_path):
    scenario = load_scenario(path)
    rehearsal = Rehearsal(scenario, tmp_path, scenario.start)
    perform(scenario, rehearsal)
    report = rehearsal.ask(AskReport(scenario.start - DAY, scenario.start + 2 * DAY))
    assert [row.checkpoint for row in report.items] == list(scenario.checkpoint)
    for row in report.items:
        verdicts = [
            lapse.verdict for lapse in scenario.expect.lapses or () if lapse.checkpoint == row.checkpoint
        ]
        assert (row.missed, row.unverified, row.excused) == tuple(
            map(verdicts.count, ["missed", "unverified", "excused"])
        )
        assert row.visits == sum(step.visit == row.checkpoint for step in scenario.scenario.steps)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('opened = "60m30s"', 'opened = "60m33s"'),
        ('reason = "visited"', 'reason = "withdrawn"'),
        (', resolved = "110m", reason = "visited"', ""),
        ('verdict = "missed"', 'verdict = "unverified"'),
        ('{ checkpoint = "east", from = "20m", to = "110m", verdict = "missed" },', ""),
    ],
)
def test_a_wrong_expectation_exits_1_with_the_difference(tmp_path, old, new):
    result = CliRunner().invoke(watchclock, ["simulate", str(changed(tmp_path, old, new))])
    assert result.exit_code == 1
    assert "happened, but was not expected" in result.output


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('visit = "east", happened', 'visit = "eats", happened', 'step 2 names "eats"'),
        (', every = "30s"', "", "needs every"),
        ('visit = "east", happened', 'visit = "east", mute = "east", happened', "exactly one of"),
        ('end = "120m"', 'end = "900d"', "the most is 400 days"),
        ("2026-03-09T10:00:00+08:00", '"soon"', "is not a time"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, cause):
    with pytest.raises(Refusal, match=cause):
        load_scenario(changed(tmp_path, old, new))


def test_nothing_is_judged_while_the_power_is_still_off(tmp_path):
    path = changed(
        tmp_path, 'power = "off", until = "150m"', 'power = "off", until = "300m"', "pc-switched-off"
    )
    outcomes, _ = judge_scenario(load_scenario(path))
    assert outcomes == []
