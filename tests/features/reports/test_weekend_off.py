"""A report of a week in which the computer was off for days. The story starts on a Monday at 10:00."""

import pytest

from tests.support.pc import YEAR, Pc
from tests.support.report_page import page, pdf, rows
from tests.support.sites import checkpoint, device, route, tagged
from watchclock_reports.client_pdf import covering_note
from watchclock_reports.document import document_of
from watchclock_shared.features.rounds.messages import AskRoutes, MuteRoute
from watchclock_shared.time.durations import DAY

WEEK = "from=2026-03-09&to=2026-03-14"
POINTS = [tagged("roof", None), tagged("yard", None)]
NIGHTS = route(checkpoints=["roof", "yard"], duty="22:00-06:00", every="2h", within="30m")


def counts(site):
    total = site.patrol_report().routes_total
    return (total.rounds, total.done, total.missed, total.unverified, total.excused)


@pytest.fixture
def site(website):
    """Monday's four rounds are walked. It is then off from Tuesday morning, and three nights pass."""
    site = website(*POINTS, NIGHTS)
    for hour in (12, 14, 16, 18):
        site.until(f"{hour}h1m").scan("roof").scan("yard")
    return site.until("22h")


def test_its_rounds_are_cannot_tell_in_every_total_and_are_one_line(site):
    site.off_until("3d22h").until("3d23h")
    assert counts(site) == (16, 4, 0, 12, 0)
    report = site.patrol_report()
    assert (report.routes_total.points.expected, report.routes_total.points.unverified) == (32, 24)
    assert [row.on_rounds.unverified for row in report.items] == [12, 12]
    assert "Rounds done: 4 of 16 (12 cannot tell)." in covering_note(document_of(report).front)
    assert [row["verdict"] for row in rows(site, WEEK, "rounds-csv")] == ["Done"] * 4 + ["Cannot tell"] * 12
    assert 'watchclock_rounds_total{route="night",verdict="unverified"} 12' in site.api("/metrics").text

    assert (report.rounds_not_done, len(report.grids[0].rounds), len(site.rounds())) == ([], 4, 4)
    for shown in (page(site, WEEK), pdf(site, WEEK)):
        assert "Watchclock was off for 12 rounds, from Tue 10 Mar 2026 22:00 to" in shown
        assert "Nothing was missed" not in shown


def test_a_period_inside_the_outage_has_its_own_share(site):
    site.off_until("3d22h").until("3d23h")
    shown = page(site, "from=2026-03-11&to=2026-03-12")
    assert "0 of 4 rounds" in shown
    assert "No round opened" not in shown


def test_a_round_that_was_scanned_meanwhile_is_done_and_a_muted_one_is_excused(site):
    site.do(MuteRoute, "night", DAY, "Closed for the day")
    site.off_until("3d22h").scan("roof", age="3h55m").scan("yard", age="3h50m").until("3d23h")
    assert counts(site) == (16, 5, 0, 7, 4)
    assert [each.verdict for each in site.rounds()] == ["done"] * 5


def test_a_longer_outage_does_not_raise_the_lower_end_of_compliance(website):
    site = website(device(silent_after="90d"), checkpoint(duty="22:00-06:00"))
    for minute in range(12 * 60, 20 * 60, 30):
        site.until(f"{minute}m").visit()
    total = site.until("22h").off_until("3d22h").until("3d23h").patrol_report().total
    assert total.compliance_at_least == pytest.approx(1 - 3 * 7 / (4 * 8))


def test_the_rounds_of_an_outage_that_was_only_a_wrong_clock_leave_the_metric(world):
    pc = Pc(world(*POINTS, NIGHTS))

    def settled():
        return pc.run("10s").world.ask(AskRoutes()).items[0].settled

    pc.reboot(error=YEAR)
    assert settled() == {"unverified": 365 * 4}
    pc.set_error(0)
    assert settled() == {}
