from unittest import mock

import pytest

from tests.faults.simulation import simulate
from watchclock_ingest.forwarder import Forwarder
from watchclock_shared.messages.records import Confirmation
from watchclock_timer.engine import alerts
from watchclock_timer.engine.judge import Judge
from watchclock_timer.engine.ledger.events import EventStore
from watchclock_timer.features.seals.store import AmendmentStore


@pytest.mark.parametrize("seed", range(40))
def test_nothing_is_lost(seed):
    _, counts = simulate(seed)
    assert counts["events"]
    assert counts["seals"]


def test_a_seed_replays_exactly():
    assert simulate(3) == simulate(3) != simulate(4)


def break_the_receipt():
    send = Forwarder._send

    def send_and_trust(self):
        send(self)
        for position in list(self._awaited):
            self._confirmed(Confirmation(position))

    return mock.patch.object(Forwarder, "_send", send_and_trust)


def forget_which_records_were_taken():
    take = Judge.take

    def take_afresh(self, batch):
        self.ledger.head.confirmed.update(
            {batch.after.epoch: batch.after.number, batch.epoch: batch.after.number}
        )
        take(self, batch)

    return mock.patch.object(Judge, "take", take_afresh)


def ignore_event_ids():
    return mock.patch.object(EventStore, "latest_with", lambda *_: None)


def never_reopen():
    open_alert = alerts._open
    opened = set()

    def open_only_once(context, rule, subject, *rest):
        if (subject, context.epoch) not in opened or rule != "signal":
            opened.add((subject, context.epoch))
            open_alert(context, rule, subject, *rest)

    return mock.patch.object(alerts, "_open", open_only_once)


def record_no_amendment():
    return mock.patch.object(AmendmentStore, "add", lambda *_: None)


@pytest.mark.parametrize(
    ("sabotage", "complaint"),
    [
        (break_the_receipt, "an event that got 200 is lost"),
        (forget_which_records_were_taken, "an event is stored twice"),
        (ignore_event_ids, "an event is stored twice"),
        (never_reopen, "a condition did not open each time"),
        (record_no_amendment, "the seals raise a false alarm"),
    ],
)
def test_it_catches_a_broken_rule(sabotage, complaint):
    def complaints():
        for seed in range(20):
            try:
                with sabotage():
                    simulate(seed)
            except AssertionError as error:
                yield str(error)

    assert any(complaint in each for each in complaints())
