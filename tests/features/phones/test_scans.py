"""The endpoints that phones use."""

import json
from io import BytesIO

import pytest
import zxingcpp
from PIL import Image

from tests.support.photos import jpeg, photograph
from tests.support.sites import HEADER, checkpoint, device, key, table, tag, tagged, welfare
from watchclock_shared.features.phones.records import Who
from watchclock_shared.storage.inbox import Inbox
from watchclock_shared.vocabulary import ROLES
from watchclock_web.core.tags import KNOWN_TAGS, Tags, digest_of
from watchclock_web.features.phones.passes import pass_for, ticket_for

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


def replace_label(site, *parts):
    site.edit(*map(key, ROLES), *parts, header=f'{HEADER}url = "{URL}"\n').web.tick()
    return site


NEW_LABEL = table("checkpoint", id="roof", name="Roof door", tag="new-tag-0123456789", threshold="60m")


@pytest.mark.parametrize("sent_as", ["tag", "photo", "ticket"])
def test_a_scan_made_before_its_label_was_replaced_counts_and_is_marked_late(site, sent_as):
    with site.app.app_context():
        ticket = ticket_for(tag("roof"))
    replace_label(site.until("40m"), NEW_LABEL).until("70m")
    assert [alert["rule"] for alert in site.items("alerts", rule="patrol")] == ["patrol"]
    reply = {
        "tag": lambda: scan(site, tag=LABEL, age_seconds=2400),
        "photo": lambda: send_photo(site, photograph(LABEL), age_seconds="2400"),
        "ticket": lambda: scan(site, ticket=ticket),
    }[sent_as]()
    assert (reply.status_code, reply.json.get("name")) == (200, "Roof door")
    assert visits(site) == [("02:30", "guard")]
    assert [alert["reason"] for alert in site.items("alerts", rule="patrol")] == ["withdrawn"]
    assert [guard.late_scans for guard in site.patrol_report().guards] == [1]
    assert "out of date" in scan(site, tag=LABEL, age_seconds=1799).json["error"]


@pytest.mark.parametrize(
    "edited",
    [
        [NEW_LABEL, table("checkpoint", id="yard", tag=tag("roof"), threshold="60m")],
        [device(), checkpoint("roof")],
    ],
    ids=["moved to another point", "given up for a button"],
)
def test_a_scan_counts_where_its_label_was_when_it_was_made(site, edited):
    replace_label(site.until("40m"), *edited).until("50m")
    assert scan(site, tag=LABEL, age_seconds=1200).json.get("checkpoint") == "roof"
    assert visits(site) == [("02:30", "guard")]


def test_when_a_label_was_replaced_outlasts_a_restart_and_is_not_guessed_for_an_older_one(site):
    (site.data / KNOWN_TAGS).write_text(json.dumps({digest_of(tag(name)): name for name in ("roof", "old")}))
    site.web.tags = Tags(site.data)
    replace_label(replace_label(site, tagged()).until("40m"), NEW_LABEL).until("50m")
    site.web.tags = Tags(site.data)
    assert scan(site, tag=tag("roof"), age_seconds=1200).status_code == 200
    assert "out of date" in scan(site, tag=tag("old"), age_seconds=1500).json["error"]


def test_an_id_that_comes_again_with_another_label_is_another_scan(site):
    replace_label(site, tagged(), tagged("yard"))
    for name in ("roof", "yard", "roof", "yard"):
        assert scan(site, tag=tag(name), id="1").json["checkpoint"] == name
    assert sorted(each["checkpoint"] for each in site.items("visits")) == ["roof", "yard"]


@pytest.mark.parametrize(("age", "name"), [(0, "guard"), (25 * 3600, "Aisha")])
def test_a_panic_is_not_refused_for_an_old_pass_or_for_its_age(site, age, name):
    with site.app.app_context():
        made_by = pass_for(Who("Aisha", "person:a"), None)
    reply = site.until("27h").api("panic", "POST", "guard", json={"made_by": made_by, "age_seconds": age})
    assert reply.status_code == 200
    (alert,) = site.items("alerts", rule="panic")
    assert (alert["title"], alert["facts"]["late_seconds"]) == (f"Panic: {name} needs help", age)


@pytest.mark.parametrize("body", [{"made_by": "torn"}, {"age_seconds": -5}, {"age_seconds": 1e18}])
def test_a_panic_is_not_refused_for_a_torn_pass_or_a_phones_wrong_clock(site, body):
    assert site.api("panic", "POST", "guard", json=body).status_code == 200
    assert [alert["title"] for alert in site.items("alerts", rule="panic")] == ["Panic: guard needs help"]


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
        made_by = pass_for(Who("Aisha", "person:a"), None)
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
