"""Each change of the site file is in History once, whatever was down, and the site can go back."""

import os
import shutil

import pytest

from tests.support.site_changes import LOOSENED, TIGHTENED, by_hand, recorded, versions
from tests.support.sites import START, checkpoint, device, route, tag, tagged
from tests.support.story import at
from tests.support.website import Website
from watchclock_shared.errors import Refusal
from watchclock_shared.site import versions as versions_module
from watchclock_shared.site.versions import VERSIONS, Author
from watchclock_shared.site.watch import SiteWatch
from watchclock_siteedit.editing import SiteFile, WouldRevive
from watchclock_web.core.tags import digest_of
from watchclock_web.features.site_file.editor import SiteEditor

ANN = Author("Ann", "person:ann")


def any_url(targets):
    return [None] * len(targets)


@pytest.fixture
def site(tmp_path):
    parts = [device(), checkpoint(name="East Corner"), tagged(name="Roof", threshold="2h")]
    with Website(tmp_path, *parts, route(checkpoints=["roof"], every="4h")) as website:
        yield website.with_site_file().until("10m")


def another_service(site, url_mistakes=any_url):
    return SiteWatch(site.site_file, site.data, url_mistakes, wall=lambda: site.time.now)


def tool(site):
    return SiteFile(site.site_file, any_url, versions(site))


def loosen(draft):
    draft.set("checkpoint", "east", "threshold", "90m")


def test_a_first_start_and_a_comment_record_nothing(site):
    by_hand(site, "[site]", "# Ours\n[site]")
    assert recorded(site.reload()) == []
    (only,) = versions(site).kept()
    assert versions(site).content(only.id) == site.site_file.read_bytes()


def test_a_file_with_a_mistake_is_recorded_only_once_it_is_mended(site):
    by_hand(site, new="soon")
    assert recorded(site.reload()) == []
    by_hand(site.until("20m"), "soon", "90m")
    assert recorded(site.reload()) == [("by hand", LOOSENED, at("20m"))]


def test_a_tag_replaced_in_the_browser_names_the_admin(site):
    admin = site.add_people("admin").signed_in("admin")
    admin.submit("/labels/roof/replace", old=digest_of(tag("roof")))
    assert recorded(site.reload()) == [("admin", "Roof: tag replaced", at("10m"))]


def test_a_change_shows_under_the_filter_of_its_checkpoint_or_route(site):
    admin = site.add_people("admin").signed_in("admin")
    by_hand(site)
    by_hand(site.reload(), "4h", "6h")
    site.reload().until("11m")
    east = admin.get("/history?checkpoint=east").text
    night = admin.get("/history?route=night").text
    assert LOOSENED in east and "every 4h" not in east
    assert "night: every 4h → 6h" in night and LOOSENED not in night


def test_a_change_to_many_checkpoints_shows_under_each_with_its_own_line(website):
    points = [checkpoint(f"p{number}", threshold=f"{number + 10}m") for number in range(30)]
    it = website(device(), *points, checkpoint("p")).with_site_file().until("1m")

    def loosen_all(draft):
        for number in range(30):
            draft.set("checkpoint", f"p{number}", "threshold", "90m")

    tool(it).edit(loosen_all, author=ANN)
    it.reload().until("2m")
    assert "p29: threshold 39m → 90m" in it.api("/history?checkpoint=p29").text
    assert "changed the site file" not in it.api("/history?checkpoint=p").text


def test_many_services_and_restarts_record_it_once(site):
    other = another_service(site)
    by_hand(site)
    other.poll()
    other.poll()
    site.reload().restart_timer(site.time.now)
    another_service(site)
    assert recorded(site.reload()) == [("by hand", LOOSENED, at("10m"))]


def test_an_edit_made_and_undone_while_the_timer_saw_neither_is_kept_with_its_times(site):
    other = another_service(site)
    for when, old, new in [("20m", "60m", "90m"), ("30m", "90m", "60m")]:
        by_hand(site.until(when), old, new)
        other.poll()
        other.poll()
    site.restart_timer(at("40m"))
    assert recorded(site) == [("by hand", LOOSENED, at("20m")), ("by hand", TIGHTENED, at("30m"))]


@pytest.mark.parametrize("is_an_upgrade", [False, True])
def test_an_edit_while_all_was_stopped_is_dated_by_the_file(site, is_an_upgrade):
    by_hand(site.until("40m"))
    os.utime(site.site_file, (at("25m") // 1000,) * 2)
    if is_an_upgrade:
        shutil.rmtree(site.data / VERSIONS)
        os.utime(site.data / "last-good-site.toml", (START // 1000,) * 2)
    another_service(site)
    assert recorded(site.reload()) == [("by hand", LOOSENED, at("25m"))]


def test_a_slow_service_does_not_note_a_file_that_has_been_saved_again(site):
    def save_again_meanwhile(targets):
        site.site_file.write_text(newest)
        site.reload()
        return any_url(targets)

    slow = another_service(site, save_again_meanwhile)
    newest = site.site_file.read_text().replace("60m", "90m")
    by_hand(site, "[[device]]", "[[notify]]\nid = 'phone'\nurl = 'json://127.0.0.1:9'\n[[device]]")
    slow.poll()
    slow.poll()
    assert not slow.current.site.targets
    assert [version.lines for version in versions(site).kept()] == [[LOOSENED], []]


def test_a_tool_signs_its_own_edit_and_not_one_by_hand_just_before(site):
    by_hand(site, "4h", "6h")
    tool(site).edit(loosen, author=Author("watchclock import"))
    assert [each[:2] for each in recorded(site.reload())] == [
        ("by hand", "night: every 4h → 6h"),
        ("watchclock import", LOOSENED),
    ]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("step", range(1, 11))
def test_an_edit_killed_at_any_step_is_recorded_once_under_its_author_if_it_was_saved(site, step):
    steps = iter(range(1, 100))

    def sync(_):
        if next(steps) == step:
            raise Killed

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(os, "fsync", sync)
        tool(site).edit(loosen, author=ANN)
    was_saved = "90m" in site.site_file.read_text()
    another_service(site.until("20m"))
    by_hand(site)
    expected = ("Ann", LOOSENED, at("10m")) if was_saved else ("by hand", LOOSENED, at("20m"))
    assert recorded(site.reload()) == [expected]


def test_a_change_that_a_full_disk_kept_out_is_noted_later(site):
    def full(*_):
        raise OSError(28, "No space left on device")

    by_hand(site)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(versions_module, "write_whole", full)
        site.reload()
    assert site.current.site.checkpoint["east"].threshold == 90 * 60_000
    for _ in range(11):
        site.reload()
    assert [each[1] for each in recorded(site)] == [LOOSENED]


def test_a_preview_saves_nothing(site):
    before = site.site_file.read_bytes()
    preview = tool(site).preview(loosen)
    assert preview.lines == [LOOSENED]
    assert preview.site.checkpoint["east"].threshold == 90 * 60_000
    assert site.site_file.read_bytes() == before
    assert recorded(site.reload()) == []


def test_the_sites_id_is_not_changed(site):
    with pytest.raises(Refusal, match="id cannot be changed from here"):
        tool(site).edit(lambda draft: draft.set("site", None, "id", "other"))


def test_going_back_is_a_change_and_revives_no_secret_unasked(site):
    file = tool(site)
    typed = site.site_file.read_bytes()
    file.edit(lambda draft: draft.set("checkpoint", "roof", "tag", "a-newer-tag"), author=ANN)
    latest, first = versions(site).kept()
    assert (latest.author, latest.lines) == (ANN, ["Roof: tag replaced"])
    with pytest.raises(WouldRevive) as refused:
        file.go_back(first.id, ANN)
    preview = file.preview_going_back(first.id)
    assert refused.value.revived == preview.revived == ["Roof: its old tag would be in use again"]
    file.go_back(first.id, ANN, preview.based_on, preview.revived)
    assert site.site_file.read_bytes() == typed
    assert recorded(site.reload())[1:] == [
        ("Ann", "Went back to an earlier version\nRoof: tag replaced", at("10m"))
    ]


@pytest.mark.parametrize(("limit", "value", "kept"), [("COPIES_KEPT", 3, 3), ("COPIES_BYTES", 1, 1)])
def test_versions_are_bounded_and_private_and_history_misses_none(site, monkeypatch, limit, value, kept):
    monkeypatch.setattr(versions_module, limit, value)
    (first,) = versions(site).kept()
    for hours in range(2, 7):
        tool(site).edit(lambda draft, hours=hours: draft.set("checkpoint", "east", "threshold", f"{hours}h"))
    assert len(versions(site).kept()) == kept
    assert {path.stat().st_mode & 0o077 for path in versions(site).files()} == {0}
    assert len(recorded(site.reload())) == 5
    with pytest.raises(Refusal, match="no longer kept"):
        tool(site).go_back(first.id, ANN)


def test_a_page_can_preview_list_and_go_back_as_its_admin(site):
    editor = site.app.extensions["watchclock"].part(SiteEditor)
    assert editor.preview(loosen).lines == [LOOSENED]
    by_hand(site)
    site.reload()
    first = editor.versions()[-1]
    assert editor.preview_going_back(first.id).lines == [TIGHTENED]
    with site.add_people("admin").signed_in("admin") as admin:
        admin.get("/history")  # its request stays open until the end of this block
        editor.go_back(first.id)
    assert recorded(site.reload())[-1][:2] == ("admin", f"Went back to an earlier version\n{TIGHTENED}")
