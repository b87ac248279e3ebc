"""The wall's shared login is nobody, and asks who is acting."""

import pytest

from tests.support.accounts import add_person
from tests.support.people import page_of, person
from tests.support.sites import HEADER, device, tag, tagged, welfare


@pytest.fixture
def site(website):
    site = website(device(), tagged(), welfare(), header=f'{HEADER}url = "http://guardpc.test"\n')
    site.add_people("admin", "viewer", "guard", "supervisor")
    add_person(site.data, "Wall", "guard")
    site.admin = site.signed_in("admin")
    site.wall = site.signed_in("Wall")
    site.admin.submit(page_of(site, "Wall"), do="share")
    site.alarm = site.raise_alarm("lobby")
    return site


def act(site, chosen=None, deed="ack"):
    headers = {"X-CSRFToken": site.wall.csrf_token()}
    if chosen:
        headers["X-Acting-As"] = person(site, chosen).author_id
    return site.wall.post(f"/api/v1/alerts/{site.alarm}/{deed}", json={"note": "Seen"}, headers=headers)


def offered(reply):
    assert reply.status_code == 428
    return [choice["name"] for choice in reply.json["choices"]]


@pytest.mark.parametrize("chosen", [None, "viewer", "admin"])
def test_nothing_is_done_until_a_guard_is_chosen(site, chosen):
    assert offered(act(site, chosen)) == ["guard", "supervisor", "Someone else"]
    assert site.commands == []


def test_it_is_recorded_under_the_chosen_name_with_the_role_of_the_login(site):
    assert act(site, "supervisor").status_code == 200
    [command] = site.commands
    assert command.author_id == person(site, "supervisor").author_id
    assert command.role == "guard"
    assert site.items("alerts", subject="box/lobby/fire")[0]["acked_by"] == "supervisor"


def test_someone_who_is_not_listed_can_only_acknowledge(site):
    assert offered(act(site, "Wall", "notes")) == ["guard", "supervisor"]
    assert act(site, "Wall").status_code == 200
    assert site.commands[-1].author == "Wall (shared login)"


def test_with_nobody_to_choose_it_does_not_ask(site):
    for name in ("guard", "supervisor"):
        site.admin.submit("/people", do="remove", name=name)
    assert act(site).status_code == 200
    assert site.commands[-1].author == "Wall (shared login)"


def test_a_login_that_is_not_shared_cannot_act_as_another(site):
    site.admin.submit(page_of(site, "Wall"), do="unshare")
    assert act(site, "guard").status_code == 200
    assert site.commands[-1].author == "Wall"


def test_it_has_no_phone_or_badge_and_is_no_admin(site):
    page = page_of(site, "Wall")
    assert "cannot have a phone" in site.admin.submit(f"{page}/phone").text
    assert "cannot have a badge" in site.admin.submit(page, do="tie", badge="7").text
    assert "cannot be an admin" in site.admin.submit("/people", do="role", name="Wall", role="admin").text
    assert site.admin.submit(page_of(site, "admin"), do="share").status_code == 409


def test_it_cannot_scan_but_a_guard_can_say_that_he_is_ok_there(site):
    headers = {"X-CSRFToken": site.wall.csrf_token()}
    assert site.wall.post("/api/v1/scans", json={"tag": tag("roof")}, headers=headers).status_code == 403
    assert offered(site.wall.post("/api/v1/checkpoints/lone/ok", headers=headers)) == ["guard", "supervisor"]
    headers["X-Acting-As"] = person(site, "guard").author_id
    assert site.wall.post("/api/v1/checkpoints/lone/ok", headers=headers).status_code == 200
    assert [(visit["checkpoint"], visit["by"]) for visit in site.items("visits")] == [("lone", "guard")]
