"""Has the timer seal every few seconds, since a simulated run lasts only a minute or two."""

from contextlib import contextmanager
from datetime import UTC
from unittest import mock

from watchclock_shared.storage.alchemy import read_only
from watchclock_shared.time.durations import MINUTE, SECOND
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.features.seals.monitor import Seals
from watchclock_timer.features.seals.rules import timing
from watchclock_timer.features.seals.verifying import differences

_A_DAY = 10 * SECOND


def _next_period(seals):
    """A long outage is sealed in one piece."""
    start = seals.chains.latest.sealed_until or seals._history_begins()
    return "day", (start, max(start + _A_DAY, (seals.context.now // MINUTE - 1) * MINUTE))


@contextmanager
def short_days():
    """Nothing is waited for, so late scans, open rounds and wrong clocks all reach into sealed time."""
    with (
        mock.patch.object(Seals, "_next_period", _next_period),
        mock.patch.object(timing, "due_at", lambda period, plans: period[1] + SECOND),
        mock.patch.object(timing, "after_a_start", lambda due, outages: due),
    ):
        yield


def assert_no_false_alarm(folder):
    with read_only(folder / "ledger.db") as connection:
        assert list(differences(Ledger(connection), UTC)) == [], "the seals raise a false alarm"
