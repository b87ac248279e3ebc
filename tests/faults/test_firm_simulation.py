from unittest import mock

import pytest

from tests.faults.firm_simulation import simulate
from watchclock_notifier.identities import Identities
from watchclock_timer.engine.ledger.actions import AnswerStore


# The last seven are hard cases of a restore.
@pytest.mark.parametrize("seed", [*range(10), 151, 175, 534, 560, 1004, 2089, 3053])
def test_each_alert_is_told_once(seed):
    assert simulate(seed)["alerts"]


@pytest.mark.parametrize(
    ("sabotage", "complaint"),
    [
        (mock.patch.object(Identities, "recognised", lambda _, alert: alert), "an alert was told twice"),
        (mock.patch.object(AnswerStore, "get", lambda *_: None), "a command was obeyed twice"),
    ],
    ids=["told", "obeyed"],
)
def test_it_catches_a_broken_rule(sabotage, complaint):
    def complaints():
        for seed in dict.fromkeys([2, 47, *range(60)]):  # those that last caught each come first
            try:
                with sabotage:
                    simulate(seed)
            except AssertionError as error:
                yield str(error)

    assert any(complaint in each for each in complaints())
