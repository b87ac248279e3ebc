"""Importing and exporting in the browser."""

import io
import re

import pytest

from tests.support import sites
from tests.support.spreadsheets import workbook
from watchclock_shared.site.load import load_site

PAGE = "/setup/import"


@pytest.fixture
def site(website):
    return website(sites.tagged("roof"), sites.route("night", ["roof"])).with_site_file().add_people("admin")


@pytest.fixture
def admin(site):
    return site.signed_in("admin")


def upload(admin, content, path=PAGE):
    return admin.submit(path, file=(io.BytesIO(content), "points.csv"))


def press(admin, preview, path=PAGE, **fields):
    return admin.submit(path, preview=re.search(r'name="preview" value="(.+?)"', preview.text)[1], **fields)


def saved(site):
    return load_site(site.site_file).checkpoint


def test_a_file_is_previewed_and_then_saved_under_its_admin(site, admin):
    preview = upload(admin, b"name,tag\n<b>Gate</b>,printed-0001\n")
    assert "1 checkpoint to add" in preview.text
    assert "&lt;b&gt;Gate" in preview.text
    assert "printed-0001" not in preview.text
    assert list(saved(site)) == ["roof"]
    done = press(admin, preview, default="60m")
    assert "Print the labels" in admin.get(done.location).text
    assert list(saved(site)) == ["roof", "b-gate-b"]
    assert site.current.source.versions.kept()[0].author.name == "admin"


def test_pressing_import_twice_adds_nothing_and_blames_nobody(site, admin):
    preview = upload(admin, b"name\nGate\n")
    press(admin, preview)
    first = site.site_file.read_text()
    site.until("1m")
    again = press(admin, preview)
    assert again.status_code == 200
    assert "Nothing to change" in again.text
    assert site.site_file.read_text() == first


def test_another_default_is_shown_before_it_is_saved(site, admin):
    second = press(admin, upload(admin, b"name\nGate\n"), default="route:night")
    assert "joins night (default)" in second.text
    assert "gate" not in saved(site)
    press(admin, second, default="route:night")
    assert load_site(site.site_file).route["night"].checkpoints == ["roof", "gate"]


def test_an_edit_made_meanwhile_refuses_the_import_and_previews_it_anew(site, admin):
    preview = upload(admin, b"name,threshold\nGate,2h\n")
    site.site_file.write_text(site.site_file.read_text() + sites.tagged("gate"))
    refused = press(admin, preview)
    assert refused.status_code == 409
    assert "threshold 60m → 2h" in refused.text
    assert saved(site)["gate"].threshold == 3_600_000
    press(admin, refused)
    assert saved(site)["gate"].threshold == 7_200_000


def test_one_bad_row_saves_nothing(site, admin):
    reply = upload(admin, b"name,threshold\nGate,2h\nDoor,60\n")
    assert reply.status_code == 400
    assert "Row 3" in reply.text
    assert ">Import</button>" not in reply.text


def test_a_sheet_is_chosen_without_sending_the_file_again(site, admin):
    asked = upload(admin, workbook(["name"], ["Gate"], Old=[["name"], ["Door"]]))
    assert "Several sheets" in asked.text
    press(admin, press(admin, asked, sheet="Old", again="1"), sheet="Old")
    assert list(saved(site)) == ["roof", "door"]


def test_a_preview_is_not_kept_for_ever(site, admin):
    preview = upload(admin, b"name\nGate\n")
    site.until("61m")
    assert "choose the file again" in press(admin, preview).text


@pytest.mark.parametrize(
    ("wanted", "led_to"),
    [("/start/points", "/start/points"), ("//example.test", PAGE), ("/%5Cexample.test", PAGE), ("x:y", PAGE)],
)
def test_next_leads_back_only_to_this_site(admin, wanted, led_to):
    path = f"{PAGE}?next={wanted}"
    assert press(admin, upload(admin, b"name,area\nroof,A\n", path), path).location == led_to


def test_a_file_may_be_larger_than_other_forms_but_not_past_the_limit(admin):
    assert upload(admin, b"name\nGate\n" + b"\n" * 300_000).status_code == 200
    assert "the limit is 2 MB" in upload(admin, b"x" * 3 * 2**20).text


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_download_imports_as_no_change(admin, format):
    download = admin.get(f"/setup/export?format={format}")
    assert f"test-checkpoints.{format}" in download.headers["Content-Disposition"]
    assert "Nothing to change: 1 checkpoint" in upload(admin, download.data).text


def test_columns_are_chosen_on_the_page(site, admin):
    preview = upload(admin, b"Stop,Wing,Tag\nGate,East,T-1\n")
    assert "say which has the names" in preview.text
    chosen = {"column-0": "name", "column-1": "area", "column-2": ""}
    press(admin, press(admin, preview, again="1", **chosen), **chosen)
    assert saved(site)["gate"].area == "East"


def test_a_likely_rename_must_be_answered_and_keeps_the_label(site, admin):
    press(admin, upload(admin, b"name\nBoiler Rom\n"))
    tag = saved(site)["boiler-rom"].tag
    unanswered = press(admin, upload(admin, b"name\nBoiler Room\n"))
    assert unanswered.status_code == 409
    press(admin, press(admin, unanswered, all="renamed"), **{"rename-2": "renamed"})
    assert [(each.name, each.tag) for each in saved(site).values()][1:] == [("Boiler Room", tag)]


def test_a_row_can_be_left_out_and_only_the_new_labels_are_offered(site, admin):
    left_out = {"leave-out": "3"}
    preview = press(admin, upload(admin, b"name\nGate\nSigned by Ada\n"), again="1", **left_out)
    done = press(admin, preview, **left_out)
    assert list(saved(site)) == ["roof", "gate"]
    assert 'href="/labels?checkpoint=gate"' in admin.get(done.location).text


def test_a_list_with_no_headings_keeps_its_first_row(site, admin):
    chosen = {"header-row": "0"}
    press(admin, press(admin, upload(admin, b"Lobby\nShed\n"), again="1", **chosen), **chosen)
    assert list(saved(site)) == ["roof", "lobby", "shed"]


def test_a_row_that_is_left_out_keeps_its_point_from_its_namesake(site, admin):
    press(admin, upload(admin, b"name,area\nStairs,A\n"))
    left_out = {"leave-out": "2"}
    press(
        admin,
        press(admin, upload(admin, b"name,area\nStairs,A\nStairs,B\n"), again="1", **left_out),
        **left_out,
    )
    assert [each.label for each in saved(site).values()][1:] == ["Stairs (A)", "Stairs (B)"]
