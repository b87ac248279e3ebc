"""The People page."""

import pytest

from tests.support.accounts import PASSWORD


@pytest.fixture
def site(website):
    return website().add_people("guard", "admin")


@pytest.fixture
def admin(site):
    return site.signed_in("admin")


def test_someone_who_is_added_can_sign_in_and_the_change_is_recorded(site, admin):
    assert admin.submit("/people", do="add", name="Ada", role="viewer", password=PASSWORD).status_code == 302
    assert site.signed_in("ada").is_signed_in
    assert "<bdi>admin</bdi></b> added Ada as viewer" in admin.get("/people").text


def test_a_new_role_applies_to_a_session_that_is_open(site, admin):
    guard = site.signed_in("guard")
    admin.submit("/people", do="role", name="guard", role="admin")
    assert guard.get("/setup").status_code == 200


def test_setting_someones_password_ends_their_sessions(site, admin):
    guard = site.signed_in("guard")
    admin.submit("/people", do="password", name="guard", password="battery staple")
    assert not guard.is_signed_in
    assert site.signed_in("guard", "battery staple").is_signed_in


def test_a_removed_persons_cookie_stays_dead_when_their_name_is_used_again(site, admin):
    guard = site.signed_in("guard")
    admin.submit("/people", do="remove", name="guard")
    assert not guard.is_signed_in
    site.add_people("guard")
    assert not guard.is_signed_in


@pytest.mark.parametrize(
    ("form", "status", "cause"),
    [
        ({"do": "add", "name": "GUARD", "role": "guard", "password": PASSWORD}, 409, "already someone"),
        ({"do": "add", "name": " ", "role": "guard", "password": PASSWORD}, 400, "A name needs"),
        ({"do": "add", "name": "Ada", "role": "subscriber", "password": PASSWORD}, 400, "A role is one of"),
        ({"do": "remove", "name": "Ada"}, 404, "nobody called Ada"),
        ({"do": "remove", "name": "admin"}, 409, "would leave no admin"),
        ({"do": "role", "name": "admin", "role": "guard"}, 409, "would leave no admin"),
        ({"do": "dance"}, 400, "not something that this page does"),
    ],
)
def test_a_refused_change_names_its_cause(admin, form, status, cause):
    reply = admin.submit("/people", **form)
    assert reply.status_code == status
    assert cause in reply.text
    assert admin.get("/people").status_code == 200
