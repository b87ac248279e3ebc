"""ntfy's web app posts to the acknowledge link from a page of its own."""

import pytest

from tests.support.sites import device, target

ELSEWHERE = {"Origin": "https://ntfy.example"}


@pytest.fixture
def it(website):
    return website(device(), target())


def test_another_origin_may_post_to_the_link_without_credentials(it):
    link = it.ack_link(it.raise_alarm("gate"))
    asked = it.visitor().options(link, headers=ELSEWHERE | {"Access-Control-Request-Method": "POST"})
    assert it.items("alerts")[0]["status"] == "open"
    posted = it.visitor().post(link, headers=ELSEWHERE)
    assert it.items("alerts")[0]["status"] == "acked"
    for reply in (asked, posted):
        assert reply.status_code == 200
        assert reply.headers["Access-Control-Allow-Origin"] == "*"
        assert "Access-Control-Allow-Credentials" not in reply.headers


def test_without_a_good_link_it_may_read_nothing(it):
    reply = it.visitor().post("/ack/nonsense", headers=ELSEWHERE)
    assert reply.status_code == 403
    assert "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize("path", ["/", "/login", "/api/v1/alerts", "/healthz"])
def test_no_other_path_is_open_to_it(it, path):
    assert "Access-Control-Allow-Origin" not in it.visitor().get(path, headers=ELSEWHERE).headers
