"""What the server gives a guard's phone. `test_patrol_in_a_browser.py` has what the page does with it."""

import re
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support import sites
from tests.support.story import at
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import Who
from watchclock_web.core.accounts.accounts import Accounts

ROOF = sites.tagged("roof", name="Roof door")
LABEL = f"/t/{sites.tag('roof')}"


@pytest.fixture
def site(website):
    return website(ROOF, sites.welfare("lone"), sites.welfare("tower")).add_people("guard", "viewer")


def test_the_page_is_the_same_for_everyone_and_can_be_kept_with_all_its_files(site):
    guard = site.signed_in("guard")
    page = guard.get("/patrol")
    assert page.text == site.visitor().get("/patrol").text
    assert "Maple Court" not in page.text
    files = re.findall(r'"(/static/[^"]+\?\w+)"', page.text)
    assert len(files) > 10
    for reply in [page, *(guard.get(path, buffered=True) for path in files)]:
        assert reply.status_code == 200
        assert reply.cache_control.max_age >= page.cache_control.max_age > 86400
        assert "Set-Cookie" not in reply.headers
        assert "Cookie" not in reply.vary
    assert guard.get("/patrol/state").cache_control.no_store


def test_only_a_guard_is_told_anything(site):
    stranger = site.visitor().get("/patrol/state")
    viewer = site.signed_in("viewer").get("/patrol/state")
    assert stranger.json["why_not"] is None
    assert "cannot scan" in viewer.json["why_not"]
    for reply in (stranger, viewer):
        assert set(reply.json) == {"edition", "now", "guard", "why_not"}
        assert reply.json["guard"] is None


def test_the_walls_shared_login_is_told_that_it_cannot_scan(site):
    with closing(Accounts(site.data, lambda: 0)) as accounts:
        accounts.set_shared("guard", True, "The tests")
    wall = site.signed_in("guard")
    state = wall.get("/patrol/state").json
    assert state["guard"] is None
    assert "shared login, so it cannot scan" in state["why_not"]
    opened = wall.get(LABEL, follow_redirects=True)
    assert opened.status_code == 403
    assert "shared login, so it cannot scan" in opened.text


def test_a_site_with_only_thresholds_names_the_point_due_next_and_never_a_tag(site):
    reply = site.signed_in("guard").get("/patrol/state")
    news = reply.json["news"]
    assert news["walk_next"] == "roof"
    assert [(each["name"], each["due_at"]) for each in news["points"]] == [("Roof door", at("60m"))]
    assert [(each["id"], each["due_at"]) for each in news["welfare"]] == [
        ("lone", at("30m")),
        ("tower", at("30m")),
    ]
    assert sites.tag("roof") not in reply.text


def test_a_phone_gets_all_that_it_needs_to_send_while_the_broker_is_down(site):
    guard = site.signed_in("guard")
    site.web.host.bus.stop()
    state = guard.get("/patrol/state").json
    assert state["news"] is None
    assert [each["id"] for each in state["site"]["welfare"]] == ["lone", "tower"]

    opened = guard.get(LABEL, follow_redirects=True)
    assert opened.status_code == 200
    (ticket,) = parse_qs(urlsplit(opened.request.url).query)["ticket"]
    scan = {"ticket": ticket, "made_by": state["guard"]["made_by"]}
    assert guard.post("/api/v1/scans", json=scan, headers={"X-CSRFToken": state["csrf"]}).json["ok"]


def test_fetching_a_label_records_nothing(site):
    opened = site.signed_in("guard").get(LABEL, follow_redirects=True)
    assert opened.cache_control.no_store
    assert sites.tag("roof") not in opened.text + opened.request.url
    assert site.items("visits") == []


@pytest.mark.parametrize("path", ["/t/another-sites-tag", f"{LABEL}/"])
def test_a_label_that_is_refused_stays_out_of_the_page_and_its_referrers(site, path):
    reply = site.signed_in("guard").get(path)
    assert reply.status_code == 404
    assert reply.headers["Referrer-Policy"] == "no-referrer"
    assert path.split("/")[2] not in reply.text


def test_an_earlier_panics_acknowledgement_is_no_answer_to_this_one(site):
    guard = site.signed_in("guard")
    author_id = guard.get("/patrol/state").json["guard"]["id"]
    site.send(Panic(id="first", by=Who("guard", author_id))).until("1m")
    (alert,) = site.items("alerts", rule="panic")
    assert site.api(f"alerts/{alert['id']}/ack", "POST", role="supervisor").status_code == 200
    site.until("5m")

    def answer(pressed_seconds_ago):
        query = {"panic_by": author_id, "panic_age": pressed_seconds_ago}
        return guard.get("/patrol/state", query_string=query).json["news"]["panic"]

    assert answer(300)["acked_by"] == "supervisor"
    assert answer(10) is None


def test_a_poll_is_one_question_to_the_timer(website, monkeypatch):
    site = website(ROOF, *(sites.welfare(f"lone-{number}") for number in range(10))).add_people("guard")
    guard = site.signed_in("guard")
    rpc = site.web.host.rpc
    ask, asked = rpc.ask, []
    monkeypatch.setattr(rpc, "ask", lambda to, question: asked.append(question) or ask(to, question))
    assert len(guard.get("/patrol/state?panic_by=someone").json["news"]["welfare"]) == 10
    assert len(asked) == 1
