"""The site file's keys for both ends, their forms, and what is seen by a site that has neither."""

import socket
from unittest import mock

import pytest

from tests.support import sites
from tests.support.forms import OpenForm, open_form
from tests.support.receivers import Answer, Receiver
from watchclock_shared.errors import Refusal
from watchclock_shared.features.uplink.calling import try_address


@pytest.mark.parametrize(
    ("part", "complaint"),
    [
        (sites.control_room(at="http://8.8.8.8"), "plain HTTP is allowed only to a private address"),
        (sites.table("control_room", id="hq", url="https://hq.example.com"), "must end in /sites/"),
        (sites.watched_site(silent_after="3s"), 'must be at least "5s"'),
        (sites.table("watched_site", id="oak"), "it has no token"),
        (sites.watched_site() + sites.target(sites=["oak"]), "an id that no .*watched_site"),
    ],
)
def test_a_mistake_is_named(part, complaint):
    with pytest.raises(Refusal, match=complaint):
        sites.site(part)


def test_a_name_that_leads_to_a_public_address_is_never_called_in_plain_http():
    public = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("8.8.8.8", 0))]
    with (
        mock.patch.object(socket, "getaddrinfo", return_value=public),
        mock.patch("requests.Session.request", side_effect=AssertionError),
        pytest.raises(Refusal, match="plain HTTP is allowed only"),
    ):
        try_address("http://hq.invalid/sites/a-token")


def test_the_proxy_variables_are_honoured(monkeypatch):
    with Receiver() as proxy, Receiver() as room:
        proxy.status = Answer(json={"name": "HQ", "site_name": "Maple"})
        monkeypatch.setenv("http_proxy", proxy.url("http"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert try_address(room.url("http", "sites/a-token")).name == "HQ"
        assert room.attempts == []


def admin_of(website, *parts):
    site = website(*parts).with_site_file().add_people("admin")
    return site, site.signed_in("admin")


def test_pasted_names_become_sites_and_a_second_paste_adds_none(website):
    site, admin = admin_of(website)
    for _ in range(2):
        OpenForm(admin, admin.get("/setup/sites")).save(names="\ufeffCafé Nord\r\n\r\nCafe Nord\r\n")
    assert [(each.id, each.name, len(each.token)) for each in site.current.site.watched_sites] == [
        ("cafe-nord", "Café Nord", 32),
        ("cafe-nord-2", "Cafe Nord", 32),
    ]
    assert site.current.site.watched_sites[0].token not in admin.get("/setup/sites").text


def test_behind_https_a_sites_address_is_the_control_rooms_own(website):
    site = website(sites.watched_site(), header=sites.HEADER + 'url = "https://hq.example.com/"\n')
    assert (
        f"https://hq.example.com/sites/{sites.token('maple')}" in site.api("/setup/address/sites/maple").text
    )


def test_removing_a_site_never_widens_a_target_to_all(website):
    targets = [sites.target("both", sites=["maple", "oak"]), sites.target("one", sites=["oak"])]
    site, admin = admin_of(website, sites.watched_site(), sites.watched_site("oak"), *targets)
    open_form(admin, "watched_site/entry/oak/remove").save()
    assert [(each.id, each.sites) for each in site.current.site.targets] == [("both", ["maple"])]


def test_a_site_with_neither_sees_none_of_it(website):
    site, admin = admin_of(website, sites.tagged(), sites.target())
    for path in ("/", "/setup/edit", "/setup/edit/notify/entry/phone"):
        page = admin.get(path).text
        assert not [
            words for words in ("Morning", "Watched sites", "these sites", ">Sites<") if words in page
        ], path
    assert "watchclock_site_silent" not in site.api("/metrics").text
