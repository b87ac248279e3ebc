"""The manual's site with no hardware works, and the commands make sense of it."""

import re

from click.testing import CliRunner

from tests.support.docs import toml_blocks
from tests.support.sites import site
from watchclock.main import watchclock
from watchclock_shared.site.cautions import warnings

(EXAMPLE,) = toml_blocks("installer.md")


def run(*arguments):
    return CliRunner().invoke(watchclock, list(map(str, arguments))).output


def test_the_example_is_printed_and_walked(website):
    it = website(header=EXAMPLE).with_site_file()
    addresses = re.findall(r">(http[^<]+)</pre>", it.api("/labels").text)
    assert len(addresses) == 3
    assert it.current.site.devices == []

    def doctor():
        return run("doctor", "--config", it.site_file, "--data", it.data)

    before = doctor()
    assert "No label has been scanned yet at main-gate, fuel-store, roof-door" in before

    # The story starts at 02:00 in London, as a round opens. The second walk takes two minutes.
    for minutes, address in zip([5, 12, 20, 125, 126, 127], addresses * 2, strict=True):
        it.until(f"{minutes}m")
        assert it.api("scans", "POST", "guard", json={"tag": address}).status_code == 200
        it.empty_inbox()
    it.until("5h")
    walked = sorted(it.items("rounds"), key=lambda round: round["opens_at"])
    walked = [(round["verdict"], round["flags"]) for round in walked if round["verdict"]]
    assert walked == [("done", []), ("done", ["too_fast"])]
    assert "Every checkpoint with a tag has had a check-in" in doctor()

    scenario = it.data / "scenario.toml"
    scenario.write_text(
        EXAMPLE + '[scenario]\nstart = 2026-03-09T21:00:00Z\nend = "4h"\n'
        'steps = [{ at = "65m", visit = "main-gate" }]\n'
    )
    simulated = run("simulate", scenario)
    assert "missed" in simulated
    said = before + doctor() + run("check", it.site_file) + simulated
    assert [tag for tag in it.current.site.tagged if tag in said] == []


def test_the_starters_tag_works_once_its_remarks_are_removed(tmp_path):
    path = tmp_path / "site.toml"
    run("init", "--config", path)
    assert not site(header=path.read_text()).uses_phones
    text = re.sub(
        r"# \[\[checkpoint\]\]\n(# .*\n)+", lambda m: re.sub(r"(?m)^# ", "", m[0]), path.read_text()
    )
    assert [point.id for point in site(header=text).tagged.values()] == ["roof-door"]
    assert any("Labels cannot be printed" in warning for warning in warnings(site(header=text)))
