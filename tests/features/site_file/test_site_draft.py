"""A draft changes what it is asked to, and leaves every other line as it was typed."""

import tomllib
from codecs import BOM_UTF8
from datetime import date
from pathlib import Path
from random import Random

import pytest

from tests.support.sites import HEADER, tagged
from watchclock_shared.errors import Refusal
from watchclock_shared.site.load import parse_site
from watchclock_shared.site.model import Site
from watchclock_siteedit.draft import Draft

WITH_HEADERS = """\
# About the file
[Site]
id = "test"
timezone = "UTC"

# ---- Devices ----

# own:one
[[Device]]
id = "one"
token = "token-of-one"
format = "mapped"
# about the map of own:one
[Device.Map]
KIND = "type"
[Device.Map.kinds]
Fire = "fire"

# own:roof
[[checkpoint]]
  ID  = "roof"  # own:roof
  TAG = "tag-of-roof"
  Name = '''
[[checkpoint]]
# not a comment'''
  threshold = '1h'
# area = "own:roof"

[[alarm]]
kind = "fire"
# own:two
[[Device]]
id = "two"
token = "token-of-two"
format = "mapped"
map.kind = "type"

[[Device]]
id = "three"
token = "token-of-three"
format = "mapped"
map = { kind = "type", source = "camera" }

[[alarm]]
kind = "smoke"

[[checkpoint]]
id = "yard"
tag = "tag-of-yard"
threshold = "1h"

# The end"""
INLINE = """\
# About the file
site.id = "test"
Checkpoint = [ # all of them
  # own:roof
  {id="roof", Tag="tag-of-roof", threshold="1h"}, # own:roof

  # ---- Outside ----

  { id = "yard", tag = "tag-of-yard", threshold = "1h", name = "a # }, b" } # own:yard
]
site.timezone = "UTC"
alarm = [{kind="fire"}, {kind="smoke"}]
device = []
# The end
"""
STRAY_MAP = f"""\
{HEADER}
[[device]]
id = "one"
token = "token-of-one"
format = "mapped"

[[checkpoint]]
id = "roof"
tag = "tag-of-roof"
threshold = "1h"

[device.map]
kind = "type"
"""
TEXTS = [
    'a "b"',
    "it's",
    "two\nlines",
    "cr\r\nlf",
    "back\\slash",
    "# no",
    "[[key]]",
    "\x1b\x7f\x00.",
    "é\u2028中😀",
    '"""',
]


def parse(content):
    return parse_site(content, Path("site.toml"), Site)


def draft_of(text):
    return Draft(text.encode(), parse(text.encode()))


def lowered(values, depth=0):
    if isinstance(values, list):
        return [lowered(each, depth) for each in values]
    if isinstance(values, dict) and depth < 3:
        return {key.lower(): lowered(each, depth + 1) for key, each in values.items()}
    return values


def new_map(random):
    kinds = {"kinds": {random.choice(["Fire", "fire", "a.b"]): "fire"}} if random.random() < 0.5 else {}
    return {"kind": random.choice(["type", "event"]), **kinds}


def new_entry(random, table, name):
    return {
        "checkpoint": {"id": name, "tag": f"tag-of-{name}", "threshold": "2h", "name": random.choice(TEXTS)},
        "device": {"id": name, "token": f"token-of-{name}", "format": "mapped", "map": new_map(random)},
        "alarm": {"kind": "person", "source": name},
    }[table]


def new_keys(random, table):
    text = random.choice([*TEXTS, None, None])
    duty = random.choice([None, ["mon 22:00-06:00", "sat 08:00-09:00"]])
    return random.choice(
        {
            "site": [
                {"name": text},
                {"holidays": [date(2027, 1, 1)], "home_assistant": True, "keep_backups": 3},
            ],
            "checkpoint": [{"name": text}, {"area": text, "duty": duty, "threshold": "90m"}],
            "device": [{"name": text}, {"map": new_map(random)}, {"map.reply": text}, {"map.source": None}],
            "alarm": [{"title": text, "duty": duty}],
        }[table]
    )


def set_in(entry, values):
    for key, value in values.items():
        *outer, name = key.split(".")
        holder = entry[outer[0]] if outer else entry
        holder.pop(name, None)
        if value is not None:
            holder[name] = value


def do_something(random, draft, expected, name):
    """To both the draft and the plain values."""
    table = random.choice(["site", "checkpoint", "device", "alarm"])
    values = new_keys(random, table)
    if table == "site":
        draft.update(table, None, values)
        set_in(expected[table], values)
        return
    entries = expected.setdefault(table, [])
    verb = random.choice(["add", "update", "update", "remove", "move"]) if entries else "add"
    if verb == "add":
        entries.append(new_entry(random, table, name))
        draft.add(table, entries[-1])
        return
    position = random.randrange(len(entries))
    which = entries[position].get("id", position)
    if verb == "update":
        draft.update(table, which, values)
        set_in(entries[position], values)
    elif verb == "remove":
        draft.remove(table, which)
        del entries[position]
    else:
        by = random.choice([-2, -1, 1])
        draft.move(table, which, by)
        entries.insert(max(position + by, 0), entries.pop(position))


def without_empty(values):
    return {table: entries for table, entries in values.items() if entries}


@pytest.mark.parametrize("text", [WITH_HEADERS, INLINE, STRAY_MAP], ids=["headers", "inline", "stray map"])
def test_any_changes_give_the_expected_site_and_keep_the_comments_of_what_stays(text):
    for seed in range(100):
        random = Random(seed)
        bom = random.choice([b"", BOM_UTF8])
        ending = random.choice(["\n", "\r\n"])
        typed = bom + text.replace("\n", ending).encode()
        draft = Draft(typed, parse(typed))
        assert draft.content() == typed
        expected = lowered(tomllib.loads(text))
        for step in range(random.randrange(1, 14)):
            do_something(random, draft, expected, f"new-{step}")
        content = draft.content()
        result = content.decode("utf-8-sig")
        assert without_empty(lowered(tomllib.loads(result))) == without_empty(expected), seed
        assert Draft(content, parse(content)).content() == content
        assert content.startswith(BOM_UTF8) == bool(bom)
        assert result.count("\r\n") == (result.count("\n") if ending == "\r\n" else 0)
        for comment in [
            "# About the file",
            "# ---- Devices ----",
            "# ---- Outside ----",
            "# all of them",
            "# The end",
        ]:
            assert result.count(comment) == text.count(comment), seed
        ids = {entry["id"] for table in ("device", "checkpoint") for entry in expected.get(table, [])}
        for name in ["one", "two", "roof", "yard"]:
            assert result.count(f"own:{name}") == (text.count(f"own:{name}") if name in ids else 0), seed


@pytest.mark.parametrize("text", [WITH_HEADERS, INLINE], ids=["headers", "inline"])
def test_any_changes_leave_the_lines_of_all_other_keys_in_their_order(text):
    for seed in range(50):
        random = Random(seed)
        draft = draft_of(text)
        for step in range(6):
            table = random.choice(["checkpoint", "device"])
            draft.add(table, new_entry(random, table, f"new-{step}"))
            draft.update(table, f"new-{step}", new_keys(random, table))
            draft.set("checkpoint", "roof", "area", random.choice(TEXTS))
            if random.random() < 0.5:
                draft.remove(table, f"new-{step}")
        lines = iter(draft.content().decode().split("\n"))
        untouched = [line for line in text.split("\n") if not line.startswith(("  {", "device = ["))]
        assert all(line in lines for line in untouched), seed


def test_an_entry_is_added_after_the_last_of_its_table_or_at_the_end():
    draft = draft_of(WITH_HEADERS)
    draft.add("device", {"id": "four", "map": {"kind": "type"}, "name": "Four", "probe": None})
    draft.add("key", {"id": "grafana"})
    four = '\n[[Device]]\nid = "four"\nname = "Four"\n[Device.map]\nkind = "type"\n'
    expected = WITH_HEADERS.replace('"camera" }\n', f'"camera" }}\n{four}') + '\n\n[[key]]\nid = "grafana"'
    assert draft.content().decode() == expected


def test_an_entry_is_removed_with_its_own_comments_and_no_others():
    draft = draft_of(WITH_HEADERS)
    draft.remove("checkpoint", "roof")
    start = WITH_HEADERS.index("\n# own:roof")
    end = WITH_HEADERS.index("\n[[alarm]]")
    assert draft.content().decode() == WITH_HEADERS[:start] + WITH_HEADERS[end:]
    with pytest.raises(Refusal, match="no longer in the site file"):
        draft.set("checkpoint", "roof", "name", "Roof")


def test_an_alarm_moves_with_its_comments():
    fire = '# Fires\n[[alarm]]\nkind = "fire"\n'
    smoke = '[[alarm]]\nkind = "smoke" # rare\n'
    draft = draft_of(f"{HEADER}\n{fire}\n# Loose\n\n{smoke}")
    draft.move("alarm", 1, by=-1)
    assert draft.content().decode() == f"{HEADER}\n{smoke}\n# Loose\n\n{fire}"


def test_a_value_that_is_set_to_what_it_was_keeps_its_spelling():
    draft = draft_of(WITH_HEADERS)
    draft.update("checkpoint", "roof", {"threshold": "1h", "area": None})
    draft.set("device", "one", "map", {"kind": "type", "kinds": {"Fire": "fire"}})
    assert draft.content().decode() == WITH_HEADERS


def test_an_entry_is_found_by_its_new_id_and_in_new_content():
    draft = draft_of(HEADER)
    draft.replace(WITH_HEADERS.encode())
    draft.set("checkpoint", "yard", "id", "Court")
    draft.set("checkpoint", "court", "name", "Court")
    assert parse(draft.content()).checkpoint["court"].name == "Court"
    with pytest.raises(Refusal, match="timezone"):
        draft.replace(b'[site]\nid = "test"')


def test_a_broken_character_is_refused():
    with pytest.raises(Refusal, match="broken character"):
        draft_of(HEADER).set("site", None, "name", "\ud83d")


def test_a_thousand_entries_can_be_changed_and_added():
    draft = draft_of(HEADER + "".join(tagged(f"old-{number}") for number in range(1000)))
    for number in range(1000):
        draft.set("checkpoint", f"old-{number}", "threshold", "2h")
        draft.add("checkpoint", new_entry(Random(0), "checkpoint", f"new-{number}"))
    assert [point.threshold for point in parse(draft.content()).checkpoints] == [7_200_000] * 2000
