import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import Engine, event

from tests.support.sites import HEADER, checkpoint, device, job, watcher
from tests.support.story import at
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.messages.alerts import AskFeed

BOX = device(heartbeat="30s")


def test_compliance_is_overdue_time_over_judged_time(story):
    total = story(BOX, checkpoint()).until("90m").visit().until("120m").patrol_report().total
    assert total.overdue_seconds == 1800
    assert total.judged_seconds == 7200
    assert total.compliance == 0.75
    assert total.longest_gap_seconds == 5400
    assert total.watched_share == 1


def test_blind_time_is_neither_blamed_nor_credited(story):
    it = story(BOX, checkpoint()).until("90m").visit().until("120m").visit().off_until("8h").visit()
    report = it.patrol_report()
    assert report.total.compliance == 0.75
    assert report.total.unverified == 1
    assert report.total.watched_share == 0.25
    assert [(outage.cause, outage.device) for outage in report.outages] == [("off", None)]


@pytest.mark.parametrize(("others", "visits"), [([], 1), ([BOX, checkpoint()], 0)])
def test_jobs_are_in_the_total_only_where_there_is_nothing_else(story, others, visits):
    assert story(job(), *others).until("1m").visit("backup").patrol_report().total.visits == visits


def test_an_unsupervised_site_gets_no_figure(story):
    assert (
        story(device(), checkpoint()).until("50m").visit().until("100m").patrol_report().total.compliance
        is None
    )


def test_a_lapse_belongs_to_the_period_in_which_it_fell_due(story):
    it = story(BOX, checkpoint()).until("150m").visit()
    periods = [("0s", "1h"), ("1h", "2h"), ("2h", "3h")]
    totals = [it.patrol_report(at(start), at(end)).total for start, end in periods]
    assert [(total.missed, total.overdue_seconds) for total in totals] == [(0, 0), (1, 3600), (0, 1800)]


def test_the_heat_map_is_in_the_sites_zone(story):
    (day,) = (
        story(BOX, checkpoint()).until("10m").visit().until("130m").visit().until("150m").patrol_report().days
    )
    assert day.date == "2026-03-09"
    assert [(n, hour.visits, hour.missed) for n, hour in enumerate(day.hours) if hour.on_duty] == [
        (10, 1, 0),
        (11, 0, 1),
        (12, 1, 1),
    ]


def test_pruning_levels_off_and_leaves_reports_unchanged(story, tmp_path):
    header = HEADER + 'keep_history = "10d"\nkeep_events = "2d"\n'
    it, rows = story(device(silent_after="9d"), checkpoint(threshold="3h"), header=header), []
    for hour in range(4, 50 * 24, 4):
        it.until(f"{hour}h").visit().event("fall")
        if hour == 44 * 24:
            before = it.patrol_report(at("41d"), at("43d"))
        if hour in (40 * 24, 49 * 24):
            with closing(sqlite3.connect(tmp_path / "ledger.db")) as ledger:
                tables = ("events", "visits", "lapses", "alerts", "feed", "stretches")
                rows.append([ledger.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables])
    assert rows[1] == pytest.approx(rows[0], abs=6)  # nine more days would add 54 or more to each
    assert before.total.unverified == 12
    assert replace(it.patrol_report(at("41d"), at("43d")), as_of=before.as_of, seal=before.seal) == before
    with pytest.raises(Refusal, match="older than the history"):
        it.patrol_report(at("1d"), at("2d"))
    with pytest.raises(Refusal, match="cannot go on"):
        it.ask(AskFeed(1, 10))


def test_a_clock_that_leaps_years_ahead_does_not_take_the_history(story):
    it = story(BOX, checkpoint()).until("3d").visit().off_until("3000d")
    for hour in range(1, 3):
        it.pulse(at(f"3000d{hour}h"))
    assert it.lapses()[0].end == at("3d")
    assert len(it.events()) == 1


def test_a_site_with_no_checkpoints_is_pruned_too(story):
    it = story(watcher(), header=HEADER + 'keep_history = "10d"\n').report().report("a").report()
    for day in range(1, 13):
        it.until(f"{day}d").report()
    assert it.alerts() == []


def test_work_does_not_grow_with_history_or_with_checkpoints_that_are_not_due(story, held):
    it = story(
        device(silent_after="90d"), checkpoint(), *(checkpoint(f"p{n}", threshold="60d") for n in range(200))
    )
    statements = []

    def count(*arguments):
        statements.append(arguments[2])

    event.listen(Engine, "before_cursor_execute", count)
    held.callback(event.remove, Engine, "before_cursor_execute", count)

    def cost(record=None, happened=None):
        it.pulse(it.time.now + 1)
        it.timer.tick = lambda: 0
        statements.clear()
        it.visit(happened=happened) if record else None
        it.pulse(it.time.now + 1000)
        del it.timer.tick
        return len(statements)

    costs = []
    for first, last in ((1, 3), (3, 500)):
        for number in range(first, last):
            it.hear(at(f"{number * 100}m"), Heard("box"))
            it.visit()
        costs.append((cost(), cost("visit"), cost("visit", happened=f"{first * 100 + 50}m")))
    assert costs[0] == costs[1]
    assert costs[0][0] == 0


def test_a_lapse_is_carried_into_each_period_that_it_runs_into(story):
    it = story(BOX, checkpoint()).until("150m").visit().until("4h")
    periods = [("0s", "1h"), ("1h", "2h"), ("2h", "3h"), ("150m", "3h"), ("5h", "6h")]
    reports = [it.patrol_report(at(start), at(end)) for start, end in periods]
    # The last period is still to come, though a lapse is running now.
    assert [len(report.carried_over) for report in reports] == [0, 0, 1, 0, 0]
    assert [report.total.carried_over for report in reports] == [0, 0, 1, 0, 0]


def test_unwatched_time_is_summed_by_cause_within_duty(story):
    it = story(device(), checkpoint(duty="10:00-12:00"), checkpoint("west", duty="10:00-11:30")).until("3h")
    assert [(each.cause, each.seconds) for each in it.patrol_report().unwatched] == [("unsupervised", 12600)]


def test_the_total_holds_a_checkpoint_whose_rule_has_since_changed(story):
    it = story(BOX, checkpoint()).until("10m").visit().until("20m").edit(BOX, checkpoint(rule="post"))
    assert it.until("30m").patrol_report(at("0s"), at("15m")).total.visits == 1
