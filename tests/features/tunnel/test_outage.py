"""A tunnel that is down blames nobody, hides nothing, and is told once."""

import pytest

from tests.support import sites
from tests.support.sites import checkpoint, control_room, device, tagged
from watchclock_shared.features.tunnel.records import TunnelState
from watchclock_shared.messages.status import NotifierStatus, TargetStatus
from watchclock_shared.time.durations import MINUTE, SECOND

TUNNEL = control_room(tunnel=True)
BANNER = "Phones cannot reach Watchclock over the internet"


@pytest.fixture
def site(website):
    def make(*parts):
        it = website(*parts, TUNNEL).with_tunnel_address().add_people("viewer")
        it.web.tunnel.works()
        return it

    return make


def run(it, until, link_error=None):
    """Lets the web service tell the timer, as it would each second."""
    status = NotifierStatus(control_rooms=[TargetStatus("hq", error=link_error)])
    for at in range(it.time.now, sites.START + int(until * MINUTE) + 1, 20 * SECOND):
        it.pulse(at)
        if it.web.tunnel.trouble is None:
            it.web.tunnel.works()
        it.web.tunnel.tick(status)
        it.empty_inbox()
    return it


def test_a_label_that_was_not_scanned_meanwhile_is_alerted_and_is_nobodys_miss(site):
    it = site(tagged(threshold="10m"), device(heartbeat="1h"), checkpoint(threshold="10m"))
    it.scan().visit()
    run(it, 4).web.tunnel.fails("The gateway does not answer")
    run(it, 12).web.tunnel.works()
    run(it, 13).scan().visit()
    lapses = {each["checkpoint"]: each for each in run(it, 14).items("lapses")}
    assert {name: each["verdict"] for name, each in lapses.items()} == {
        "roof": "unverified",
        "east": "missed",
    }
    assert (lapses["roof"]["blind"], [each["cause"] for each in lapses["roof"]["doubtful"]]) == (
        [],
        ["tunnel"],
    )
    [overdue] = it.items("alerts", subject="roof")
    assert overdue["opened_at"].startswith("2026-03-09T02:10:00")
    assert "phones could not reach Watchclock over the internet" in overdue["detail"]


def test_a_round_and_the_hours_staffed_are_not_held_against_anyone(website):
    route = sites.route(checkpoints=["roof"], every="1h", within="10m")
    header = f'{sites.HEADER}staffed = ["11:00-11:20"]\n'
    it = website(tagged(threshold=None), route, TUNNEL, header=header).until("59m")
    it.send(TunnelState(0, trouble="Down")).until("81m").send(TunnelState(None)).until("130m")
    assert [each["verdict"] for each in it.items("rounds") if "T03:00" in each["opens_at"]] == ["unverified"]
    assert [each.verdict for each in it.patrol_report().staffed.shortfalls] == ["unverified"]


def test_the_wall_says_so_soon_and_one_alert_follows(site):
    it = site(tagged())
    wall = it.signed_in("viewer")
    run(it, 1).web.tunnel.fails("The gateway does not answer")
    assert BANNER not in wall.get("/").text
    run(it, 1.5)
    page = wall.get("/").text
    assert "The gateway does not answer." in page and "All quiet" not in page
    assert it.items("alerts") == []
    run(it, 10).web.tunnel.works()
    assert BANNER not in run(it, 11).signed_in("viewer").get("/account").text
    assert [(each["rule"], each["reason"]) for each in it.items("alerts")] == [("tunnel_down", "heard")]


def test_it_is_no_second_alert_while_the_control_room_is_out_of_reach(site):
    it = site(tagged())
    run(it, 1).web.tunnel.fails("The gateway does not answer")
    run(it, 10, link_error="There is no connection to it")
    run(it, 10.7).web.tunnel.works()
    assert run(it, 13).items("alerts") == []


def test_a_tunnel_that_has_never_worked_puts_nothing_in_doubt(website):
    it = website(tagged(threshold="10m"), TUNNEL).scan()
    it.web.tunnel.fails("That control room gives no HTTPS addresses")
    assert [each["verdict"] for each in run(it, 12).items("lapses")] == ["missed"]


def test_switching_it_off_ends_the_doubt_and_the_alert(story):
    it = story(tagged(threshold="10m"), TUNNEL).scan().until("2m")
    it.send(TunnelState(MINUTE, alone_for=MINUTE, trouble="Down")).until("3m")
    it.edit(tagged(threshold="10m"), control_room()).until("15m")
    assert [(each.rule, each.reason) for each in it.alerts()] == [
        ("tunnel_down", "removed"),
        ("patrol", None),
    ]
    assert not it.alerts()[1].unconfirmed


def test_one_that_kept_dropping_and_then_stays_down_is_never_said_to_be_back(story):
    it = story(tagged(threshold="2h"), TUNNEL)
    down = TunnelState(MINUTE, alone_for=MINUTE, trouble="Down")
    for minute in (2, 4, 6):
        it.until(f"{minute}m").send(down).until(f"{minute}m30s").send(TunnelState(None))
    assert it.alerts()[-1].flapping
    for minute in range(8, 20):
        it.until(f"{minute}m").send(down)
    assert [each.reason for each in it.alerts()] == ["heard", "heard", "superseded", None]
