"""A control room keeps each site's seals, and has its last night."""

import pytest

from tests.support import sites
from tests.support.firm import alerts_of, back_up, restore
from tests.support.story import at
from watchclock_shared.features.book.messages import WriteEntry
from watchclock_shared.features.control_room.messages import AskMorning, AskSite
from watchclock_shared.features.seals.messages import AskSeals
from watchclock_shared.features.shifts.messages import SignOn
from watchclock_shared.features.uplink.messages import AskInHand, AskLastDay
from watchclock_shared.time.durations import DAY, HOUR, SECOND


def off_for(firm, site, duration):
    """Only the site's clock moves, which is as good."""
    site.power_cut()
    site.time.now += duration
    site.power_on()
    firm.room.idle_step = site.idle_step = 3 * SECOND
    firm.run("16m")


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_chain_that_no_longer_continues_is_told_and_the_old_seals_stay(firm, join, is_restored):
    maple = join(firm, "maple", sites.tagged(threshold="900d"))
    back_up(maple)
    off_for(firm, maple, 2 * DAY)
    fingerprints = [each.fingerprint for each in firm.ask(AskSeals(newest_first=True), maple).items]
    assert [each.fingerprint for each in firm.ask(AskSite("maple")).seals] == fingerprints != []
    restore(maple) if is_restored else maple.power_cut()
    maple.power_on()
    told = [each.detail for each in alerts_of(firm.run("30s").room, "seal_broken")]
    assert ["a backup was restored" in each for each in told] == [True] * is_restored
    [held] = firm.ask(AskSite("maple", fingerprints[0][:12])).seals
    assert held.is_disowned == is_restored


def test_a_sites_night_agrees_with_its_report_and_holds_no_unreleased_word(story):
    night = sites.route(name="Night", checkpoints=["roof"], duty="22:00-02:00", every="1h", within="30m")
    site = story(sites.tagged("roof", None), night, header=sites.HEADER + 'staffed = "22:00-06:00"\n')
    site.until("13h").ask(SignOn(id="on", author="Aisha", author_id="person:aisha", role="guard"))
    site.until("13h5m").scan().until("14h5m").scan()
    site.ask(WriteEntry(id="1", key="1", text="A secret", category="incident", author="Aisha", role="guard"))
    last_day = site.until("19h10m").ask(AskLastDay())
    assert [each.verdict for each in last_day.rounds] == ["missed", "done", "done", "missed"]
    got = last_day.night
    assert (got.start, got.end) == (at("2h"), at("26h"))
    assert (got.rounds, got.rounds_done, got.rounds_missed, got.open_incidents) == (4, 2, 2, 1)
    assert (got.staffed_seconds * SECOND, got.asked_seconds * SECOND) == (6 * HOUR, 7 * HOUR)
    assert site.ask(AskInHand()).on_duty == ["Aisha"]
    assert "secret" not in repr(last_day)


def test_the_morning_has_the_worst_first_and_no_figures_for_a_night_it_has_no_word_of(firm_of, join):
    firm = firm_of(*map(sites.watched_site, ["ash", "elm", "new", "oak"]))
    join(firm, "ash", sites.tagged(threshold="900d"))
    join(firm, "elm", sites.tagged(threshold="5s"))
    join(firm, "oak", sites.tagged(threshold="900d"), clock_error=-3 * DAY)
    rows = firm.run("30s").ask(AskMorning()).rows
    assert [(row.id, row.night and row.night.lapses_missed) for row in rows] == [
        ("oak", None),
        ("elm", 1),
        ("ash", 0),
        ("new", None),
    ]
