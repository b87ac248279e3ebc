"""Who may reach each URL, on the site's own network."""

import pytest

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
from tests.support.sites import checkpoint, device, target
from tests.support.website import Website


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Website(tmp_path_factory.mktemp("site"), device(), checkpoint(), target()) as website:
        yield website.add_people(*PEOPLE)


def test_every_url_is_in_a_table(site):
    assert served_by(site.app) == LOWEST_ROLE.keys() | OPEN_TO_ANYONE.keys()


@pytest.mark.parametrize("url", LOWEST_ROLE)
def test_which_keys_are_let_in(site, url):
    method, path = method_and_path(url)
    replies = {role: site.api(path, method, role) for role in LOWEST_FIRST}
    let_in = [role for role, reply in replies.items() if is_let_in(reply)]
    assert let_in == ([] if url in NOT_FOR_KEYS else at_least(LOWEST_ROLE[url]))
    assert 401 not in [reply.status_code for reply in replies.values()]


@pytest.mark.parametrize("url", LOWEST_ROLE)
def test_which_people_are_let_in(site, url):
    let_in = [role for role in PEOPLE if is_let_in(send(site.signed_in(role), url))]
    assert let_in == [role for role in at_least(LOWEST_ROLE[url]) if role in PEOPLE]


@pytest.mark.parametrize("url", LOWEST_ROLE)
def test_a_stranger_is_asked_to_sign_in(site, url):
    reply = send(site.visitor(), url)
    _, path = method_and_path(url)
    if path.startswith(("/api/", "/metrics", "/stream")):
        assert reply.status_code == 401
    else:
        assert reply.status_code == 302
        assert reply.location.startswith("/login")


@pytest.mark.parametrize(("url", "status"), OPEN_TO_ANYONE.items())
def test_what_is_open_to_anyone(site, url, status):
    assert send(site.visitor(), url).status_code == status


def test_a_devices_token_is_no_key(site):
    assert site.api("alerts", role="box").status_code == 401
