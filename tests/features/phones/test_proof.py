"""What shows that a scan was made at the label, and what the report says of visits that came late."""

from io import BytesIO

import pytest
from PIL import Image, ImageChops

from tests.support import pdf_reading
from tests.support.forms import open_form
from tests.support.photos import jpeg, photograph
from tests.support.sites import HEADER, checkpoint, device, route, route_points, table, tag, tagged
from watchclock_web.features.phones.copies import SentPictures, likeness_of

LABEL = f"http://guard-room:8080/t/{tag('roof')}"
PICTURE = photograph(LABEL, size=(1600, 1200))


def send_photo(site, content, role="guard", **form):
    return site.api("scans", "POST", role, data=form | {"photo": (BytesIO(content), "photo.jpg")})


def send_link(site, name="roof"):
    return site.api("scans", "POST", "guard", json={"tag": tag(name)})


def changed(picture, change):
    return jpeg(change(Image.open(BytesIO(picture))), quality=70)


def test_each_visit_keeps_its_proof_and_the_report_shows_it(website):
    site = website(device(), checkpoint(), tagged()).add_people("viewer", "supervisor").until("1m").visit()
    send_photo(site.until("2m"), PICTURE)
    send_link(site.until("3m"))
    site.empty_inbox()
    site.until("4m").scan()  # as 0.2.0 stored one
    assert [each["proof"] for each in site.until("5m").items("visits")] == ["device", "photo", "link", None]
    page = site.signed_in("viewer").get("/report").text
    assert "Scans with a photograph of the label: 1." in page
    assert "with no photograph: 1 by" in page
    assert ",photo," in site.api("report?format=visits-csv").text

    compared = site.signed_in("supervisor").get("/checkpoints/roof/photographs").text
    assert compared.count('<img src="/api/v1/scans/photos/') == 1
    assert "By a link, with no photograph" in compared


@pytest.mark.parametrize(
    "copy",
    [PICTURE, changed(PICTURE, lambda same: same), changed(PICTURE, lambda each: each.resize((1024, 768)))],
    ids=["the same file", "saved again", "made smaller"],
)
def test_a_picture_that_has_been_sent_before_is_no_new_scan(website, copy):
    site = website(tagged()).add_people("viewer")
    for _ in range(2):
        assert send_photo(site, PICTURE, id="first").status_code == 200
    reply = send_photo(site.until("1h"), copy, role="admin", id="first")
    assert (reply.status_code, "sent before" in reply.json["error"]) == (422, True)
    assert len(site.items("visits")) == 1
    assert "that had been sent before" in site.signed_in("viewer").get("/history").text


def test_a_hand_that_has_moved_by_a_few_pixels_takes_a_new_picture(tmp_path):
    on_a_plain_wall = Image.new("RGB", (1600, 1200), "grey")
    on_a_plain_wall.paste(Image.open(BytesIO(PICTURE)).crop((130, 240, 730, 840)), (500, 300))
    sent = SentPictures(tmp_path)
    sent.remember("roof", likeness_of(on_a_plain_wall), "first")
    assert sent.has_served_another("roof", likeness_of(on_a_plain_wall), "second")
    assert not sent.has_served_another(
        "roof", likeness_of(ImageChops.offset(on_a_plain_wall, 3, 0)), "second"
    )


def test_where_a_photograph_is_required_a_link_is_refused(website):
    yard = table("checkpoint", id="yard", tag=tag("yard"), threshold="60m") + "photo_required = false\n"
    site = website(tagged(name="Roof door"), yard, header=HEADER + "photo_required = true\n")
    reply = send_link(site)
    assert (reply.status_code, reply.json["error"]) == (422, "Roof door needs a photograph of its label")
    assert (send_link(site, "yard").status_code, send_photo(site, PICTURE).status_code) == (200, 200)


def test_the_forms_require_it_of_a_site_or_of_one_point(website):
    site = website(tagged()).with_site_file().add_people("admin")
    admin = site.signed_in("admin")
    for typed, is_needed in [("True", True), ("", False)]:
        open_form(admin, "checkpoint/entry/roof").save(photo_required=typed)
        assert site.reload().current.site.needs_photo_at("roof") == is_needed
    open_form(admin, "site").save(photo_required="on")
    assert site.reload().current.site.needs_photo_at("roof")
    open_form(admin, "checkpoint/entry/roof").save(photo_required="False")
    assert not site.reload().current.site.needs_photo_at("roof")


def test_a_heic_file_is_named(website):
    reply = send_photo(website(tagged()), b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99))
    assert "That is a HEIC picture" in reply.json["error"]


def two_tags(website):
    points = [tagged(name, None) for name in ("roof", "pump")]
    walk = route(checkpoints=["roof", "pump"], every="2h", within="45m", shortest="10m")
    return website(*points, walk).add_people("viewer")


def test_a_backdated_scan_that_takes_a_flag_away_is_listed(website):
    site = two_tags(website).until("30m").scan().scan("pump").until("31m").scan(age="20m").until("90m")
    (listed,) = site.patrol_report().changed_verdicts
    assert (listed.verdict, listed.without, listed.flags, listed.flags_without) == (
        "done",
        "done",
        [],
        ["too_fast"],
    )
    assert (
        "Without this scan it would have the flag “too fast”" in site.signed_in("viewer").get("/report").text
    )


def test_a_scan_of_uncertain_time_is_marked_and_listed_though_it_came_at_once(website):
    site = two_tags(website).until("10m").scan().until("30m").scan("pump", time_uncertain=True).until("90m")
    (listed,) = site.patrol_report().changed_verdicts
    assert (listed.without, [scan.checkpoint for scan in listed.scans]) == ("missed", ["pump"])
    viewer = site.signed_in("viewer")
    for path in ("/report", "/history", f"/rounds/{listed.round}"):
        assert "Its time is uncertain" in viewer.get(path).text


def test_a_devices_backdated_check_ins_are_marked_and_listed_on_a_site_that_names_nobody(website):
    walk = route(checkpoints=["a", "b"], every="2h", within="45m")
    site = website(device(heartbeat="30s"), route_points("a", "b"), walk).add_people("viewer").until("80m")
    site.visit("a", happened="10m").visit("b", happened="25m").until("90m")
    report = site.patrol_report()
    (listed,) = report.changed_verdicts
    assert (listed.verdict, listed.without, [scan.by for scan in listed.scans]) == (
        "done",
        "missed",
        [None, None],
    )
    page = site.signed_in("viewer").get("/report").text
    assert "Without these 2 visits it would be “Missed”" in page
    assert "sent late" in page
    assert "By guard" not in page
    assert len(site.api("report?format=late-scans-csv").text.splitlines()) == 3
    assert "Late visits that changed a verdict" in pdf_reading.text(report)
