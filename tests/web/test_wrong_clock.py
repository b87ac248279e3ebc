"""Nobody is signed out by this computer's clock being wrong, or by its being put right."""

import time
from contextlib import closing
from dataclasses import replace

import pytest
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import TimestampSigner

from tests.support.sites import device
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import DAY
from watchclock_web.core.accounts.accounts import Accounts

YEAR_SECONDS = 365 * 86400
LASTING = "watchclock-test"


@pytest.fixture
def site(website):
    return website(device()).add_people("guard")


def browser_with(site, cookies):
    visitor = site.visitor()
    for name, value in cookies.items():
        visitor.set_cookie(name, value)
    return visitor


def cookies_set_by(reply, dated):
    """Those that have an end, or those that last as long as the browser is open."""
    lines = reply.headers.getlist("Set-Cookie")
    wanted = [line for line in lines if ("Max-Age=" in line or "Expires=" in line) == dated]
    return dict(line.partition(";")[0].split("=", 1) for line in wanted)


@pytest.mark.parametrize("step_seconds", [-60, -8 * 3600, -26 * YEAR_SECONDS, 26 * YEAR_SECONDS])
def test_a_step_of_the_clock_spoils_neither_the_cookie_nor_the_csrf_token(site, monkeypatch, step_seconds):
    guard = site.signed_in("guard")
    csrf_token = guard.csrf_token()
    path = f"/api/v1/alerts/{site.raise_alarm('gate')}/ack"
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: int(time.time()) + step_seconds)
    assert guard.post(path, headers={"X-CSRFToken": csrf_token}).status_code == 200
    monkeypatch.undo()
    assert guard.is_signed_in


def test_a_phone_counts_the_cookies_life_by_its_own_clock(site):
    lines = site.visitor().sign_in("guard").headers.getlist("Set-Cookie")
    (lasting,) = (line for line in lines if line.startswith(f"{LASTING}="))
    assert f"Max-Age={400 * 86400}" in lasting
    assert "Expires" not in lasting


def test_a_browser_that_a_step_has_robbed_of_its_dated_cookie_stays_in_and_gets_it_back(site):
    wall = browser_with(site, cookies_set_by(site.visitor().sign_in("guard"), dated=False))
    after_reboot = browser_with(site, cookies_set_by(wall.get("/"), dated=True))
    assert wall.is_signed_in
    assert after_reboot.is_signed_in


@pytest.mark.parametrize("timer_has_spoken", [True, False])
def test_a_good_cookie_is_not_renewed_by_a_clock_that_may_be_wrong(site, timer_has_spoken):
    guard = site.signed_in("guard")
    guard.csrf_token()
    web = site.app.extensions["watchclock"].web
    web.beat = replace(web.beat, clock_wrong=True) if timer_has_spoken else None
    site.pulse = lambda _: None  # or the next request would bring a new beat
    reply = guard.get("/static/live.js")
    assert reply.status_code == 200
    assert cookies_set_by(reply, dated=True) == {}


def test_a_cookie_of_the_released_version_still_signs_in(site):
    with site.signed_in("guard").session_transaction() as session:
        contents = dict(session)
    cookie = SecureCookieSessionInterface().get_signing_serializer(site.app).dumps(contents)
    assert browser_with(site, {LASTING: cookie}).is_signed_in


def test_the_list_of_changes_to_people_is_re_dated_with_the_ledger(tmp_path):
    times = iter([1 * DAY, 9 * DAY])
    with closing(Accounts(tmp_path, now=lambda: next(times))) as accounts:
        accounts.add("Before", "admin", "a hash", "the command line")
        accounts.add("During", "guard", "a hash", "Before")
        accounts.redate(ClockCorrection(since=8 * DAY, by=-6 * DAY))
        assert [change.at for change in accounts.changes()] == [3 * DAY, 1 * DAY]
