"""A form that a double click sends twice."""

from contextlib import closing

import gevent
import pytest

from tests.support.accounts import PASSWORD
from watchclock_web.core.accounts.accounts import Accounts

NEW_PASSWORD = "battery staple"


@pytest.fixture(params=["together", "with the first cookie", "with the second cookie"])
def twice(request):
    """Sends a form twice. Gives the browser as the second answer leaves it, and where that leads."""

    def send(visitor, path, **fields):
        form = fields | {"csrf_token": visitor.csrf_token()}
        second = visitor if request.param == "with the second cookie" else visitor.copy()
        first = gevent.spawn(visitor.post, path, data=form)
        if request.param != "together":
            first.join()
        reply = gevent.spawn(second.post, path, data=form).get()
        assert reply.location == first.get().location
        return second, reply.location

    return send


def test_create_admin(website, twice):
    site = website()
    with closing(Accounts(site.data, lambda: 0)) as accounts:
        link = f"/welcome/{accounts.welcome_token()}"
    ada, location = twice(site.visitor(), link, name="Ada", password=PASSWORD)
    assert location == "/"
    assert ada.is_signed_in


def test_sign_in_and_out(website, twice):
    guard, location = twice(
        website().add_people("guard").visitor(), "/login", name="guard", password=PASSWORD
    )
    assert location == "/"
    assert guard.is_signed_in
    guard, location = twice(guard, "/logout")
    assert location == "/login"
    assert not guard.is_signed_in


def test_change_password(website, twice):
    guard = website().add_people("guard").signed_in("guard")
    guard, location = twice(guard, "/account", current=PASSWORD, password=NEW_PASSWORD)
    assert guard.get(location).text.count("Your password is changed") == 1


def test_add_and_remove(website, twice):
    admin = website().add_people("admin").signed_in("admin")
    admin, location = twice(admin, "/people", do="add", name="Ada", role="guard", password=PASSWORD)
    assert admin.get(location).text.count("Ada can now sign in") == 1
    admin, location = twice(admin, "/people", do="remove", name="Ada")
    assert admin.get(location).text.count("removed Ada") == 1


@pytest.fixture
def changed(website):
    """A browser that still has the cookie from before a change of password, and the form that made it."""
    guard = website().add_people("guard").signed_in("guard")
    form = {"current": PASSWORD, "password": NEW_PASSWORD, "csrf_token": guard.csrf_token()}
    left_behind = guard.copy()
    assert guard.post("/account", data=form).location == "/account"
    return left_behind, form


def test_a_repeat_is_no_place_to_guess(changed):
    browser, form = changed
    for attempt in (form | {"password": "a wrong guess"}, form):
        assert browser.post("/account", data=attempt).location.startswith("/login")
    assert not browser.is_signed_in


def test_a_repeat_from_another_browser_gets_no_session(changed):
    browser, form = changed
    other = browser.website.visitor()
    other.csrf_token()
    other.post("/account", data=form)
    assert not other.is_signed_in


def test_a_late_repeat_gets_no_session(changed):
    browser, form = changed
    browser.website.until("11s")
    browser.post("/account", data=form)
    assert not browser.is_signed_in
