"""Signing in and out, changing one's password, and the first admin."""

from contextlib import closing
from urllib.parse import urlencode

import pytest
from werkzeug.security import generate_password_hash

from tests.support.accounts import PASSWORD, add_person
from tests.support.sites import device
from watchclock_web.core.accounts.accounts import Accounts

NEW_PASSWORD = "battery staple"


@pytest.fixture
def site(website):
    return website(device()).add_people("viewer", "guard", "admin")


def test_a_name_is_matched_in_any_case(site):
    assert site.signed_in("VIEWER").is_signed_in


def test_wrong_passwords_are_throttled_and_keep_what_was_typed(site):
    add_person(site.data, "Target", "guard")
    replies = [site.visitor().sign_in("Target", password) for password in ["wrong"] * 5 + [PASSWORD]]
    assert [reply.status_code for reply in replies] == [401] * 5 + [429]
    assert 'value="Target"' in replies[0].text
    assert site.signed_in("viewer").is_signed_in
    assert site.until("5m").signed_in("Target").is_signed_in


@pytest.mark.parametrize(
    "onward",
    [
        *("//example.com", "/\\example.com", "http://example.com", "/a\r\nb"),
        *("/logout", "/logout?x=1", "/static/../logout", "/api/v1/alerts/ack/ack", "/login", "/absent"),
    ],
)
def test_signing_in_leads_only_to_what_a_browser_can_open_here(site, onward):
    visitor = site.visitor()
    form = {"name": "viewer", "password": PASSWORD, "csrf_token": visitor.csrf_token()}
    assert visitor.post("/login", data=form, query_string={"next": onward}).location == "/"


def test_signing_in_leads_to_the_page_that_was_asked_for(site):
    visitor = site.visitor()
    login_page = visitor.get("/history?rule=patrol").location
    assert visitor.submit(login_page, name="viewer", password=PASSWORD).location == "/history?rule=patrol"


def test_signing_in_leads_to_a_download(site):
    download = "/api/v1/report?format=csv&from=2026-03-01T00:00%2B08:00"
    visitor = site.visitor()
    reply = visitor.submit(f"/login?{urlencode({'next': download})}", name="viewer", password=PASSWORD)
    assert reply.location == download
    assert visitor.get(download).mimetype == "text/csv"


def test_signing_in_after_signing_out_of_a_dead_session_leads_to_the_wall(site):
    guard = site.signed_in("guard")
    guard.copy().submit("/logout")
    login_page = guard.submit("/logout").location
    assert guard.submit(login_page, name="guard", password=PASSWORD).location == "/"


def reset_elsewhere(site, name):
    """As `watchclock user password` does, in a process of its own."""
    with closing(Accounts(site.data, lambda: 0)) as accounts:
        accounts.set_password(name, generate_password_hash(NEW_PASSWORD, "pbkdf2:sha256:1"), "The tests")


def guesses(site, name, count):
    return [site.visitor().sign_in(name, "wrong").status_code for _ in range(count)]


def test_a_new_password_lifts_the_lock_out_of_that_person_alone(site):
    assert guesses(site, "guard", 6)[-1] == guesses(site, "viewer", 6)[-1] == 429
    reset_elsewhere(site, "guard")
    assert site.signed_in("guard", NEW_PASSWORD).is_signed_in
    assert site.visitor().sign_in("viewer").status_code == 429


@pytest.mark.parametrize("padded", ["guard" + " " * 300 + "x", " " * 300 + "guard"])
def test_a_padded_name_is_not_taken_for_a_new_password(site, padded):
    statuses = guesses(site, "guard", 4) + guesses(site, padded, 1) + guesses(site, "guard", 2)
    assert statuses[-1] == 429


def test_a_new_password_gets_past_a_locked_address_but_cannot_be_guessed_freely(site):
    for name in "abcdef":
        add_person(site.data, name, "guard")
        guesses(site, name, 5)
    assert site.visitor().sign_in("guard").status_code == 429
    reset_elsewhere(site, "guard")
    assert site.signed_in("guard", NEW_PASSWORD).is_signed_in
    assert guesses(site, "guard", 6) == [401] * 5 + [429]


def test_signing_in_needs_the_csrf_token(site):
    visitor = site.visitor()
    assert visitor.post("/login", data={"name": "guard", "password": PASSWORD}).status_code == 400
    assert not visitor.is_signed_in


def test_a_browser_session_needs_the_csrf_token_for_the_api(site):
    guard = site.signed_in("guard")
    path = f"/api/v1/alerts/{site.raise_alarm('gate')}/ack"
    assert guard.post(path).status_code == 400
    assert guard.post(path, headers={"X-CSRFToken": guard.csrf_token()}).status_code == 200


def test_signing_out_kills_the_cookie_and_leaves_other_screens_alone(site):
    guard = site.signed_in("guard")
    old_cookie = guard.copy()
    other_screen = site.signed_in("guard")
    assert old_cookie.is_signed_in

    assert guard.submit("/logout").location == "/login"
    assert not guard.is_signed_in
    assert not old_cookie.is_signed_in
    assert other_screen.is_signed_in


def test_signing_out_needs_a_post_with_this_sessions_csrf_token(site):
    guard = site.signed_in("guard")
    assert guard.get("/logout").status_code == 405
    assert guard.post("/logout").status_code == 400
    assert guard.post("/logout", data={"csrf_token": site.visitor().csrf_token()}).status_code == 400
    assert guard.is_signed_in


def test_a_new_password_ends_every_other_session_of_that_person(site):
    guard = site.signed_in("guard")
    old_cookie = guard.copy()
    other_screen = site.signed_in("guard")
    someone_else = site.signed_in("viewer")

    assert guard.submit("/account", current=PASSWORD, password=NEW_PASSWORD).location == "/account"
    assert "Your password is changed" in guard.get("/account").text
    assert guard.is_signed_in
    assert not old_cookie.is_signed_in
    assert not other_screen.is_signed_in
    assert someone_else.is_signed_in
    assert site.visitor().sign_in("guard", PASSWORD).status_code == 401
    assert site.signed_in("guard", NEW_PASSWORD).is_signed_in


@pytest.mark.parametrize(
    ("current", "new", "cause"),
    [("wrong", NEW_PASSWORD, "not your current password"), (PASSWORD, "short", "from 8 to 256 characters")],
)
def test_a_refused_password_change_changes_nothing(site, current, new, cause):
    guard = site.signed_in("guard")
    other_screen = site.signed_in("guard")
    reply = guard.submit("/account", current=current, password=new)
    assert reply.status_code == 400
    assert cause in reply.text
    assert guard.is_signed_in
    assert other_screen.is_signed_in
    assert site.visitor().sign_in("guard", new).status_code == 401
    assert site.signed_in("guard", PASSWORD).is_signed_in


def test_guessing_the_current_password_is_throttled(site):
    guard = site.signed_in("guard")
    for _ in range(5):
        guard.submit("/account", current="wrong", password=NEW_PASSWORD)
    reply = guard.submit("/account", current=PASSWORD, password=NEW_PASSWORD)
    assert "Too many wrong passwords" in reply.text


def test_changing_a_password_needs_the_csrf_token(site):
    reply = site.signed_in("guard").post("/account", data={"current": PASSWORD, "password": NEW_PASSWORD})
    assert reply.status_code == 400
    assert "out of date" in reply.text
    assert site.signed_in("guard", PASSWORD).is_signed_in


def test_the_first_admin_link_works_once(website):
    site = website()
    with closing(Accounts(site.data, lambda: 0)) as accounts:
        link = f"/welcome/{accounts.welcome_token()}"
    ada = site.visitor()
    assert "Nobody has an account yet" in ada.get("/login").text
    assert ada.get("/welcome/not-the-token").status_code == 404

    assert ada.submit(link, name="Ada", password=PASSWORD).location == "/"
    assert ada.get("/people").status_code == 200
    assert site.visitor().submit(link, name="Bob", password=PASSWORD).status_code == 404
