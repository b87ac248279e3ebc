"""The link in a push."""

import pytest

from tests.support.actions import people_did
from tests.support.sites import checkpoint, device, target


@pytest.fixture
def site(website):
    return website(device(), target())


def acked_by(site, alert):
    return site.api(f"alerts/{alert}").json["acked_by"]


def test_a_link_acknowledges_one_alert_and_only_when_posted(site):
    alert = site.raise_alarm("gate")
    other = site.raise_alarm("stairs")
    link = site.ack_link(alert)
    assert site.visitor().head(link).status_code == 200
    assert "Acknowledge</button>" in site.visitor().get(link).text
    assert acked_by(site, alert) is None

    assert site.visitor().post(link).status_code == 200
    assert acked_by(site, alert) == "phone (by link)"
    assert acked_by(site, other) is None


def test_a_link_that_is_altered_orphaned_or_expired_does_nothing(site):
    alert = site.raise_alarm("gate")
    link = site.ack_link(alert)
    assert site.visitor().post(link[:-3] + "abc").status_code == 403
    assert site.visitor().post(site.ack_link(alert, "a-removed-target")).status_code == 410
    assert site.until("1d1s").visitor().post(link).status_code == 410
    assert acked_by(site, alert) is None


def test_the_page_acknowledges_once_however_it_is_reloaded(site):
    link = site.ack_link(site.raise_alarm("gate"))
    for when in ("1s", "20s"):
        reply = site.until(when).visitor().post(link, data={"note": "Coming", "from_page": ""})
        assert reply.status_code == 303
        assert reply.location == link
    assert [action.text for action in people_did(site.timer)] == ["Coming"]


def test_an_alert_that_has_ended_is_offered_no_button(website):
    site = website(device(), checkpoint(), target()).until("61m").visit()
    page = site.visitor().get(site.ack_link(site.alerts()[0].id)).text
    assert "Ended: checked in" in page
    assert "<button" not in page


def test_a_link_shows_its_own_picture_and_no_other(site):
    name = "a" * 64 + ".jpg"
    (site.data / "pictures").mkdir(exist_ok=True)
    (site.data / "pictures" / name).write_bytes(b"the picture")
    link = site.ack_link(site.event("fall", picture=name).alerts()[0].id)
    assert f'src="{link}/picture"' in site.visitor().get(link).text
    assert site.visitor().get(f"{link}/picture").data == b"the picture"

    other = site.ack_link(site.raise_alarm("stairs"))
    assert site.visitor().get(f"{other}/picture?name={name}").status_code == 404
    assert site.visitor().get(f"/api/v1/pictures/{name}").status_code == 401
    assert site.until("1d1s").visitor().get(f"{link}/picture").status_code == 410
