"""The handover, signing on and off in a browser, and who is on duty on the wall."""

import re
from contextlib import closing

import pytest

from tests.support.accounts import add_person
from tests.support.forms import open_form
from tests.support.sites import HEADER, checkpoint, device, route, route_points
from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.time.durations import DAY
from watchclock_web.core.accounts.accounts import Accounts

BOX = device(heartbeat="30s")


@pytest.fixture
def guarded(website):
    def make(*parts, **options):
        web = website(*parts, **options)
        for name in ("Aisha", "Ben", "Wall"):
            add_person(web.data, name, "guard")
        with closing(Accounts(web.data, lambda: 0)) as accounts:
            accounts.set_shared("Wall", True, "The tests")
        return web.until("1s")

    return make


def shown_to(visitor):
    return re.search(r'name="handover" value="([^"]+)"', visitor.get("/shift").text)[1]


def sign_on(visitor, **fields):
    return visitor.submit("/shift", handover=shown_to(visitor), **fields)


def post(visitor, path):
    return visitor.post(f"/api/v1/{path}", headers={"X-CSRFToken": visitor.csrf_token()})


def test_the_handover_has_all_that_the_last_shift_left(guarded):
    parts = [BOX, device("cam", heartbeat="30s"), checkpoint("gate"), route_points(), route(every="1h")]
    web = guarded(*parts)
    web.beating.remove("cam")
    aisha = web.signed_in("Aisha")
    sign_on(aisha)
    web.until("90m").visit("gate").do(MuteFor, "gate", DAY, "Roadworks")
    web.api("entries", "POST", json={"text": "Fence cut", "category": "incident"})
    aisha.submit("/shift", note="<b>Torch</b> is flat")
    page = web.until("2h").signed_in("Ben").get("/shift").text
    for heading in ("Standing alerts", "Silent devices", "Rounds", "Lapses", "Cleared, not seen"):
        assert f"<h3>{heading} " in page
    for words in ("&lt;b&gt;Torch&lt;/b&gt; is flat", "Roadworks", "Fence cut"):
        assert words in page


def test_the_handover_gives_the_reason_beside_each_verdict(guarded):
    web = guarded(BOX, checkpoint("gate"), route_points(), route(every="1h")).until("90m")
    for path in ("lapses", "rounds"):
        web.api(f"{path}/{web.items(path)[0]['id']}/reason", "POST", json={"reason": f"Why, of {path}"})
    page = web.signed_in("Ben").get("/shift").text
    assert "Why, of lapses" in page
    assert "Why, of rounds" in page


def test_the_handover_leads_to_the_open_incidents_that_it_has_no_room_for(guarded):
    web = guarded()
    for number in range(11):
        web.api("entries", "POST", json={"text": f"Break-in {number}", "category": "incident"})
    assert '<a href="/history/entries?open=1">And 1 more' in web.signed_in("Ben").get("/shift").text


def test_accepting_takes_over_only_the_cleared_alerts_that_were_shown(guarded):
    web = guarded(BOX, checkpoint("east"), checkpoint("west")).until("70m").visit("east").until("71m")
    aisha = web.signed_in("Aisha")
    shown = shown_to(aisha)
    web.visit("west").until("135m")
    for _ in range(2):
        assert aisha.submit("/shift", handover=shown).status_code == 302
    alerts = [(each.subject, each.acked_by) for each in web.alerts()]
    assert alerts == [("east", "Aisha"), ("west", None), ("east", None), ("west", None)]
    assert all(each.escalates for each in web.alerts())
    [shift] = web.items("shifts")
    assert shift["handover"] == "1 standing alert, 1 alert that cleared unseen, 2 lapses"
    assert web.signed_in("Ben").get("/history").text.count("accepted the handover") == 1


def test_last_nights_note_reaches_a_site_that_is_staffed_only_at_night(guarded):
    web = guarded().until("12h")
    aisha = web.signed_in("Aisha")
    sign_on(aisha)
    web.until("19h55m")
    aisha.submit("/shift", note="Torch is flat")
    assert "Torch is flat" in web.until("36h").signed_in("Ben").get("/shift").text


def test_a_large_sites_lists_are_bounded(guarded):
    web = guarded(BOX, *(checkpoint(f"p{number}") for number in range(40))).until("61m")
    page = web.signed_in("Aisha").get("/shift").text
    assert page.count("And 30 more") == 2
    assert page.count('href="/alerts/') == 10


def test_the_last_to_sign_off_in_staffed_hours_is_warned(guarded):
    web = guarded(header=HEADER + 'staffed = ["09:00-12:00"]\n')
    aisha = web.signed_in("Aisha")
    sign_on(aisha)
    assert "Nobody else is signed on" in aisha.get("/shift").text
    web.until("115m")
    assert "Nobody else is signed on" not in aisha.get("/shift").text


def test_a_note_that_is_refused_stays_in_the_form(guarded):
    web = guarded()
    aisha = web.signed_in("Aisha")
    sign_on(aisha)
    reply = aisha.submit("/shift", note="x" * 1001)
    assert "up to 1,000 characters" in reply.text
    assert "x" * 1001 in reply.text
    assert web.items("shifts")[0]["to"] is None


def test_a_shared_login_signs_on_a_guard_and_then_offers_only_those_on_duty(guarded):
    web = guarded(BOX)
    wall = web.signed_in("Wall")
    assert "Choose your name first" in sign_on(wall).text
    choices = {each["name"]: each["id"] for each in post(wall, "shift/on").json["choices"]}
    assert list(choices) == ["Aisha", "Ben"]
    sign_on(wall, person=choices["Ben"])
    assert [each["by"] for each in web.items("shifts")] == ["Ben"]
    offered = post(wall, f"alerts/{web.raise_alarm('lobby')}/ack").json["choices"]
    assert [each["name"] for each in offered] == ["Ben", "Someone else"]
    assert sign_on(wall, person=offered[-1]["id"]).status_code == 403


def test_the_wall_names_those_on_duty_and_never_as_having_checked_in(guarded):
    web = guarded(BOX, checkpoint())
    aisha = web.signed_in("Aisha")
    assert 'href="/shift"' not in aisha.get("/").text
    assert 'href="/shift"' in aisha.get("/account").text
    sign_on(aisha)
    web.until("5m").visit().until("6m")
    sign_on(web.signed_in("Ben"))
    page = aisha.get("/").text
    assert "On duty: <b><bdi>Aisha</bdi>, <bdi>Ben</bdi></b>" in page
    assert "Last seen 10:05 · on duty: <bdi>Aisha</bdi><span" in page


def test_a_note_left_after_the_relief_signed_on_is_on_the_wall_for_an_hour(guarded):
    web = guarded()
    aisha = web.signed_in("Aisha")
    sign_on(aisha)
    sign_on(web.until("1h").signed_in("Ben"))
    web.until("65m")
    aisha.submit("/shift", note="Torch is flat")
    assert "Torch is flat" in aisha.get("/").text
    web.until("126m")
    assert "Torch is flat" not in aisha.get("/").text


def test_a_note_stays_in_the_form_while_the_timer_is_down(guarded):
    web = guarded()
    aisha = web.signed_in("Aisha")
    sign_on(aisha)
    web.web.up = lambda service: False
    reply = aisha.submit("/shift", note="Torch is flat")
    assert reply.status_code == 503
    assert "Torch is flat</textarea>" in reply.text


def test_the_wall_asks_whether_he_is_staying_before_he_is_signed_off(guarded):
    web = guarded()
    sign_on(web.signed_in("Aisha"))
    wall = web.signed_in("Wall")
    assert "are you staying" not in web.until("8h44m").signed_in("Ben").get("/").text
    assert "If not, you are signed off at 19:00" in web.until("8h50m").signed_in("Ben").get("/").text
    (shift,) = web.items("shifts")
    as_aisha = {"X-CSRFToken": wall.csrf_token(), "X-Acting-As": shift["by_id"]}
    assert wall.post(f"/api/v1/shifts/{shift['number']}/stay", headers=as_aisha).status_code == 200
    page = web.until("9h30m").signed_in("Ben").get("/").text
    assert "On duty: <b><bdi>Aisha" in page
    assert "are you staying" not in page


def test_the_wall_shows_the_whole_of_a_note_that_was_left_after_being_signed_off(guarded):
    web = guarded()
    aisha = web.signed_in("Aisha")
    sign_on(aisha)
    ben = web.until("9h10m").signed_in("Ben")
    sign_on(ben)
    note = "The pump room floods. " * 20 + "Wear boots."
    web.until("9h20m")
    aisha.submit("/shift", note=note)
    assert note in web.until("9h21m").signed_in("Ben").get("/").text


def test_a_headcount_is_set_in_the_sites_form(website):
    web = website(header=HEADER + 'staffed = ["Mon 08:00-12:00"]\n').with_site_file().add_people("admin")
    admin = web.signed_in("admin")
    assert "whole number of guards" in open_form(admin, "site").refused({"staffed.0.guards": "0"}).words
    open_form(admin, "site").save({"staffed.0.guards": "3"})
    assert 'staffed = [{hours = "Mon 08:00-12:00", guards = 3}]' in web.site_file.read_text()
    assert open_form(admin, "site").inputs["staffed.0.guards"] == "3"
    assert "Mon 08:00-12:00 (3 guards)" in web.reload().until("1m").signed_in("admin").get("/history").text
