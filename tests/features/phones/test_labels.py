"""The sheet of labels, and replacing a tag."""

import re
from html import unescape

import pytest

from tests.support.sites import HEADER, checkpoint, device, route, tag, tagged

URL = "http://guard-pc.test:8080"
POINTS = [
    tagged("roof", name="Roof <b>Door</b>", area="Block A"),
    tagged("yard", area="Block B"),
    tagged("pool", area="Block A"),
    device(),
    checkpoint("east", area="Block A"),
    route(checkpoints=["yard", "east", "roof"], every="2h"),
]


def header(url):
    return f'{HEADER}url = "{url}"\n' if url else HEADER


def shown(reply):
    return re.findall(r'data-checkpoint="(.+?)"', reply.text)


@pytest.fixture
def site(website):
    return website(*POINTS, header=header(URL + "/")).with_site_file()


@pytest.mark.parametrize(
    ("query", "points"),
    [
        ("", ["roof", "yard", "pool"]),
        ("checkpoint=yard", ["yard"]),
        ("area=block+a", ["roof", "pool"]),
        ("route=night", ["yard", "roof"]),
        ("route=night&area=Block+A&checkpoint=", ["roof"]),
        ("checkpoint=east", []),
    ],
)
def test_the_sheet_can_be_narrowed(site, query, points):
    reply = site.api(f"/labels?{query}")
    assert shown(reply) == points
    assert re.findall(r">(http[^<]+)</pre>", reply.text) == [f"{URL}/t/{tag(each)}" for each in points]
    assert "<b>Door" not in reply.text


@pytest.mark.parametrize("path", ["?checkpoint=gone", "?route=gone", "/gone/replace", "/east/replace"])
def test_what_is_not_there_is_said(site, path):
    assert site.api(f"/labels{path}").status_code == 404


@pytest.mark.parametrize(
    ("url", "why"),
    [
        (None, "has no url"),
        ("http://LocalHost:8080", "names localhost"),
        ("http://pc.localhost.", "the phone itself"),
        ("http://127.0.1.1:8080", "the phone itself"),
        ("http://127.1", "the phone itself"),
        ("http://0.0.0.0:8080", "the phone itself"),
        ("http://[::1]:8080", "the phone itself"),
        ("http://[::ffff:127.0.0.1]", "the phone itself"),
        ("http://guard-pc.test/?wall", "would be ignored"),
        ("http://me:secret@guard-pc.test", "holds a login"),
    ],
)
def test_nothing_is_printed_with_an_address_that_is_no_use_on_a_label(website, url, why):
    site = website(tagged(), header=header(url))
    reply = site.api("/labels")
    assert reply.status_code == 409
    assert why in reply.text
    assert 'href="/setup/edit/site' in reply.text
    assert "-tag-" not in reply.text
    assert shown(reply) == []
    assert "labels cannot be printed" in site.api("/setup").text


def test_setup_leads_to_the_labels_only_if_there_are_tags(website):
    site = website(device(), checkpoint())
    assert "/labels" not in site.api("/setup").text
    assert "No checkpoint has a label" in site.api("/labels").text
    page = site.edit(tagged(), header=header(URL)).add_people("admin").signed_in("admin").get("/setup").text
    assert 'href="/labels"' in page
    assert "Waits for the first scan of its label" in page
    assert "There is no device" not in page
    assert "Wrong tokens" not in page


def form_for(admin, point="roof"):
    page = admin.get(f"/labels/{point}/replace").text
    return dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))


def test_a_replaced_tag_is_offered_for_printing_and_the_old_one_is_out_of_date(site):
    admin = site.add_people("admin").signed_in("admin")
    before = site.site_file.read_text()
    form = form_for(admin)
    assert site.site_file.read_text() == before

    reply = admin.post("/labels/roof/replace", data=form, follow_redirects=True)
    new = re.search(r"/t/(\w{16})<", reply.text)[1]
    assert shown(reply) == ["roof"]
    assert "no longer works" in reply.text
    assert site.site_file.read_text() == before.replace(f"'{tag('roof')}'", f"'{new}'")
    assert site.api("scans", "POST", "guard", json={"tag": new}).status_code == 200
    assert "out of date" in site.api("scans", "POST", "guard", json={"tag": tag("roof")}).json["error"]


def test_a_double_tap_or_a_second_admin_replaces_once(site):
    site.add_people("admin")
    first, second = site.signed_in("admin"), site.signed_in("admin")
    first_form, second_form = form_for(first), form_for(second)
    first.post("/labels/roof/replace", data=first_form)
    once = site.site_file.read_text()
    tapped_again = first.post("/labels/roof/replace", data=first_form, follow_redirects=True)
    assert "no longer works" in tapped_again.text
    too_late = second.post("/labels/roof/replace", data=second_form, follow_redirects=True)
    assert "had already been replaced" in too_late.text
    assert shown(too_late) == ["roof"]
    assert site.site_file.read_text() == once


def test_an_edit_by_hand_that_is_not_loaded_yet_is_kept(site):
    admin = site.add_people("admin").signed_in("admin")
    form = form_for(admin)
    site.site_file.write_text(site.site_file.read_text() + tagged("shed"))
    admin.post("/labels/roof/replace", data=form)
    assert tag("roof") not in site.site_file.read_text()
    assert "shed" in shown(admin.get("/labels"))


def make_read_only(site):
    site.site_file.chmod(0o444)


def make_mistake(site):
    site.site_file.write_text(site.site_file.read_text() + "oops")


def change_id(site):
    site.site_file.write_text(site.site_file.read_text().replace('"test"', '"other"'))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [(make_read_only, "read-only"), (make_mistake, "has a mistake"), (change_id, "new id")],
)
def test_a_file_that_cannot_be_changed_is_left_and_the_page_says_why(site, spoil, words):
    admin = site.add_people("admin").signed_in("admin")
    form = form_for(admin)
    spoil(site)
    before = site.site_file.read_text()
    reply = admin.post("/labels/roof/replace", data=form)
    assert reply.status_code == 409
    assert words in unescape(reply.text)
    assert site.site_file.read_text() == before

    site.reload()
    main = admin.get("/labels/roof/replace").text.partition("<main>")[2]
    assert words in main
    assert "Replace it" not in main
