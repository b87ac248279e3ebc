"""Random timelines of rounds, against a checker that shares no code with the rules."""

from unittest import mock

import pytest

from tests.faults import round_timelines
from watchclock_timer.features.rounds import monitor as routes
from watchclock_timer.features.rounds.rules import alerts as round_alerts
from watchclock_timer.features.rounds.rules import verdicts as round_verdicts


# In the last two, the visit that ends an alert leaves points outstanding in another round.
@pytest.mark.parametrize("seed", [*range(14), 47, 128])
def test_rounds_and_their_alerts_follow_from_the_facts(seed):
    round_timelines.check_against_the_checker(seed)


@pytest.mark.parametrize("seed", range(3))
def test_arrival_order_and_duplicates_change_no_round(seed):
    round_timelines.check_order_and_duplicates(seed)


@pytest.mark.parametrize("seed", range(3))
def test_a_timer_restart_changes_no_round_and_no_alert(seed):
    round_timelines.check_restarts(seed)


@pytest.mark.parametrize(
    ("module", "function", "answer"),
    [
        (round_verdicts, "_proof", "watched"),
        (round_alerts, "not_heard_since", frozenset()),
        (routes, "recount_after_late_visits", 0),
    ],
)
def test_the_checker_catches_a_broken_rule(module, function, answer):
    with (
        mock.patch.object(module, function, return_value=answer),
        pytest.raises(AssertionError, match="wrong"),
    ):
        for seed in range(16):
            round_timelines.check_against_the_checker(seed)
