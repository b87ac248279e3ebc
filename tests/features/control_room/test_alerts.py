"""A site's alerts are copied to its control room, and what an operator does goes back."""

from base64 import b64decode

import pytest

from tests.support import sites
from tests.support.firm import ROOM_HEADER, alerts_of, back_up, ledger_of, restore
from tests.support.pc import near
from tests.support.photos import grainy
from watchclock_shared.features.alerts.messages import Acknowledge, AddNote
from watchclock_shared.features.control_room.messages import AskSite
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.features.watchers.records import Condition
from watchclock_shared.time.durations import DAY, HOUR, SECOND

FIRE = Condition("fire", severity="critical")


def copies(firm):
    return alerts_of(firm.room, "remote")


def test_a_fall_is_copied_and_pushed_within_a_second_and_follows_its_end(firm, maple):
    maple.event("fall")
    firm.run(500)
    assert firm.pushes() == ["Maple: Person has fallen: gate"]
    [copy], [own] = copies(firm), alerts_of(maple)
    assert (copy.severity, copy.facts.site, copy.detail) == ("critical", "maple", own.detail)
    firm.do(Acknowledge, [own.id], world=maple, author="Raj", role="guard")
    [copy] = copies(firm.run("3m"))
    assert (copy.acked_by, copy.escalates, copy.reason) == ("Raj (Maple)", False, "handled")
    assert len(firm.pushes()) == 1


def test_an_operators_acknowledgement_is_at_the_site_in_five_seconds_and_says_so_until_then(firm, maple):
    maple.event("fall")
    [copy] = copies(firm.run("2s"))
    firm.do(Acknowledge, [copy.id], "Ambulance called")
    assert copies(firm)[0].responses[0].relay == "waiting"
    firm.run(4500)
    assert [(each.acked_by, each.note) for each in alerts_of(maple)] == [("Ann (HQ)", "Ambulance called")]
    assert [(each.author, each.relay) for each in copies(firm.run("2s"))[0].responses] == [("Ann", None)]


@pytest.mark.parametrize(
    ("role", "escalates", "relay"),
    [("supervisor", False, None), ("guard", True, None), ("viewer", True, "refused")],
)
def test_an_operator_can_do_no_more_than_the_link_allows(firm, join, role, escalates, relay):
    maple = join(firm, "maple", sites.tagged(threshold="10s"), role=role)
    [copy] = copies(firm.run("10s"))
    firm.do(Acknowledge, [copy.id], role="admin")
    assert copies(firm.run("7s"))[0].responses[0].relay == relay
    assert alerts_of(maple)[0].escalates == escalates


@pytest.mark.parametrize(("role", "told"), [("guard", 1), ("supervisor", 0)])
def test_escalation_stops_as_it_would_at_the_site(firm_of, join, role, told):
    firm = firm_of(sites.watched_site(), sites.target(after="30s"))
    maple = join(firm, "maple", sites.tagged(threshold="10s"))
    firm.run("10s").do(Acknowledge, [alerts_of(maple)[0].id], world=maple, author="Raj", role=role)
    assert len(firm.run("1m").pushes()) == told


def test_an_acknowledgement_does_not_answer_for_an_alert_that_has_since_become_graver(firm, maple):
    maple.report("fire")
    [copy] = copies(firm.run("2s"))
    firm.cut.add(maple)
    firm.do(Acknowledge, [copy.id])
    maple.report(FIRE)
    firm.run("5s").cut.clear()
    firm.run("20s")
    assert (alerts_of(maple)[0].acked_at, copies(firm)[0].acked_at) == (None, None)
    assert len(firm.pushes()) == 2


def test_what_came_and_went_while_the_link_was_down_is_kept_and_only_the_critical_is_told(firm, maple):
    firm.cut.add(maple)
    maple.report(FIRE, "door")
    firm.run("5s")
    maple.report()
    firm.run("5s").cut.clear()
    assert [each.reason for each in copies(firm.run("20s"))] == ["gone", "gone"]
    assert firm.pushes() == ["Already over – Maple: certs: fire"]


def test_of_a_first_report_only_the_critical_is_pushed_however_long_it_is(firm):
    parts = [sites.watcher()]
    maple = firm.add_site("maple", *parts)
    maple.report()
    firm.run("2s")
    maple.report(FIRE, *map(str, range(250)))
    firm.run("2s")
    maple.current.site = sites.site(*parts, sites.control_room())
    assert [each.status for each in copies(firm.run("20s"))].count("open") == 250
    assert firm.pushes() == ["Maple: certs: fire"]


def test_a_watchers_first_report_is_as_quiet_in_the_control_room(firm):
    maple = firm.add_site("maple", sites.watcher(), sites.control_room())
    firm.run("5s")
    maple.report("old")
    assert [each.status for each in copies(firm.run("15s"))] == ["acked"]
    assert firm.pushes() == []


def test_only_what_is_grave_enough_is_sent(firm, join):
    maple = join(firm, min_severity="critical")
    maple.report(FIRE, "private")
    assert [each.title for each in copies(firm.run("3s"))] == ["Maple: certs: fire"]
    maple.report("fire", "private")
    assert [each.reason for each in copies(firm.run("3s"))] == ["removed"]
    assert not any(b"private" in body or b"-token-" in body for *_, body in firm.requests)


def test_a_flood_of_warnings_does_not_hold_up_a_fall(firm, maple):
    maple.report(*map(str, range(2200)))
    firm.run("40s")
    maple.event("fall")
    assert firm.run("1s").ask(AskBoard()).waiting[0].title == "Maple: Person has fallen: gate"


def test_danger_comes_first_on_the_wall_as_it_does_at_the_site(firm, maple):
    maple.event("fall")
    firm.run("2s")
    maple.report(FIRE)
    assert [each.facts.original_rule for each in firm.run("2s").ask(AskBoard()).waiting] == [
        "event",
        "signal",
    ]


def test_a_picture_goes_once_and_in_time_for_the_push(firm, maple):
    picture = maple["ingest"].pictures.save(b64decode(grainy(1)), maple.current.site.settings)
    maple.event("fall", picture=picture)
    firm.run("5s")
    assert firm.room.delivered[0].push.picture.endswith(picture)
    maple.power_cut()
    maple.power_on()
    assert [method for _, _, method, _ in firm.run("20s").requests].count("PUT") == 1


@pytest.mark.parametrize("error", [-2 * DAY, 9 * HOUR])
def test_a_sites_wrong_clock_shows_in_no_time_here(firm, join, error):
    join(firm, clock_error=error).event("fall")
    happened = firm.room.time.now
    [copy] = copies(firm.run("2s"))
    assert abs(copy.since - happened) < SECOND
    assert copy.detail == "Reported at 10:00 by box."


def test_a_target_hears_only_of_its_own_sites_and_takes_a_sites_alert_by_its_own_rule(firm_of, join):
    targets = [sites.target("north", sites=["oak"]), sites.target("events", rules=["event"])]
    firm = firm_of(sites.watched_site(), sites.watched_site("oak"), *targets)
    maple, oak = join(firm), join(firm, "oak")
    maple.event("fall")
    oak.report(FIRE)
    firm.run("5s")
    oak.power_cut()
    firm.run("1m")
    assert firm.pushes("north") == ["Oak: certs: fire", "Oak is silent"]
    assert firm.pushes("events") == ["Maple: Person has fallen: gate"]


def test_a_restored_site_loses_no_alert_and_doubles_none(firm, maple):
    back_up(maple)
    maple.event("fall")
    maple.report(FIRE)
    firm.run("20s")
    told = firm.pushes()
    restore(maple)
    for file in maple.folder.glob("*spool.db*"):
        file.unlink()
    maple.power_on()
    firm.run("20s")
    maple.report(FIRE)
    fall, fire = sorted(copies(firm.run("5s")), key=lambda each: each.facts.original_rule)
    assert "The site no longer has this alert" in fall.detail
    assert (fire.facts.lost_at, firm.pushes()) == (None, told)
    firm.do(Acknowledge, [fall.id])
    firm.room.idle_step = maple.idle_step = 3 * SECOND
    assert firm.run("11m").ask(AskSite("maple")).view.alerts == 1


def test_a_warning_that_was_over_unpushed_is_pushed_if_a_restore_has_it_stand_again(firm, maple):
    firm.cut.add(maple)
    maple.report("expiring")
    firm.run("5s")
    back_up(maple)
    maple.report()
    firm.run("5s").cut.clear()
    assert ([each.reason for each in copies(firm.run("20s"))], firm.pushes()) == (["gone"], [])
    restore(maple)
    for file in maple.folder.glob("*spool.db*"):
        file.unlink()
    maple.power_on()
    assert firm.run("30s").pushes() == ["Maple: certs: expiring"]


@pytest.mark.parametrize("error", [0, 7 * SECOND, -7 * SECOND])
def test_an_alarm_that_a_restored_site_raises_again_is_told_once_whatever_its_clock(firm, join, error):
    site = join(firm, "maple", clock_error=error)
    back_up(site)
    site.event("fall")
    firm.run("3s")
    restore(site)
    site.power_on()
    assert len(copies(firm.run("30s"))) == len(firm.pushes()) == 1
    assert copies(firm)[0].facts.lost_at is None


def test_a_restored_control_room_gets_it_all_again_and_tells_nothing_twice(firm, maple):
    back_up(firm.room)
    maple.event("fall")
    maple.report(FIRE)
    firm.run("20s")
    maple.report()
    told = firm.run("20s").pushes()
    restore(firm.room)
    firm.room.power_on()
    assert sorted(each.status for each in copies(firm.run("20s"))) == ["notified", "resolved"]
    assert firm.pushes() == told


def test_an_alarm_is_told_once_though_both_ends_are_restored(firm, maple):
    back_up(maple)
    back_up(firm.room)
    maple.event("fall")
    restore(firm.run("3s").room)
    for service in ("ingest", "timer", "web"):
        firm.room.start(service)
    firm.run("8s")
    restore(maple)
    maple.power_on()
    firm.run("20s").room.start("notifier")
    assert len(copies(firm.run("20s"))) == len(firm.pushes()) == 1


def test_a_copy_made_under_a_wrong_clock_is_dated_truly_once_that_is_corrected(firm, maple):
    firm.run("2m").room.power_cut()
    firm.room.time.now += 8 * HOUR
    firm.room.power_on()
    firm.run("20s")
    maple.event("fall")
    [copy], [own] = copies(firm.run("5s")), alerts_of(maple, "event")
    assert copy.opened_at == near(own.opened_at + 8 * HOUR)
    firm.cut.add(maple)  # so that no later report can mend it
    firm.room.time.now -= 8 * HOUR
    [copy] = copies(firm.run("20s"))
    assert (copy.opened_at, copy.detail) == (near(own.opened_at), own.detail)


def test_two_computers_with_one_token_are_one_alert_and_lose_no_other(firm, maple, join):
    maple.event("fall", "stairs")
    twin = join(firm, folder="twin")
    twin.event("fall", "roof")
    firm.run("40s")
    with ledger_of(firm.room) as ledger:
        head = ledger.head.sequence
    assert [(each.facts.lost_at, each.reason) for each in copies(firm)] == [(None, None)] * 2
    assert [each.title for each in alerts_of(firm.room, "site_doubled")] == ["Two computers report as Maple"]
    firm.do(AddNote, copies(firm)[0].id, "On my way")
    with ledger_of(firm.run("20s").room) as ledger:
        assert ledger.head.sequence == head + 1
    assert alerts_of(maple)[0].note == "On my way"
    twin.power_cut()
    assert alerts_of(firm.run("70s").room, "site_doubled")[0].reason == "corrected"


def test_a_site_that_is_cut_from_the_file_and_pasted_back_repeats_nothing(firm, maple):
    maple.report(FIRE)
    whole = firm.run("5s").room.current.site
    firm.room.current.site = sites.site(sites.target(), header=ROOM_HEADER)
    assert copies(firm.run("10s"))[0].reason == "removed"
    firm.room.current.site = whole
    assert [each.status for each in copies(firm.run("1m"))] == ["notified"]
    assert firm.pushes() == ["Maple: certs: fire"]


def test_each_control_room_is_independent(firm, join):
    gone = sites.table("control_room", id="other", url="http://192.0.2.2/sites/unknown-token")
    join(firm, "maple", sites.device(), gone).event("fall")
    assert firm.run(500).pushes() == ["Maple: Person has fallen: gate"]


def test_a_flood_past_what_a_site_can_list_ends_no_critical_alert_and_the_rest_come_back(firm, maple):
    maple.event("fall")
    firm.run("2s")
    maple.report(*map(str, range(1005)))
    assert copies(firm.run("20s"))[0].reason is None
    evicted = [each.facts.original["key"] for each in copies(firm) if each.reason]
    maple.report(*evicted)
    standing = [each for each in copies(firm.run("40s")) if not each.reason]
    assert len(standing) == 1 + len(evicted) > 1


def test_an_alert_that_fell_and_rose_again_unseen_is_news_again(firm, maple):
    maple.report(FIRE)
    firm.run("2s").do(Acknowledge, [copies(firm)[0].id])
    firm.run("6s").cut.add(maple)
    for condition in ("fire", FIRE):
        maple.report(condition)
        firm.run("2s")
    firm.cut.clear()
    assert [each.acked_at for each in copies(firm.run("20s"))] == [None]
    assert len(firm.pushes()) == 2


def test_two_that_watch_each_other_echo_nothing(firm_of, join):
    firm = firm_of(sites.watched_site(), sites.control_room("hq"))
    maple = join(firm, "maple", sites.device(), sites.watched_site("hq"))
    firm.serves = lambda site: maple if site is firm.room else firm.room
    maple.event("fall")
    assert (len(copies(firm.run("30s"))), alerts_of(maple, "remote")) == (1, [])
    assert firm.ask(AskSite("hq"), maple).view.version
