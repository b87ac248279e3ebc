"""Signing on and off through the API."""

import pytest


@pytest.fixture
def web(website):
    return website().until("1m")


def post(web, path, role="guard", **body):
    return web.api(path, "POST", role, json=body)


def test_a_key_signs_on_and_off_under_its_own_id_and_repeats_change_nothing(web):
    for _ in range(2):
        assert post(web, "shift/on").status_code == 200
    assert web.items("shifts")[0]["to"] is None
    web.until("1h")
    for _ in range(2):
        assert post(web, "shift/off", note="Gate 2 sticks").status_code == 200
    [shift] = web.items("shifts")
    assert shift["by_id"] == "key:guard"
    assert shift["from"] < shift["to"]
    assert shift["ended"] == "signed_off"
    assert shift["note"] == "Gate 2 sticks"
    assert web.items("shifts", **{"from": shift["to"]}) == []
    assert web.items("shifts", to=shift["from"]) == []


def test_several_are_on_at_once_and_a_supervisor_signs_one_off(web):
    post(web, "shift/on")
    post(web, "shift/on", "admin")
    assert post(web, "shifts/1/off").status_code == 403
    assert post(web, "shifts/1/off", "supervisor").status_code == 200
    assert [each["ended"] for each in web.items("shifts", limit=1)] == ["by_supervisor", None]
    assert post(web, "shifts/9/off", "supervisor").status_code == 404
    assert post(web, "shifts/x/off", "supervisor").status_code == 404
