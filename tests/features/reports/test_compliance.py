"""Compliance is a range wherever a lapse is "cannot tell"."""

from random import Random

import pytest

from tests.support.sites import checkpoint, device, site
from tests.support.story import at
from watchclock_shared.messages.evidence import Excuse, Mute, Stretch
from watchclock_shared.time.durations import HOUR, MINUTE
from watchclock_shared.time.spans import clip
from watchclock_timer.features.checkpoints.rules.lapses import make_lapse
from watchclock_timer.features.checkpoints.rules.schedule import Gap, Terms
from watchclock_timer.features.checkpoints.rules.sight import Sight
from watchclock_timer.features.reports.rules.figures import CheckpointPeriod, figures, total

POINTS = [f"p{number}" for number in range(12)]


def walk_all_but_one_round(story, box):
    """Hourly rounds for eight hours, with two minutes between points, and none in the fifth hour."""
    it = story(box, *(checkpoint(name, threshold="70m") for name in POINTS))
    for hour in (0, 1, 2, 3, 5, 6, 7):
        for number, name in enumerate(POINTS):
            it.until(f"{hour * 60 + number * 2 + 1}m").visit(name)
    return it.until("8h").patrol_report()


def test_a_skipped_round_on_a_box_with_no_heartbeat_lowers_every_row(story):
    report = walk_all_but_one_round(story, device())
    assert len(report.items) == 12
    for row in [*report.items, report.total]:
        assert row.compliance == 1
        assert row.compliance_at_least == pytest.approx(1 - 50 / 480)


def test_a_heartbeat_turns_that_lower_end_into_the_figure(story):
    report = walk_all_but_one_round(story, device(heartbeat="30s"))
    assert report.total.compliance == pytest.approx(1 - 50 / 480)
    assert report.total.compliance_at_least == report.total.compliance


def test_the_lower_end_exists_when_no_time_was_judged(story):
    figure = story(device(), checkpoint()).until("90m").visit().until("120m").patrol_report().total
    assert figure.compliance is None
    assert figure.compliance_at_least == 0.75


def test_missed_and_cannot_tell_lapses_both_lower_it(story):
    it = story(device(heartbeat="30s"), checkpoint()).until("90m").visit().until("120m").visit()
    figure = it.off_until("8h").visit().patrol_report().total
    assert figure.compliance == 0.75
    assert figure.unverified_overdue_seconds == 5 * 3600
    assert figure.unexcused_seconds == 8 * 3600
    assert figure.compliance_at_least == 0.75 * (1 - 5 / 8)


def test_a_lapse_lowers_each_period_in_which_it_was_overdue(story):
    it = story(device(), checkpoint()).until("150m").visit().until("3h")
    assert it.patrol_report(at("0s"), at("1h")).total.compliance_at_least is None
    assert it.patrol_report(at("1h"), at("2h")).total.compliance_at_least == 0
    assert it.patrol_report(at("2h"), at("3h")).total.compliance_at_least == 0.5


def random_span(random, now):
    start = random.randrange(now)
    return (start, min(now, start + random.choice([1, MINUTE, HOUR, now])))


def random_point(random, terms, period, now):
    """A checkpoint that is always on duty, with gaps of which some are lapses by one millisecond."""
    blind = [random_span(random, now) for _ in range(random.randrange(3))]
    doubtful = random.choice([[], [random_span(random, now)], [(0, now)]])
    mutes = [random_span(random, now) for _ in range(random.randrange(2))]

    def sight(span):
        return Sight(
            span,
            blind=[Stretch(*each, "off") for each in clip(blind, *span)],
            doubtful=[Stretch(*each, "unsupervised") for each in clip(doubtful, *span)],
            mutes=[Mute("east", *each, "Mei", "Drill", is_break=False) for each in clip(mutes, *span)],
        )

    lapses = []
    start = 0
    while start < now:
        end = start + random.choice([20 * MINUTE, HOUR, HOUR + 1, random.randrange(1, 3 * HOUR)])
        gap = Gap(start, end if end <= now else None, HOUR)
        if gap.is_lapse(now) and clip([gap.span(now)], *period):
            excuses = [Excuse("Mei", "Drill", now)] if random.random() < 0.2 else []
            lapses.append(
                make_lapse("east", gap, sight(gap.span(now)), before=None, after=None, excuses=excuses)
            )
        start = end
    return CheckpointPeriod(
        gaps_while_off=[],
        checkpoint="east",
        terms=terms,
        duty=[period],
        sight=sight(period),
        visits=[],
        covered_visits=[],
        stays=[],
        lapses=lapses,
    )


def holds_unverified_overdue_time(point, period, now):
    start, end = period
    return any(
        lapse.verdict == "unverified" and lapse.due_at < end and (lapse.end or now) > start
        for lapse in point.lapses
    )


def test_the_range_holds_whatever_happened():
    one_point = site(device(), checkpoint())
    terms = Terms.of(one_point.checkpoint["east"], one_point, since=0)
    now = 8 * HOUR
    cases_met = set()
    for seed in range(1500):
        random = Random(seed)
        period = random_span(random, now)
        points = [random_point(random, terms, period, now) for _ in range(2)]
        rows = [figures(point, period, now, in_total=True) for point in points]
        in_doubt = [holds_unverified_overdue_time(point, period, now) for point in points]
        for row, is_in_doubt in zip([*rows, total(rows)], [*in_doubt, any(in_doubt)], strict=True):
            cases_met.add((is_in_doubt, row.compliance is None))
            if not is_in_doubt:
                assert row.compliance_at_least == row.compliance, seed
                continue
            assert 0 <= row.compliance_at_least < 1, seed
            if row.compliance is not None:
                assert row.compliance_at_least <= row.compliance, seed
    assert len(cases_met) == 4
