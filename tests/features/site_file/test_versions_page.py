"""An admin sees the site file's versions, and goes back to one."""

import re
from html import unescape
from unittest import mock

import pytest
from click.testing import CliRunner

from tests.support.site_changes import LOOSENED, TIGHTENED, by_hand, recorded, versions
from tests.support.sites import HEADER, checkpoint, device, table, tag, tagged, target, token
from watchclock.main import watchclock
from watchclock_shared.site.changes import differences
from watchclock_siteedit.editing import SiteFile

NEW_TAG = "n3wt4gn3wt4gn3wt"


@pytest.fixture
def site(website):
    parts = [device(), checkpoint(name="East Corner"), tagged(name="Roof", threshold="2h")]
    return website(*parts).with_site_file().add_people("admin").until("10m")


@pytest.fixture
def admin(site):
    return site.signed_in("admin")


def edited(site, old="60m", new="90m"):
    by_hand(site, old, new)
    site.reload()


def first_version(site):
    return f"/setup/versions/{versions(site).ids()[0]}"


def fields_of(page):
    found = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
    return {name: found[name] for name in ("based_on", "secrets") if name in found}


def test_going_back_says_first_what_will_change_and_a_double_tap_does_it_once(site, admin):
    original = site.site_file.read_text()
    edited(site)
    listing = admin.get("/setup/versions").text
    assert LOOSENED in listing
    assert "changed by hand" in listing
    assert first_version(site) in listing
    page = admin.get(first_version(site))
    assert TIGHTENED in page.text
    for _ in range(2):
        assert admin.submit(first_version(site), **fields_of(page)).status_code == 302
    assert site.site_file.read_text() == original
    assert [author for author, _, _ in recorded(site.reload())] == ["by hand", "admin"]


def test_an_edit_made_meanwhile_is_noticed_and_shown(site, admin):
    edited(site)
    page = admin.get(first_version(site))
    edited(site, "'2h'", "'3h'")
    refused = admin.submit(first_version(site), **fields_of(page))
    assert refused.status_code == 409
    assert "Roof: threshold 3h → 2h" in refused.text
    assert "90m" in site.site_file.read_text()
    assert admin.submit(first_version(site), **fields_of(refused)).status_code == 302


def test_a_replaced_secret_stays_replaced_unless_the_admin_accepts_the_old_one(site, admin):
    edited(site)
    edited(site, tag("roof"), NEW_TAG)
    page = admin.get(first_version(site))
    assert "Roof: tag replaced" in page.text
    admin.submit(first_version(site), **fields_of(page))
    assert site.current.site.checkpoint["roof"].tag == NEW_TAG
    assert "90m" not in site.site_file.read_text()

    old = admin.get(f"{first_version(site)}?secrets=old")
    assert "Roof: its old tag would be in use again" in old.text
    refused = admin.submit(first_version(site), **fields_of(old))
    assert "Tick the box" in refused.text
    assert site.current.site.checkpoint["roof"].tag == NEW_TAG
    admin.submit(first_version(site), **fields_of(old), revive="yes")
    assert site.current.site.checkpoint["roof"].tag == tag("roof")
    for text in (page.text, old.text, refused.text, admin.get("/setup/versions").text):
        assert NEW_TAG not in text
        assert tag("roof") not in text


def test_addresses_go_back_while_tokens_and_logins_stay(website):
    broker = table("device", id="hub", format="frigate", mqtt="mqtt://user:stale%40@192.0.2.9")
    header = f'{HEADER}deadman = "http://192.0.2.9/right"\n'
    it = website(device(), broker, checkpoint(), target(url="json://192.0.2.9/right"), header=header)
    admin = it.with_site_file().add_people("admin").signed_in("admin")
    edited(it, "stale", "fresh")
    edited(it, token("box"), "another-token-0123456789")
    wanted = it.current.site
    edited(it, "/right", "/mistyped")
    done = admin.submit(first_version(it), **fields_of(admin.get(first_version(it))), revive="yes")
    assert differences(wanted, it.current.site) == []
    assert "but for the secrets that were replaced since" in admin.get(done.location).text


def test_a_deleted_file_is_put_back_from_the_page_or_by_init(site, admin):
    content = site.site_file.read_bytes()
    site.site_file.unlink()
    site.reload()
    assert "Go back to a good version" in admin.get("/setup").text
    page = admin.get("/setup/versions")
    assert "Put the site file back" in page.text
    admin.submit("/setup/versions/last-good", **fields_of(page))
    assert (site.site_file.read_bytes(), site.current.error) == (content, None)

    site.site_file.unlink()
    CliRunner().invoke(watchclock, ["init", "--config", str(site.site_file), "--data", str(site.data)])
    assert site.site_file.read_bytes() == content


def test_something_removed_comes_back_with_its_secret_only_by_consent(site, admin):
    SiteFile(*site.current.source).edit(lambda draft: draft.remove("checkpoint", "roof"))
    page = admin.get(first_version(site))
    assert "The removed checkpoint Roof would be back, with its tag" in page.text
    assert admin.submit(first_version(site), **fields_of(page)).status_code == 409
    assert admin.submit(first_version(site), **fields_of(page), revive="yes").status_code == 302
    assert site.current.site.checkpoint["roof"].tag == tag("roof")


def test_a_label_that_was_moved_to_another_point_leaves_only_the_old_secrets(website):
    it = website(tagged("roof"), tagged("cellar")).with_site_file()
    admin = it.add_people("admin").signed_in("admin")
    SiteFile(*it.current.source).edit(lambda draft: draft.remove("checkpoint", "cellar"))
    edited(it, tag("roof"), tag("cellar"))
    page = admin.get(first_version(it))
    assert admin.submit(first_version(it), **fields_of(page), revive="yes").status_code == 302
    assert it.current.site.checkpoint["roof"].tag == tag("roof")


@pytest.mark.parametrize("mistake", ["'soon'", "'60m"])
def test_a_broken_file_is_put_back_once_and_kept(site, admin, mistake):
    good = site.site_file.read_text()
    site.site_file.chmod(0o640)
    edited(site, "'60m'", mistake)
    broken = site.site_file.read_text()
    page = admin.get(first_version(site), follow_redirects=True)
    for _ in range(2):
        assert admin.submit("/setup/versions/last-good", **fields_of(page)).status_code == 302
    assert site.site_file.read_text() == good
    assert site.current.error is None
    (copy,) = site.site_file.parent.glob("*.broken-*")
    assert copy.read_text() == broken
    assert copy.stat().st_mode & 0o777 == 0o640
    ((author, text, _),) = recorded(site.reload())
    assert author == "admin"
    assert copy.name in text


@pytest.mark.parametrize(("folder_mode", "copy_mode"), [(0o2770, 0o664), (0o775, 0o660)])
def test_another_owner_can_read_the_copy_if_his_folder_keeps_others_out(site, admin, folder_mode, copy_mode):
    site.site_file.chmod(0o660)
    site.site_file.parent.chmod(folder_mode)
    edited(site, new="soon")
    with mock.patch("os.geteuid", return_value=site.site_file.stat().st_uid + 1):
        admin.submit("/setup/versions/last-good", **fields_of(admin.get("/setup/versions")))
    assert site.site_file.with_name("site.toml.broken-1").stat().st_mode & 0o777 == copy_mode


def test_a_broken_file_that_was_mended_meanwhile_is_left_alone(site, admin):
    edited(site, new="soon")
    page = admin.get("/setup/versions")
    by_hand(site, "soon", "90m")
    assert admin.submit("/setup/versions/last-good", **fields_of(page)).status_code == 409
    assert "90m" in site.site_file.read_text()


@pytest.mark.parametrize("typed", ["90m", "soon"])
def test_a_read_only_file_is_said_to_be_so(site, admin, typed):
    edited(site, new=typed)
    site.site_file.chmod(0o444)
    for path in ("/setup/versions", first_version(site)):
        page = admin.get(path, follow_redirects=True)
        assert "read-only" in unescape(page.text)
        assert fields_of(page) == {}


def test_history_links_here_for_admins_alone(site, admin):
    edited(site)
    site.until("11m")
    anchor = re.search(r'href="/setup/versions#([^"]+)"', admin.get("/history").text)[1]
    assert f'id="{anchor}"' in admin.get("/setup/versions").text
    assert "/setup/versions" not in site.api("/history", role="supervisor").text
