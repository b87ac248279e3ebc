"""A control room tells of a site's silence, and a site of a control room that is out of reach."""

import pytest

from tests.support import sites
from tests.support.firm import ROOM_HEADER, alerts_of, ledger_of
from watchclock_shared.features.alerts.messages import Acknowledge, AskCritical
from watchclock_shared.features.control_room.messages import AskMorning, AskSites
from watchclock_shared.features.patrol.messages import AskPatrolNews
from watchclock_shared.time.durations import FOREVER, SECOND


def states(firm):
    return [each.state for each in firm.ask(AskSites()).items]


def test_a_dead_site_is_told_once_within_a_minute_and_its_alerts_stay(firm, maple):
    maple.event("intrusion")
    firm.run("5s")
    maple.power_cut()
    assert states(firm.run("41s")) == ["alert"]
    assert firm.run("5s").pushes()[1:] == ["Maple is silent"]
    copy, silence = alerts_of(firm.room)
    assert (silence.severity, copy.reason, states(firm)) == ("critical", None, ["silent"])
    assert copy.detail.endswith("This is as of 10:00, when the site went silent.")
    firm.run("1m")
    maple.power_on()
    copy, silence = alerts_of(firm.run("8s").room)
    assert (silence.reason, copy.facts.as_of, len(firm.pushes())) == ("heard", None, 2)
    assert 105 <= firm.ask(AskMorning()).rows[0].unheard_seconds <= 115


@pytest.mark.parametrize("service", ["timer", "ingest"])
def test_a_site_that_answers_but_has_stopped_judging_is_told_as_that(firm, maple, service):
    maple.crash(service)
    assert firm.run("50s").pushes() == ["Maple has stopped judging"]
    maple.power_cut()
    assert [each.title for each in alerts_of(firm.run("2m").room)] == ["Maple is silent"]
    assert len(firm.pushes()) == 1


def test_many_at_once_are_one_push_that_suspects_our_own_link(firm_of, join):
    names = ["ash", "elm", "oak", "yew"]
    firm = firm_of(*map(sites.watched_site, names), sites.target())
    firm.cut |= {join(firm, name) for name in names}
    [delivery] = firm.run("1m").room.delivered
    assert delivery.push.title == "HQ: 4 new alerts"
    assert delivery.push.body.startswith("4 sites went silent at once, so this control room's own link")


@pytest.mark.parametrize(
    "down", [["ingest"], ["timer"], ["ingest", "timer", "notifier", "web"]], ids=" ".join
)
def test_our_own_outage_is_no_sites_silence_and_the_site_says_that_we_were_out_of_reach(firm, maple, down):
    for service in down:
        firm.room.crash(service)
    assert alerts_of(firm.run("115s") and maple) == []
    [unreachable] = alerts_of(firm.run("30s") and maple)
    assert unreachable.title == "The control room, HQ, cannot be reached"
    assert [each.id for each in firm.ask(AskCritical(), maple).banners] == [unreachable.id]
    assert [each.title for each in firm.ask(AskPatrolNews(None), maple).banners] == [unreachable.title]
    firm.room.power_on()
    assert not [each for each in alerts_of(firm.run("1m").room) if each.facts.watched_site()]
    assert alerts_of(maple)[0].reason == "heard"


def test_a_site_may_be_switched_off_outside_its_own_duty_hours(firm_of):
    firm = firm_of(sites.watched_site(duty="02:03-03:00"), sites.target())
    maple = firm.add_site("maple", sites.control_room(), header=sites.HEADER.replace("Asia/Singapore", "UTC"))
    firm.run("10s")
    maple.power_cut()
    assert (states(firm.run("3m")), firm.pushes()) == (["ok"], [])
    assert firm.run("40s").pushes() == ["Maple is silent"]


def test_then_it_reads_off_duty(firm_of, join):
    firm = firm_of(sites.watched_site(duty="20:00-06:00"))
    join(firm).power_cut()
    assert states(firm.run("1m")) == ["off_duty"]


def test_a_new_site_has_a_day_to_join_unless_its_entry_says_otherwise(firm_of):
    firm = firm_of(sites.watched_site(), sites.watched_site("oak", silent_after="20s"), sites.target())
    assert firm.run("2m").pushes() == ["Oak has never reported"]
    assert states(firm) == ["silent", "silent"]


def test_a_replaced_token_is_named_at_both_ends(firm, maple):
    replaced = sites.watched_site().replace(sites.token("maple"), "another-0123456789")
    firm.room.current.site = sites.site(replaced, header=ROOM_HEADER)
    assert "Its token was replaced here" in alerts_of(firm.run("130s").room)[0].detail
    assert "token, which is wrong or was replaced" in alerts_of(maple)[0].detail


def test_at_rest_a_report_is_only_a_sign_of_life(firm, maple):
    def rows():
        with ledger_of(firm.room) as ledger:
            tables = ledger.driver.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return {
                name: ledger.driver.execute(f"SELECT count(*) FROM {name}").fetchone() for (name,) in tables
            }

    before, started = rows(), firm.run("20s").room.time.now
    firm.run("2m")
    sent = [(at, body) for at, _, _, body in firm.requests if at > started]
    assert all(body.endswith(b'"news":null}') for _, body in sent)
    assert len(sent) == 120 * SECOND // (3 * SECOND)
    assert rows() == before


def test_if_only_signs_of_life_get_through_both_ends_say_so(firm, maple):
    firm.largest_body = 100
    maple.event("fall")
    assert firm.run("150s").pushes() == ["Maple has stopped judging"]
    assert alerts_of(maple, "control_room_unreachable")[0].reason is None
    firm.largest_body = FOREVER
    assert firm.run("10s").pushes()[1:] == ["Maple: Person has fallen: gate"]


def test_a_sites_duty_moves_with_its_zone(firm_of, join):
    firm = firm_of(sites.watched_site(duty="18:00-08:00"), sites.target())
    maple = join(firm, "maple", sites.device())
    firm.run("1m")
    maple.current.site = sites.site(
        sites.control_room(), header=sites.HEADER.replace("Asia/Singapore", "UTC")
    )
    firm.run("10s")
    maple.power_cut()
    assert firm.run("50s").pushes() == ["Maple is silent"]


def test_a_site_that_keeps_dropping_out_is_one_alert_until_it_stays_away(firm, maple):
    for _ in range(4):
        firm.cut.add(maple)
        firm.run("55s").cut.clear()
        firm.run("20s")
    *_, flapping = alerts_of(firm.room, "site_silent")
    assert flapping.flapping
    firm.do(Acknowledge, [flapping.id])
    maple.power_cut()
    told = len(firm.run("9m").pushes())
    assert alerts_of(firm.room, "site_silent")[-1].id == flapping.id
    assert firm.run("2m").pushes()[told:] == ["Maple is silent"]
