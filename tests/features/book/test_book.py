"""The occurrence book, through the API and its pages."""

import re
from io import BytesIO

import pytest
from PIL import Image

from tests.support.accounts import add_person
from tests.support.people import page_of, person
from tests.support.photos import jpeg
from tests.support.sites import HEADER, checkpoint, device, route
from watchclock_web.core.photographs import LARGEST_FILE

SMALL = jpeg(Image.new("RGB", (40, 30)))


@pytest.fixture
def site(website):
    return website(device(), checkpoint(name="East gate"), route(checkpoints=["east"], every="1h"))


def write(site, text="Gate broken", role="guard", **fields):
    return site.api("entries", "POST", role, json={"text": text} | fields)


def upload(site, *photos, **fields):
    files = [(BytesIO(photo), "photo.jpg") for photo in photos]
    return site.api("entries", "POST", "guard", data={"text": "See these", "photo": files} | fields)


def test_an_incident_is_written_released_corrected_and_closed(site):
    first = write(site, category="Incident").json
    assert first["number"] == 1
    assert first["open"]
    assert site.api("entries/1/release", "POST", "supervisor").json["released"]
    assert write(site, "It was the side gate", corrects=1).json["category"] == "incident"
    assert [each["number"] for each in site.items("entries", open="true")] == [1]
    assert [each["corrected_by"] for each in site.items("entries", released="true")] == [[2]]
    assert site.api("entries/1/close", "POST", "guard", json={"note": "Mended"}).json["closed_by"] == "guard"
    assert not site.api("entries/1/release", "DELETE", "supervisor").json["released"]


def test_a_correction_that_names_another_place_leaves_the_old_entrys_alert(website):
    site = website(device(), checkpoint(), checkpoint("west", threshold="9h")).until("70m")
    [alert] = site.items("alerts", rule="patrol")
    write(site, alert=alert["id"])
    assert write(site, corrects=1).json["alert"] == alert["id"]
    moved = write(site, corrects=1, checkpoint="west").json
    assert (moved["checkpoint"], moved["alert"]) == ("west", None)


def test_a_photograph_is_kept_small_upright_and_stripped(site):
    exif = Image.Exif()
    exif[0x0112] = 6  # taken sideways
    exif[0x010F] = "PhoneMaker"
    assert upload(site, jpeg(Image.new("RGB", (4000, 3000)), exif=exif), corrects="").json["photos"] == 1
    kept = site.api("entries/1/photos/1", role="viewer").data
    assert Image.open(BytesIO(kept)).size == (1200, 1600)
    assert b"PhoneMaker" not in kept


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"text": " \n"}, "text", "The text is required"),
        ({"text": "x" * 4001}, "text", "an entry holds 4,000"),
        ({"category": "x" * 41}, "category", "40"),
        ({"happened_at": "2026-03-09T11:00"}, "happened_at", "in the future"),
        ({"happened_at": "2016-03-09T11:00"}, "happened_at", "over a year ago"),
        ({"happened_at": "teatime"}, "happened_at", "teatime"),
        ({"corrects": 7}, "corrects", "There is no entry 7"),
        ({"corrects": 10**30}, "corrects", "number of the corrected entry"),
        ({"checkpoint": "moon"}, "checkpoint", "No checkpoint"),
        ({"alert": "nothing"}, "alert", "no such alert"),
        ({"round": "night.1.1"}, "round", "no such round"),
        ({"made_by": "someone"}, "made_by", "whose this is"),
    ],
)
def test_bad_input_is_named_and_uses_no_number(site, fields, field, words):
    reply = write(site, **fields)
    assert reply.status_code == 400
    assert reply.json["field"] == field
    assert words in reply.json["error"]
    assert write(site).json["number"] == 1


def test_a_bad_upload_is_named_and_stores_nothing(site):
    assert "Photograph 2: That is not a whole picture" in upload(site, SMALL, b"%PDF-1.7").json["error"]
    assert "up to 5 photographs" in upload(site, *[SMALL] * 6).json["error"]
    assert "the limit is 13 MB" in upload(site, SMALL + bytes(LARGEST_FILE)).json["error"]
    assert site.items("entries") == []


def test_a_double_tap_is_one_entry_and_the_same_words_later_are_another(site):
    assert [write(site).json["number"] for _ in range(2)] == [1, 1]
    assert write(site, role="supervisor").json["number"] == 2
    assert write(site.until("3s")).json["number"] == 3
    assert [upload(site, SMALL).json["number"] for _ in range(2)] == [4, 4]


def test_an_id_is_its_writers_own_and_lasts(site):
    write(site, id=1)
    assert write(site, id=1, role="admin").json["number"] == 2
    assert write(site, id=2).json["number"] == 3
    assert write(site.until("2d"), id=1).json["number"] == 1


def test_an_entry_that_waited_on_a_phone_is_dated_by_its_age(site):
    entry = write(site.until("3h"), age_seconds=7200).json
    assert entry["happened_at"] == entry["written_at"] == "2026-03-09T03:00:00Z"
    assert entry["received_at"] == "2026-03-09T05:00:00Z"
    assert "It arrived late" in site.api("/history").text


def test_a_second_closing_note_is_not_dropped_in_silence(site):
    write(site, category="incident")
    closings = [site.api("entries/1/close", "POST", json={"note": note}) for note in ("A", "A", "B")]
    assert [reply.status_code for reply in closings] == [200, 200, 409]


def test_the_shared_login_asks_who_is_writing(site):
    site.add_people("admin", "guard")
    add_person(site.data, "Wall", "guard")
    site.signed_in("admin").submit(page_of(site, "Wall"), do="share")
    wall = site.signed_in("Wall")
    headers = {"X-CSRFToken": wall.csrf_token()}
    assert wall.post("/api/v1/entries", json={"text": "Hello"}, headers=headers).status_code == 428
    headers["X-Acting-As"] = person(site, "guard").author_id
    assert wall.post("/api/v1/entries", json={"text": "Hello"}, headers=headers).json["by"] == "guard"


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("", [3, 2, 1]),
        ("checkpoint=east", [2, 1]),
        ("route=night", [2, 1]),
        ("person=supervisor", [3]),
        ("to=2026-03-09T10:30", [1]),
        ("words=ТЕЧЬ+100%25", [3]),
        ("open=1", [2]),
        ("released=no", [3, 2]),
    ],
)
def test_history_filters_entries_with_all_else(site, query, numbers):
    write(site.until("1h"), checkpoint="East gate", happened_at="2026-03-09T10:10")
    write(site, "1000 wasps", category="incident", round=site.items("rounds")[0]["id"])
    write(site, "Течь, 100% sure", role="supervisor")
    site.api("entries/1/release", "POST")
    assert re.findall(r">Entry (\d+)</a> by", site.api(f"/history?{query}").text) == list(map(str, numbers))


def test_text_stays_text_on_every_page(site):
    alert = site.raise_alarm("lobby")
    write(site, "<i>text</i>", category="<i>'sort", alert=alert)
    write(site, "<i>more</i>", corrects=1)
    for path in ("/history", "/entries/1", "/entries/2", f"/alerts/{alert}"):
        page = site.api(path).text
        assert "&lt;i&gt;text" in page
        assert "&lt;i&gt;more" in page
        assert "<i>" not in page


def test_a_site_with_no_entries_shows_a_guard_one_button_and_a_viewer_nothing(site):
    assert site.api("/history", role="guard").text.count("data-write=") == 1
    assert "entr" not in site.api("/history", role="viewer").text.lower()


def test_pruning_spares_an_open_incident_with_its_corrections_and_frees_no_number(website):
    site = website(device(), header=HEADER + 'keep_history = "40d"\n')
    upload(site, SMALL, category="incident")
    write(site, corrects=1)
    upload(site, SMALL)
    for day in range(1, 43):
        site.until(f"{day}d").timer.tick()
    assert [each["number"] for each in site.items("entries")] == [1, 2]
    assert [site.api(f"entries/{number}/photos/1").status_code for number in (1, 3)] == [200, 404]
    assert write(site).json["number"] == 4
