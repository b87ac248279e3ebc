"""The site's own phone, and whose the things are that a phone sends."""

import json
import re

import pytest

from tests.support.sites import HEADER, tag, tagged
from watchclock_shared.time.durations import DAY, HOUR, MINUTE

ANDROID = "Mozilla/5.0 (Linux; Android 14) Mobile"
PINS = {"Aisha": "1234", "Ben": "567890", "supervisor": "1111"}


@pytest.fixture
def site(website):
    header = f'{HEADER}url = "http://guardpc.test:8080"\n'
    return website(tagged(), header=header).add_people("admin", "supervisor", "guard")


@pytest.fixture
def admin(site):
    admin = site.signed_in("admin")
    for name, pin in PINS.items():
        admin.submit("/people", do="add", name=name, role="guard", password="")
        assert admin.submit("/people", do="pin", name=name, pin=pin).status_code == 302
    return admin


def android(site):
    phone = site.visitor()
    phone.environ_base["HTTP_USER_AGENT"] = ANDROID
    return phone


def add_to_site(admin, phone, name="Gate phone"):
    link = re.search(r"/phone/[\w-]+", admin.submit("/people/site-phone", name=name).text)[0]
    assert phone.submit(link).location == "/patrol"
    return phone


@pytest.fixture
def phone(site, admin):
    return add_to_site(admin, android(site))


def state(phone):
    return phone.get("/patrol/state").json


def holder(phone):
    return (state(phone)["guard"] or {}).get("name")


def post(phone, path, **body):
    return phone.post(f"/api/v1/{path}", json=body, headers={"X-CSRFToken": phone.csrf_token()})


def take(phone, name, pin=None, turn=None):
    about = state(phone)["phone"]
    (person,) = (each["id"] for each in about["people"] if each["name"] == name)
    return post(phone, "phone/take", person=person, pin=pin or PINS[name], turn=turn or about["turn"] + 1)


def visits(site):
    return [(each["by"], each["sent_by"]) for each in site.items("visits")]


def test_it_is_nobodys_until_taken_and_changing_hands_changes_no_cookie(site, admin, phone):
    assert (holder(phone), phone.is_signed_in) == (None, False)
    assert phone.get("/history").location.startswith("/login")
    for name in ("Aisha", "Ben"):
        reply = take(phone, name)
        assert (holder(phone), phone.is_signed_in, reply.headers.get("Set-Cookie")) == (name, True, None)
    assert admin.get("/people").text.count("With <bdi>") == 1
    assert "With <bdi>Ben</bdi>" in admin.get("/people").text


def test_a_pin_gives_no_more_than_a_guards_rights_and_a_password_gives_them_all(site, phone):
    take(phone, "supervisor")
    assert post(phone, "checkpoints/roof/mute", reason="Paint", **{"for": "1h"}).status_code == 403
    phone.sign_in("supervisor")
    assert post(phone, "checkpoints/roof/mute", reason="Paint", **{"for": "1h"}).status_code == 200
    take(phone, "Ben")
    assert holder(phone) == "Ben"


def test_a_wrong_pin_ends_the_last_guards_turn_and_five_stop_the_guessing(site, phone):
    take(phone, "Aisha")
    assert [take(phone, "Ben", "0000").status_code for _ in range(6)] == [422] * 5 + [429]
    assert holder(phone) is None
    assert "Too many wrong PINs" in take(phone, "Ben").json["error"]
    assert take(phone, "Aisha").status_code == 200
    site.until("16m")
    assert take(phone, "Ben").status_code == 200


@pytest.mark.parametrize("pin", ["123", "123456789", "12a4", "١٢٣٤"])
def test_a_pin_is_from_four_to_eight_digits(admin, pin):
    assert "from 4 to 8 digits" in admin.submit("/people", do="pin", name="Ben", pin=pin).text


def test_word_of_an_earlier_turn_that_comes_late_gives_his_pass_but_not_the_phone(site, phone):
    take(phone, "Ben", turn=2)
    made_by = take(phone, "Aisha", turn=1).json["made_by"]
    assert holder(phone) == "Ben"
    post(phone, "scans", tag=tag("roof"), made_by=made_by)
    assert visits(site) == [("Aisha", None)]


@pytest.mark.parametrize("where", ["on the phone", "at the wall", "nowhere"])
def test_once_he_is_signed_off_it_asks_who_is_next(site, phone, where):
    made_by = take(phone, "Aisha").json["made_by"]
    post(phone, "shift/on")
    site.until("1h")
    if where == "on the phone":
        assert phone.submit("/shift", note="").location == "/patrol"
    elif where == "at the wall":
        site.api("shifts/1/off", "POST")
    else:
        site.until("10h")
    assert holder(phone) is None
    assert phone.get("/shift").location.startswith("/login")
    assert post(phone, "scans", tag=tag("roof"), made_by=made_by).status_code == 200
    take(phone, "Aisha")
    assert (holder(phone), visits(site)) == ("Aisha", [("Aisha", None)])


@pytest.mark.parametrize("change", [{"do": "remove"}, {"do": "pin", "pin": "4444"}])
def test_a_change_to_the_account_takes_the_phone_from_him(admin, phone, change):
    take(phone, "Aisha")
    admin.submit("/people", name="Aisha", **change)
    assert holder(phone) is None


def test_a_panic_needs_no_pin_and_says_that_none_was_checked(site, phone):
    (aisha, *_) = state(phone)["phone"]["people"]
    post(phone, "panic")
    site.empty_inbox()
    site.until("1m")
    post(phone, "panic", unchecked=aisha["id"])
    assert [alert["title"] for alert in site.items("alerts", rule="panic")] == [
        "Panic: Aisha (PIN not checked) needs help",
        "Panic: whoever has Gate phone needs help",
    ]


def test_two_phones_cannot_share_a_name_and_one_that_is_added_again_is_listed_once(site, admin, phone):
    assert admin.submit("/people/site-phone", name="gate PHONE").status_code == 409
    add_to_site(admin, phone, "Yard phone")
    assert re.findall(r'aria-label="Sign out ([^"]+)"', admin.get("/people").text) == ["Yard phone"]


def test_a_phone_that_changes_guard_by_password_is_listed_under_the_new_one_alone(site, admin):
    phone = android(site)
    for name in ("guard", "supervisor", "guard", "supervisor"):
        landing = phone.sign_in(name).location
        assert landing == ("/patrol" if name == "guard" else "/")
        earlier = phone.copy()
    assert admin.get("/people").text.count("1 phone") == 1
    phone.sign_in("guard")
    assert not earlier.is_signed_in


def test_an_answer_to_another_tab_cannot_bring_back_the_last_guards_cookie(site):
    phone = site.signed_in("guard")
    for path in ("/patrol/state", "/", "/shift", f"/t/{tag('roof')}"):
        assert "Set-Cookie" not in phone.get(path).headers
    site.until("1d")
    assert "Set-Cookie" in phone.get("/patrol/state").headers


@pytest.mark.parametrize("whose", ["his own", "the site's"])
def test_what_a_finder_does_on_a_signed_out_phone_is_nobodys(site, admin, phone, whose):
    if whose == "his own":
        phone = site.signed_in("guard")
    else:
        take(phone, "Aisha")
    lost = state(phone)
    site.until("1h")
    if whose == "his own":
        admin.submit("/people", do="password", name="guard", password="correct horse")
    else:
        admin.submit("/people", do="sign_out_site_phone", phone=lost["phone"]["id"])
    assert "site" not in state(phone)
    site.until("3h")
    phone.sign_in("guard")

    def send(path, made_after, **body):
        legs = [[0, made_after, False], [0, 3 * HOUR - made_after, False]]
        return post(
            phone, path, made_by=lost["guard"]["made_by"], clocks=json.dumps([lost["contact"], *legs]), **body
        )

    assert send("scans", 30 * MINUTE, tag=tag("roof")).status_code == 200
    for path, body in [("scans", {"tag": tag("roof")}), ("entries", {"text": "Mine now"})]:
        assert "counts for nobody" in send(path, 2 * HOUR, **body).json["error"]
    assert send("panic", 2 * HOUR).status_code == 200
    assert [each["by"] for each in site.items("visits")] == [lost["guard"]["name"]]
    (alert,) = site.items("alerts", rule="panic")
    assert alert["title"] == "Panic: someone with a signed-out phone needs help"


@pytest.mark.parametrize(
    "body", [{"age_seconds": 600}, {"clocks": "torn"}, {"clocks": '["", [0, 0, false], [0, 600000, false]]'}]
)
def test_a_browser_that_gives_no_contact_has_its_scan_kept_and_marked(site, body):
    assert post(site.until("1h").signed_in("guard"), "scans", tag=tag("roof"), **body).json["time_uncertain"]
    assert [each["time_uncertain"] for each in site.items("visits")] == [True]


def test_what_waited_under_a_wrong_date_still_counts_when_the_next_guard_has_signed_in(site, admin):
    browser = android(site)
    browser.sign_in("guard")
    before = state(browser)
    site.until("1h")
    browser.sign_in("supervisor")
    clocks = json.dumps([before["contact"], [1000, 1000, True], [0, 365 * DAY, False]])
    sent = post(browser, "scans", tag=tag("roof"), made_by=before["guard"]["made_by"], clocks=clocks)
    assert sent.json["ok"]
    site.until("61m")
    assert [each["by"] for each in site.items("visits")] == [before["guard"]["name"]]


def test_a_label_that_was_opened_long_before_anyone_signed_in_needs_a_tap(site, admin):
    browser = android(site)
    page = browser.get(f"/t/{tag('roof')}").location
    site.until("3h")
    browser.sign_in("guard")
    assert '"fresh_for": -' in browser.get(page).text
