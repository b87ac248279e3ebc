"""A site on the internet: every path, as nobody and as each role, and what a stranger can cost."""

import re
from io import BytesIO
from unittest import mock

import pytest

from tests.support import sites
from tests.support.photos import photograph
from tests.support.roles import (
    LOWEST_FIRST,
    LOWEST_ROLE,
    NOT_FOR_KEYS,
    OPEN_TO_ANYONE,
    PEOPLE,
    at_least,
    is_let_in,
    method_and_path,
    send,
    served_by,
)
from tests.support.sites import checkpoint, control_room, device, tagged, target
from tests.support.website import Website
from watchclock_web.core.accounts import threaded

HEADER = f'{sites.HEADER}url = "http://192.0.2.5:8080"\n'
TUNNEL = control_room(tunnel=True)
FOR_A_STRANGER = OPEN_TO_ANYONE | {"GET /welcome/<token>": 403, "POST /welcome/<token>": 403}


@pytest.fixture(scope="module")
def site(tmp_path_factory, request):
    """Its parameter is `remote_admin`."""
    room = control_room(tunnel=True, remote_admin=request.param)
    with Website(tmp_path_factory.mktemp("site"), device(), checkpoint(), target(), room) as website:
        website.remote_admin = request.param
        yield website.add_people(*PEOPLE)


def expected(site, url, roles):
    if LOWEST_ROLE[url] == "admin" and not site.remote_admin:
        return []
    return [role for role in at_least(LOWEST_ROLE[url]) if role in roles]


either_way = pytest.mark.parametrize("site", [False, True], indirect=True)


@either_way
def test_every_path_is_listed(site):
    assert served_by(site.app) == LOWEST_ROLE.keys() | FOR_A_STRANGER.keys()


@either_way
def test_nobody_gets_only_what_is_open_to_anyone(site):
    for number, url in enumerate([*LOWEST_ROLE, *FOR_A_STRANGER]):
        reply = send(site.visitor("tunnel", f"198.51.{number}.1"), url)
        if url in FOR_A_STRANGER:
            assert reply.status_code == (OPEN_TO_ANYONE if site.remote_admin else FOR_A_STRANGER)[url], url
        elif expected(site, url, LOWEST_FIRST):
            assert reply.status_code == 401 or reply.location.startswith("/login"), url
        else:
            assert reply.status_code == 403, url


def walks(roles):
    """Each role where admins are shut out, and then the one role that `remote_admin` changes."""
    cases = [*((False, role) for role in roles), (True, "admin")]
    return pytest.mark.parametrize(("site", "role"), cases, indirect=["site"], scope="module")


@walks(LOWEST_FIRST)
def test_what_each_key_gets(site, role):
    key = {"Authorization": f"Bearer {sites.token(role)}"}
    for url in LOWEST_ROLE.keys() - NOT_FOR_KEYS:
        method, path = method_and_path(url)
        reply = site.visitor("tunnel").open(path, method=method, headers=key)
        assert is_let_in(reply) == (role in expected(site, url, LOWEST_FIRST)), url


@walks(PEOPLE)
def test_what_each_person_gets(site, role):
    person = site.signed_in(role, door="tunnel")
    for url in sorted(LOWEST_ROLE, key=lambda each: each == "POST /logout"):
        assert is_let_in(send(person, url)) == (role in expected(site, url, PEOPLE)), url


@either_way
def test_an_admin_is_offered_only_what_he_can_do_there(site):
    wall = site.signed_in("admin", door="tunnel").get("/").text
    assert ('href="/setup"' in wall) == site.remote_admin
    assert 'href="/setup"' in site.signed_in("admin").get("/").text


def test_the_first_admins_link_works_only_where_admins_may(website):
    it = website(TUNNEL)
    link = f"/welcome/{it.app.extensions['watchclock'].accounts.welcome_token()}"
    assert "only on the site&#39;s own network" in it.visitor("tunnel").get(link).text
    assert [it.visitor(door).get(link).status_code for door in (None, "caddy")] == [200, 200]


def test_no_other_site_can_set_or_be_sent_our_cookies(website):
    it = website(tagged(), TUNNEL).add_people("guard")
    cookies = it.visitor("tunnel").sign_in("guard").headers.getlist("Set-Cookie")
    assert len(cookies) == 3
    for cookie in cookies:
        assert re.fullmatch(r"__Host-(?!.*Domain=).*; Secure;.* Path=/(;.*)?", cookie), cookie
    tossed = it.visitor("tunnel")
    tossed.set_cookie("watchclock-test", it.signed_in("guard").get_cookie("watchclock-test").value)
    assert not tossed.is_signed_in


@pytest.mark.parametrize("door", ["tunnel", "caddy"])
def test_a_guesser_locks_out_only_himself(website, door):
    it = website(TUNNEL).add_people("guard")
    for number in range(6):  # from one household
        guess = it.visitor(door, f"203.0.113.9, 2001:db8::{number}").sign_in("guard", "wrong password")
    assert guess.status_code == 429
    assert it.visitor(door, "2001:db8:1::1").sign_in("guard").status_code == 302
    assert it.visitor().sign_in("guard").status_code == 302


def test_a_forwarded_address_from_the_sites_own_network_is_ignored(website):
    it = website(TUNNEL).add_people("guard", "admin")
    for number in range(6):
        forger = it.visitor()
        forger.environ_base |= {"HTTP_X_FORWARDED_FOR": f"198.51.100.{number}", "HTTP_WATCHCLOCK.DOOR": "x"}
        guess = forger.sign_in("guard", "wrong password")
    assert guess.status_code == 429


def test_a_crowd_of_guessers_gets_few_hashes_and_locks_nobody_out_at_the_site(website):
    it = website(TUNNEL).add_people("guard")
    with mock.patch.object(threaded, "password_matches", return_value=False) as hashed:
        for number in range(110):
            it.visitor("tunnel", f"198.51.100.{number}").sign_in("guard", "wrong password")
    assert hashed.call_count == 60
    assert it.visitor().sign_in("guard").status_code == 302


def test_a_strangers_requests_are_limited_and_a_guards_beside_him_are_not(website):
    it = website(tagged(), TUNNEL).add_people("guard")
    guard, stranger = it.signed_in("guard", door="tunnel"), it.visitor("tunnel")
    assert [stranger.get("/here").status_code for _ in range(200)][-3:] == [200, 429, 429]
    assert guard.post("/api/v1/panic", headers={"X-CSRFToken": guard.csrf_token()}).status_code == 200
    assert it.visitor("tunnel", "198.51.100.8").get("/here").status_code == 200
    assert it.until("1m") and stranger.get("/here").status_code == 200


def test_a_strangers_large_body_is_never_read(website):
    it = website(tagged(), TUNNEL)
    stranger = it.visitor("tunnel")
    with mock.patch.object(threaded, "password_matches") as hashed:
        assert stranger.submit("/login", name="guard", password="x" * 20_000).status_code == 413
    hashed.assert_not_called()
    # A phone throws away a scan that gets 413, and keeps one that gets 401.
    picture = BytesIO(photograph(sites.tag("roof")))
    assert stranger.post("/api/v1/scans", data={"photo": (picture, "a.jpg")}).status_code == 401


def test_labels_and_phone_codes_take_the_new_address_and_old_labels_still_work(website):
    it = website(tagged(), TUNNEL, header=HEADER).add_people("admin", "guard").with_tunnel_address()
    admin, tag = it.signed_in("admin"), sites.tag("roof")
    it.web.tunnel.works()
    assert f"https://maple.sites.test/t/{tag}" in admin.get("/labels").text
    assert "https://maple.sites.test/phone/" in admin.submit("/people/site-phone", name="Gate").text
    for label in (f"http://192.0.2.5:8080/t/{tag}", f"https://maple.sites.test/t/{tag}"):
        assert it.api("scans", "POST", json={"tag": label}).json["checkpoint"] == "roof"
    assert it.visitor().get(f"/t/{tag}").location == f"https://maple.sites.test/t/{tag}"
    assert it.signed_in("guard").get(f"/t/{tag}").location.startswith("/patrol/scanned")


def test_the_sites_own_network_takes_a_relief_guard_while_the_tunnel_is_down(website):
    it = website(tagged(), TUNNEL, header=HEADER).add_people("admin").with_tunnel_address()
    it.until("1m").web.tunnel.tick(None)
    assert (
        "http://192.0.2.5:8080/phone/" in it.signed_in("admin").submit("/people/site-phone", name="Gate").text
    )
    page = it.visitor().get(f"/t/{sites.tag('roof')}", follow_redirects=True).text
    assert "<h1>Sign in</h1>" in page and 'href="https://maple.sites.test/patrol"' in page


def test_setup_asks_for_the_address_that_a_panic_falls_back_on(website):
    it = (
        website(tagged(), control_room(tunnel=True, remote_admin=True))
        .add_people("admin")
        .with_tunnel_address()
    )
    pages = [it.signed_in("admin", door=door).get("/setup").text for door in (None, "tunnel")]
    assert ["no panic gets through while the internet is down" in each for each in pages] == [True, False]


def test_a_panic_by_wifi_is_the_guards_own_once_and_only_while_his_phone_is_signed_in(website):
    it = website(tagged(), TUNNEL, header=HEADER).add_people("guard", "supervisor")
    phone, on_wifi = it.signed_in("guard", door="tunnel"), it.visitor()
    state = phone.get("/patrol/state").json
    assert state["site"]["own_url"] == "http://192.0.2.5:8080"
    press = {"id": "1", "made_by": state["guard"]["made_by"]}
    assert it.visitor("tunnel").post("/panic", json=press).status_code == 404
    assert on_wifi.post("/panic", json=press | {"made_by": "forged"}).status_code == 403

    answer = f"/panic/answer?pressed_at={on_wifi.post('/panic', json=press).json['pressed_at']}"
    assert on_wifi.post(answer, json=press).json == {"alert": {"acked_by": None, "acked_at": None}}
    [alert] = it.until("5m").items("alerts", rule="panic")
    it.api(f"alerts/{alert['id']}/ack", "POST", "supervisor")
    assert on_wifi.post(answer, json=press).json["alert"]["acked_by"] == "supervisor"
    phone.post("/api/v1/panic", json=press, headers={"X-CSRFToken": state["csrf"]})
    assert [each["title"] for each in it.items("alerts", rule="panic")] == ["Panic: guard needs help"]

    phone.submit("/logout")
    assert on_wifi.post("/panic", json=press | {"id": "2"}).status_code == 403
