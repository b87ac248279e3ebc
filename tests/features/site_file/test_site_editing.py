"""Changing the site file for someone who is not typing in it."""

import errno
import os
import subprocess
import sys
from codecs import BOM_UTF8
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.sites import HEADER, tagged, target
from watchclock.runtime.url_check import url_mistakes
from watchclock_shared.errors import Refusal
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.site.watch import SiteWatch
from watchclock_siteedit import rewriting
from watchclock_siteedit.editing import SiteFile

TYPED = """\
# Ours. Café!
[Site]
id = "test"
timezone = "UTC"

# The first box
[[device]]
id = "one"
token = "0123456789"

# On the roof
[[checkpoint]]
  ID  = "Roof"
  TAG = "old-secret-1"   # behind the tank
  threshold = '1h'

# The second box
[[device]]
id = "two"
token = "9876543210"
format = "mapped"
[device.map]
kind = "type"
reply = '''
[[checkpoint]]
# not a comment'''

[[checkpoint]]
id = "yard"
tag = "old-secret-2"
threshold = "1h"
# The end"""
RETAGGED = TYPED.replace("old-secret-1", "new-secret")


def retag(draft):
    draft.set("checkpoint", "roof", "tag", "new-secret")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "site").mkdir()
    path = tmp_path / "site/site.toml"
    path.write_text(TYPED)
    return path


@pytest.fixture
def file(path):
    return SiteFile(path, url_mistakes)


def identity(path):
    status = path.stat()
    return status.st_ino, status.st_uid, status.st_gid, status.st_mode


@pytest.mark.parametrize("bom", [b"", BOM_UTF8])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_what_was_asked_for_changes(path, file, bom, ending):
    def change(draft):
        retag(draft)
        draft.set("checkpoint", "roof", "name", 'The "roof"')
        draft.set("site", None, "timezone", "Asia/Tokyo")

    path.write_bytes(bom + TYPED.replace("\n", ending).encode())
    assert file.edit(change).checkpoint["roof"].name == 'The "roof"'
    expected = RETAGGED.replace("'1h'\n", '\'1h\'\nname = "The \\"roof\\""\n').replace("UTC", "Asia/Tokyo")
    assert path.read_bytes() == bom + expected.replace("\n", ending).encode()


def test_a_key_is_added_to_its_own_entry_and_can_be_removed(path, file):
    site = file.edit(lambda draft: draft.set("device", "two", "name", "Two"))
    assert site.device["two"].name == "Two"
    file.edit(lambda draft: draft.set("device", "two", "name", None))
    assert path.read_text().split() == TYPED.split()


@pytest.mark.parametrize(
    "text",
    [
        'checkpoint = [\n {id="a", tag="old-secret-2", threshold="1h"}, # one\n'
        ' {id="roof", Tag="old-secret-1", threshold="1h"},\n]\n' + HEADER,
        TYPED.replace("\n", "\r\n", 14),
        TYPED.replace("[[checkpoint]]\n  ID", '[[ "checkpoint" ]]\n  ID'),
    ],
    ids=["inline", "mixed line endings", "quoted header"],
)
def test_rarer_ways_of_writing_are_kept_too(path, file, text):
    path.write_bytes(text.encode())
    file.edit(retag)
    assert path.read_bytes().decode() == text.replace("old-secret-1", "new-secret")


def test_it_stays_the_same_file_behind_the_same_link(path, tmp_path):
    path.chmod(0o664)
    if os.getuid() == 0:
        os.chown(path, 1234, 5678)
    before = identity(path)
    link = tmp_path / "link.toml"
    link.symlink_to(path)
    SiteFile(link, url_mistakes).edit(retag)
    assert link.is_symlink()
    assert path.read_text() == RETAGGED
    assert identity(path) == before
    assert os.listdir(path.parent) == ["site.toml"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("checkpoint", "roof", "threshold", "soon"), "threshold is not a duration"),
        (("checkpoint", "roof", "tag", "old-secret-2"), "the same tag"),
        (("checkpoint", "gone", "name", "Gone"), "no longer in the site file"),
        (("notify", "phone", "url", "pigeon://loft"), "Apprise does not understand"),
    ],
)
def test_what_check_would_refuse_is_not_saved(path, file, change, words):
    path.write_text(TYPED + target())
    with pytest.raises(Refusal, match=words):
        file.edit(lambda draft: draft.set(*change))
    assert path.read_text() == TYPED + target()


def test_a_form_from_before_another_edit_is_refused(path, file):
    seen = file.version()
    path.write_text(TYPED + "\n# more")
    with pytest.raises(Refusal, match="Someone else has just changed"):
        file.edit(retag, based_on=seen)
    file.edit(retag, based_on=file.version())
    assert path.read_text() == RETAGGED + "\n# more"


def save_in_place(path):
    path.write_text(TYPED + "\n# by hand")


def save_by_renaming(path):
    save_in_place(path.with_name("draft"))
    path.with_name("draft").replace(path)


@pytest.mark.parametrize("save", [save_in_place, save_by_renaming])
def test_an_edit_by_hand_during_ours_is_kept(path, file, save):
    with pytest.raises(Refusal, match="Someone else has just changed"):
        file.edit(lambda draft: (retag(draft), save(path)))
    assert path.read_text() == TYPED + "\n# by hand"
    assert os.listdir(path.parent) == ["site.toml"]


@pytest.mark.parametrize("save", [save_in_place, save_by_renaming])
@pytest.mark.parametrize("during_sync", [1, 2, 3, 4])
def test_an_edit_by_hand_while_we_wait_for_the_disk_is_kept(path, file, monkeypatch, save, during_sync):
    syncs = iter(range(1, 10))
    monkeypatch.setattr(os, "fsync", lambda _: next(syncs) == during_sync and save(path))
    try:
        file.edit(retag)
    except Refusal:
        assert during_sync == 1
    assert path.read_text() == TYPED + "\n# by hand"
    assert os.listdir(path.parent) == ["site.toml"]


def test_edits_at_once_all_count(path):
    names = [f"point-{number}" for number in range(8)]
    path.write_text(HEADER + "".join(map(tagged, names)))

    def edit(name):
        SiteFile(path, url_mistakes).edit(lambda draft: draft.set("checkpoint", name, "area", "North"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(edit, names))
    assert path.read_text().count("North") == 8


class PowerCut(BaseException):
    pass


@pytest.mark.parametrize("step", range(1, 8))
def test_a_power_cut_at_any_step_leaves_a_whole_file_that_goes_back_to_its_owner(path, file, step):
    before = identity(path)
    steps = iter(range(1, 100))

    def with_cut(call):
        def cut_or_call(*arguments):
            if next(steps) == step:
                raise PowerCut
            return call(*arguments)

        return cut_or_call

    with pytest.MonkeyPatch.context() as patch, pytest.raises(PowerCut):
        for owner, name in [(os, "fsync"), (os, "link"), (Path, "replace")]:
            patch.setattr(owner, name, with_cut(getattr(owner, name)))
        file.edit(retag)
    survived = path.read_text()
    assert survived in (TYPED, RETAGGED)
    file.finish_interrupted_edit()
    assert path.read_text() == survived
    assert identity(path) == before
    assert os.listdir(path.parent) == ["site.toml"]


def test_a_full_disk_leaves_the_file_as_it_was(path, file, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(rewriting.os, "fsync", full)
    with pytest.raises(Refusal, match="No space left on device"):
        file.edit(retag)
    assert path.read_text() == TYPED
    assert os.listdir(path.parent) == ["site.toml"]


def test_an_edit_is_in_force_with_no_poll_and_later_ones_are_still_followed(path, tmp_path):
    watch = SiteWatch(path, tmp_path, url_mistakes)
    SiteFile(*watch.current.source).edit(retag)
    assert watch.current.site.checkpoint["roof"].tag == "new-secret"
    assert (tmp_path / LAST_GOOD).read_text() == RETAGGED
    path.write_text(TYPED)
    watch.poll()
    watch.poll()
    assert watch.current.site.checkpoint["roof"].tag == "old-secret-1"


def test_a_service_that_edits_and_prints_nothing_loads_neither_library():
    code = "import sys, watchclock_web.app; print({'tomlkit', 'segno'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
