"""What a log or a viewer's banner is told of a mistake: its line and key, and never a value."""

import json
import re

import pytest

from tests.support.sites import HEADER, checkpoint, device, site, table, target, watcher
from watchclock_shared.features.alarms.site import Alarm
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device, Mapping
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site import model
from watchclock_shared.site.mistakes import SiteMistakes
from watchclock_shared.site.watch import SiteWatch

TABLES = {
    model.Settings: HEADER,
    Device: HEADER + device(),
    Mapping: HEADER + device(format="mapped") + "[device.map]\nkind = 'type'\n",
    Checkpoint: HEADER + device() + checkpoint(),
    Alarm: HEADER + table("alarm", kind="fall"),
    Watcher: HEADER + watcher(),
    model.Target: HEADER + target(),
    model.Key: HEADER + table("key", id="script", token="0123456789abcdef"),
}
SECRETS = [
    "hunter2hunter2",
    "admin:hunter2@192.0.2.10:80",
    "mqtt://guard:hunter2@broker/path",
    "ntfys://ntfy.example/hunter2",
    "http://guard:[hunter2]@host",
    "http://guard:hunter2\uff03@host",
    'x" is not hunter2" is not\nhunter2',
    "hunter 22:00-06:00",
]


def told(text):
    with pytest.raises(SiteMistakes) as refused:
        site(header=text)
    return str(refused.value)


@pytest.mark.parametrize("shape", TABLES)
def test_no_value_under_any_key_is_repeated(shape):
    refusals = []
    for name, field in shape.model_fields.items():
        key = field.alias or name
        others = re.sub(rf"(?m)^{key} = .*\n(?![^\0]*^\[)", "", TABLES[shape])
        for secret in map(json.dumps, SECRETS):
            for value in (secret, f"[{secret}]", f"{{ {secret} = 1 }}"):
                try:
                    site(header=f"{others}{key} = {value}\n")
                except SiteMistakes as mistakes:
                    refusals.append(str(mistakes))
    assert len(refusals) > len(shape.model_fields)
    assert [text for text in refusals if "hunter" in text or ": line " not in text] == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("token = hunter2", "the line for token is not valid TOML: put the value in straight quotes"),
        ('token = "hunter2', "a quote is not closed"),
        ("token = 'hunter2", "a quote is not closed"),
        ('token = """hunter2', "a quote is not closed"),
        ('token = "hunter2\\q"', "a backslash"),
        ('token = "hun"ter2"', "something follows the value"),
        ("token = 2hunter", "something follows the value"),
        ("token =", "it has no value"),
        ("token = \u201chunter2\u201d", "retype the left double quotation mark"),
        ("token: hunter2", 'write it as key = "value"'),
        ("hunter2", "this line is not valid TOML"),
        ("id = 'hunter2'", "already set above"),
        ("map = { hunter2 = 1, hunter2 = 2 }", "a key appears twice"),
        ("[[hunter2]", "matching brackets"),
        ("[site]", "already in the file"),
        ("hunter2 = 'token'", "unknown key; the keys here are"),
        ("[hunter2]", "unknown key; the keys here are"),
        ("password = 'hunter2'", 'unknown key "password"'),
        ("probe = 'admin:hunter2@192.0.2.10:80'", "probe is not a host and port; write it like"),
        ("address = 'hunter2'", "address must be an IP address"),
        ("Heartbeat = 'hunter2'", "heartbeat is not a duration"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_typo_is_told_by_its_line(line, words, ending):
    text = told(f'{HEADER}\n[[device]]\nid = "box"\n{line}\nformat = "native"\n'.replace("\n", ending))
    assert text.startswith("site.toml: line 8: ")
    assert words in text
    assert "hunter" not in text


def test_an_address_with_a_password_cannot_become_a_name():
    assert "name holds an address with a password" in told(HEADER + device(name="rtsp://admin:hunter2@cam"))
    assert site(device(name="rtsp://cam:554/live")).devices


def test_lines_are_found_past_text_that_looks_like_tables_and_in_lists():
    text = """checkpoint = [
  { id = "a", rule = "job", token = "0123456789", threshold = "1h" },  # [[device]] it's
  { id = "b", rule = "job", token = "9876543210", threshold = "soon" },
]
[site]
id = "test"
timezone = "UTC"
[[device]]
id = "one"
[device.map]
kind = "type"
reply = '''
[[device]]
'''
[[device]]
id = "two"
map."kind" = "["
"""
    assert re.findall(r"line (\d+)", told(text)) == ["3", "17"]


def test_the_banner_and_the_log_name_only_an_entry_that_is_in_use(tmp_path, caplog):
    path = tmp_path / "site.toml"
    path.write_text(HEADER + device())
    watch = SiteWatch(path, tmp_path, lambda _: [])
    path.write_text(HEADER + device(probe="hunter2") + table("device", id="hunter2hunter2", token="cam"))
    watch.poll()
    watch.poll()
    assert watch.current.error.startswith('site.toml: line 9: [[device]] "box": probe is not')
    assert "and 1 more" in watch.current.error
    assert "line 13: [[device]] number 2: token" in caplog.text
    assert "hunter2" not in watch.current.error + caplog.text
