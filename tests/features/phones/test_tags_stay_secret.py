"""Whoever learns a tag can check in from an armchair, so only the sheet of labels may show one."""

import logging
import re

import pytest
from click.testing import CliRunner

from tests.support.sites import HEADER, route, site, table, tag, tagged, token
from watchclock.main import watchclock
from watchclock_shared.site.mistakes import SiteMistakes

PARTS = [tagged("roof"), tagged("yard", threshold=None), route(checkpoints=["roof", "yard"], every="2h")]
WITH_URL = HEADER + 'url = "http://guard-pc.test:8080"\n'


def test_no_page_download_topic_log_or_stored_file_holds_one(website, caplog):
    caplog.set_level(logging.DEBUG)
    it = website(*PARTS, header=WITH_URL).add_people("supervisor")
    packets = []
    listener = it.broker.client()
    listener.subscribe("#", packets.append)
    listener.start()
    supervisor = it.signed_in("supervisor")

    it.until("10m")
    seen = {
        text: it.api("scans", "POST", "guard", json={"tag": text, "age_seconds": age}).text
        for text, age in [(tag("roof"), 300), (tag("yard"), 0), (tag("yard") + "x", 0), (tag("roof"), -1)]
    }
    it.until("5h")
    assert len(it.items("visits")) == 2
    alert = it.items("alerts")[0]["id"]
    round = it.items("rounds")[0]["id"]
    known = {"checkpoint": "roof", "alert": alert, "round": round, "route": "night"}
    paths = [
        re.sub(r"<(\w+)>", lambda part: str(known.get(part[1], "none")), rule.rule)
        for rule in it.app.url_map.iter_rules()
        if "GET" in rule.methods and rule.rule != "/stream"
    ]
    paths += re.findall(r'href="(/history/[^"]+)"', supervisor.get("/history").text)
    paths += re.findall(r'href="(/api/v1/report[^"]+csv[^"]*)"', supervisor.get("/report").text)
    assert any("csv" in path for path in paths)
    seen |= {path: supervisor.get(path.replace("&amp;", "&")).text for path in paths}
    seen |= {"setup": it.api("/setup").text, "log": caplog.text, "topics": repr(packets)}
    seen |= {path: repr(path.read_bytes()) for path in it.data.rglob("*") if path.is_file()}
    assert "roof" in seen["topics"]
    assert "roof" in seen["/metrics"]
    assert [where for where, text in seen.items() if "-tag-" in text] == []


def run(*arguments):
    result = CliRunner().invoke(watchclock, list(map(str, arguments)))
    return f"{result.output}{result.exception}"


MISTAKES = {
    "twice": table("checkpoint", id="shed", tag=tag("roof"), threshold="1h"),
    "malformed": table("checkpoint", id="shed", tag=tag("shed") + "!", threshold="1h"),
    "unquoted": f"[[checkpoint]]\ntag = {tag('shed')}\n",
    "as a device": table("checkpoint", id="shed", device=tag("roof"), threshold="1h"),
    "as a duration": tagged("shed", threshold=tag("shed")),
    "as an id": table("checkpoint", id=tag("shed"), tag=tag("shed"), threshold="1h"),
    "in a name": tagged("shed", name=f"Shed {tag('roof')}"),
    "on a route": route("day", [tag("roof")], every="2h"),
}


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES)
def test_no_word_about_a_mistake_holds_one(website, caplog, mistake):
    it = website(*PARTS, header=WITH_URL).with_site_file()
    it.site_file.write_text(it.site_file.read_text() + mistake)
    said = [it.reload().api("/", role="viewer").text, caplog.text]
    for command in (["check"], ["doctor", "--data", str(it.data), "--config"]):
        said.append(run(*command, it.site_file))
    with it.site_file.open("a") as file:
        file.write('[scenario]\nstart = 2026-03-09T21:00:00Z\nend = "1h"\n')
    said.append(run("simulate", it.site_file))
    assert [text for text in said if "site.toml: line" not in text or "-tag-" in text] == []


def test_a_token_is_no_tag():
    with pytest.raises(SiteMistakes, match="no secret"):
        site(
            table("key", id="script", token=token("script")),
            table("checkpoint", id="roof", tag=token("script"), threshold="1h"),
        )
