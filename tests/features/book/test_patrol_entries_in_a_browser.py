"""A guard writes in the occurrence book from his phone, whatever the Wi-Fi and the timer are doing."""

import pytest

from tests.support import sites
from tests.support.browser import expect
from tests.support.phones import ServedSite, phone_browser
from tests.support.photos import photograph
from watchclock_shared.time.durations import HOUR
from watchclock_shared.time.instants import parse_time

POINTS = [sites.tagged("roof", name="Roof door"), sites.tagged("pump", "70m", name="Pump room")]
PICTURE = photograph("a gate", size=(640, 480))


@pytest.fixture(scope="module")
def browser():
    with phone_browser() as chromium:
        yield chromium


@pytest.fixture
def site(tmp_path, held, browser):
    return held.enter_context(ServedSite(tmp_path, browser, *POINTS))


def button(phone, name):
    """After a pause, so that pressing it is not the second half of a double tap."""
    found = phone.page.get_by_role("button", name=name)
    expect(found).to_be_visible()
    phone.page.evaluate("moveClocks(1000, 1000)")
    return found


def write(phone, text, *photos):
    button(phone, "Write entry").tap()
    phone.page.get_by_label("What happened").fill(text)
    if photos:
        files = [{"name": "image.jpg", "mimeType": "image/jpeg", "buffer": each} for each in photos]
        phone.page.get_by_label("Choose photos").set_input_files(files)
        expect(phone.page.locator("#entry-photos button")).to_have_count(min(len(photos), 5))


def test_an_entry_outlasts_a_killed_page_two_days_with_no_signal_and_a_change_of_guard(site):
    phone = site.phone("Aisha").scan("roof").says("Roof door recorded")
    expect(phone.page.locator("#shift")).to_be_empty()
    expect(phone.page.get_by_role("link", name="Sign on or off")).to_be_visible()
    phone.lose_signal().scan("pump").says("1 waiting")
    write(phone, "Leak <b>under</b> the pump", *[PICTURE] * 6)
    phone.says("An entry holds 5 photographs")
    phone.page.get_by_text("Incident").tap()

    phone.reopen()
    expect(phone.page.get_by_label("What happened")).to_have_value("Leak <b>under</b> the pump")
    expect(phone.page.locator("#entry-photos canvas")).to_have_count(5)
    button(phone, "Save entry").dblclick()
    phone.says("2 waiting")

    site.is_cut = False
    site.meddle = lambda method, path, _: "drop" if path == "/api/v1/entries" else None
    phone.hurry().says("Pump room recorded").sleep("48h")
    phone.page.context.clear_cookies()
    phone.open("/login?next=/patrol").sign_in("Ben").says("1 waiting")
    replies = iter(["lose the reply"])
    site.meddle = lambda method, path, _: next(replies, None) if path == "/api/v1/entries" else None
    phone.reopen()
    phone.page.evaluate("setInterval(() => moveClocks(1000, 1000), 1000)")
    phone.says("Entry 1 (Aisha) is in the book")

    [entry] = site.items("entries")
    assert entry["text"] == "Leak <b>under</b> the pump"
    assert (entry["by"], entry["sent_by"]) == ("Aisha", "Ben")
    assert entry["category"] == "incident"
    assert entry["checkpoint"] == "pump"
    assert entry["photos"] == 5
    written, received = (parse_time(entry[name], sites.UTC, 0) for name in ("written_at", "received_at"))
    assert round((received - written) / HOUR) == 48


def test_a_refused_entry_is_mended_with_its_words_and_photographs(site):
    phone = site.phone("Aisha").scan("roof").says("Roof door recorded")
    write(phone, "x" * 4001, PICTURE, b"not a picture")
    button(phone, "Save entry").tap()
    phone.says("That has 4,001 characters")
    phone.page.get_by_label("What happened").fill("Broken hinge")
    button(phone, "Save entry").tap()
    phone.says("is not in the book").reopen().says("Photograph 2")

    button(phone, "Mend").tap()
    button(phone, "Remove photograph 2").tap()
    expect(phone.page.locator("#entry-photos button")).to_have_count(1)
    button(phone, "Save entry").tap()
    phone.says("Entry 1 is in the book")
    expect(phone.page.locator("#refused")).to_be_empty()
    [entry] = site.items("entries")
    assert (entry["text"], entry["photos"], entry["checkpoint"]) == ("Broken hinge", 1, "roof")


def test_entries_that_cannot_be_stored_hold_up_no_scan_and_no_panic(site):
    timer_is_down = (503, [("Content-Type", "application/json")], b'{"error": "The timer is down"}')
    answers = iter([timer_is_down])
    site.meddle = lambda method, path, _: next(answers, "hang") if path == "/api/v1/entries" else None
    phone = site.phone("Aisha")
    for count in (1, 2, 3):
        write(phone, f"Visitor {count}")
        button(phone, "Save entry").tap()
        phone.says(f"{count} waiting")
    phone.hurry().scan("roof").says("Roof door recorded")
    write(phone, "Half a thought")
    phone.hold_panic().says("Panic alert raised")
    button(phone, "Back").tap()
    expect(phone.page.locator("#write")).to_have_text("Finish entry")
    assert site.items("entries") == []


def test_where_people_sign_on_the_page_says_whether_this_guard_has(site):
    def sign_on(website, name):
        visitor = website.signed_in(name)
        return visitor.post("/api/v1/shift/on", headers={"X-CSRFToken": visitor.csrf_token()})

    site.do(lambda website: sign_on(website, "Ben"))
    phone = site.phone("Aisha").says("Not signed on")
    expect(phone.page.get_by_role("link", name="Sign on", exact=True)).to_have_attribute("href", "/shift")
    site.do(lambda website: sign_on(website, "Aisha"))
    phone.hurry().says("Signed on since")
