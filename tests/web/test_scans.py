"""The endpoints that phones use."""

from io import BytesIO

import pytest
import zxingcpp
from PIL import Image

from tests.support.photos import jpeg, photograph
from tests.support.sites import HEADER, tag, tagged, welfare
from watchclock_shared.storage.inbox import Inbox
from watchclock_web.access.callers import Caller
from watchclock_web.scans.makers import pass_for
from watchclock_web.scans.tickets import ticket_for

URL = "http://guard-room:8080"
LABEL = f"{URL}/t/{tag('roof')}"


@pytest.fixture
def site(website):
    return website(tagged(name="Roof door"), welfare(), header=f'{HEADER}url = "{URL}"\n').until("30m")


def scan(site, role="guard", **body):
    return site.api("scans", "POST", role, json=body)


def send_photo(site, content, **form):
    return site.api("scans", "POST", "guard", data=form | {"photo": (BytesIO(content), "photo.jpg")})


def visits(site):
    return [(each["at"][11:16], each["by"]) for each in site.items("visits", checkpoint="roof")]


def test_a_scan_is_dated_by_its_age_and_made_under_the_keys_name(site):
    reply = scan(site, tag=tag("roof"), id="1", age_seconds=600)
    assert (reply.json["checkpoint"], reply.json["name"]) == ("roof", "Roof door")
    (visit,) = site.items("visits", checkpoint="roof")
    assert (visit["by"], visit["how"]) == ("guard", "tag")
    assert visit["at"] == reply.json["at"]
    assert (visit["at"][11:16], visit["received_at"][11:16]) == ("02:20", "02:30")


def test_an_id_counts_once_for_each_sender(site):
    for role in ("guard", "guard", "admin"):
        assert scan(site, role, tag=LABEL, id=1).status_code == 200
    assert sorted(by for _, by in visits(site)) == ["admin", "guard"]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"tag": "never-heard-of-it"}, 404, "not one of this site's labels"),
        ({"tag": "http://elsewhere:8080/t/never-heard-of-it"}, 404, "another site"),
        ({"tag": "https://example.com/menu"}, 404, "not a checkpoint's label"),
        ({"tag": "http://[/t/x"}, 404, "not one of this site's labels"),
        ({"tag": tag("roof"), "age_seconds": -1}, 400, "age must not be below 0"),
        ({"tag": tag("roof"), "age_seconds": 86401}, 400, "over a day old"),
        ({"tag": tag("roof"), "age_seconds": "nan"}, 400, "The age"),
        ({"tag": tag("roof"), "made_by": "someone"}, 400, "whose this is"),
        ({"ticket": "torn"}, 400, "Scan the label again"),
        ({}, 400, 'Give either "tag"'),
    ],
)
def test_bad_input_is_named_and_stores_nothing(site, body, status, words):
    reply = scan(site, **body)
    assert reply.status_code == status
    assert words in reply.json["error"]
    assert tag("roof") not in reply.text
    assert status == 404 or reply.json["field"]
    assert Inbox(site.data).waiting() == []


def test_a_replaced_tag_is_out_of_date(site):
    site.current.site = site.current.site.model_validate(
        {"site": {"id": "test", "timezone": "UTC"}, "key": site.current.site.keys}
    )
    site.web.tick()
    reply = scan(site, tag=LABEL)
    assert reply.status_code == 404
    assert "out of date" in reply.json["error"]


def test_a_ticket_is_one_scan_at_the_time_of_opening_whoever_hands_it_in(site):
    with site.app.app_context():
        ticket = ticket_for(tag("roof"))
    site.until("40m")
    for role in ("guard", "guard", "admin"):
        assert scan(site, role, ticket=ticket).status_code == 200
        site.empty_inbox()
    assert visits(site) == [("02:30", "guard")]
    assert "over a day old" in scan(site.until("25h"), ticket=ticket).json["error"]


def test_a_scan_stays_with_the_guard_who_made_it(site):
    with site.app.app_context():
        made_by = pass_for(Caller("Aisha", "person:a", "guard"))
    assert scan(site.until("24h"), tag=LABEL, made_by=made_by, age_seconds=3600).status_code == 200
    assert visits(site) == [("01:00", "Aisha")]
    assert scan(site.until("25h"), tag=LABEL, made_by=made_by).json["field"] == "made_by"


def test_a_photograph_is_read_and_kept_for_supervisors_without_its_code(site):
    assert send_photo(site, photograph(LABEL), id="a", age_seconds="300").json["checkpoint"] == "roof"
    assert visits(site) == [("02:25", "guard")]
    (kept,) = (site.data / "pictures").iterdir()
    shown = site.api(f"scans/photos/{kept.name}", role="supervisor")
    assert zxingcpp.read_barcodes(Image.open(BytesIO(shown.data))) == []
    assert site.api(f"pictures/{kept.name}").status_code == 404


def test_a_phones_own_photograph_is_read(site):
    assert send_photo(site, photograph(LABEL, size=(3000, 2250))).status_code == 200


@pytest.mark.parametrize(
    ("labels", "status", "words"),
    [
        ([], 422, "No code can be read"),
        ([LABEL, f"{URL}/t/another-0123456789"], 422, "more than one label"),
        (["http://elsewhere/t/another-0123456789"], 404, "another site"),
    ],
)
def test_a_photograph_that_makes_no_visit_is_put_in_history_once(site, labels, status, words):
    for _ in range(2):
        reply = send_photo(site, photograph(*labels), id="a")
        assert reply.status_code == status
        assert words in reply.json["error"]
    assert visits(site) == []
    assert [event["kind"] for event in site.items("events")] == ["unread_photo"]


def claiming_size(width, height):
    """A JPEG that is small, but whose header says otherwise."""
    content = jpeg(Image.new("RGB", (8, 8)))
    at = content.index(b"\xff\xc0") + 5
    return content[:at] + height.to_bytes(2) + width.to_bytes(2) + content[at + 4 :]


@pytest.mark.parametrize(
    ("content", "status", "words"),
    [
        (lambda: b"", 400, "not a whole picture"),
        (lambda: b"<svg/>", 400, "not a whole picture"),
        (lambda: photograph(LABEL)[:9000], 400, "not a whole picture"),
        (lambda: claiming_size(9000, 9000), 413, "too many pixels"),
        (lambda: claiming_size(60_000, 60_000), 413, "too many pixels"),
        (lambda: bytes(14 << 20), 413, "the limit is 13 MB"),
    ],
)
def test_what_is_no_photograph_is_refused(site, content, status, words):
    reply = send_photo(site, content())
    assert reply.status_code == status
    assert words in reply.json["error"]


def test_only_a_welfare_check_takes_im_ok(site):
    assert site.api("checkpoints/lone/ok", "POST", "guard").status_code == 200
    assert site.api("checkpoints/roof/ok", "POST", "guard").status_code == 409
    assert site.api("checkpoints/nowhere/ok", "POST", "guard").status_code == 404
    assert [(each["checkpoint"], each["how"]) for each in site.items("visits")] == [("lone", "phone")]
