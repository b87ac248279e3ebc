"""The night when London's clocks go back. Jobs and watchers run by the wall clock, so a day has 25 hours."""

from datetime import UTC

import pytest

from tests.support.sites import checkpoint, device, job, site, watcher
from watchclock.simulation.rehearsal import Rehearsal, check_in
from watchclock_shared.features.watchers.records import WatcherReport
from watchclock_shared.time.durations import HOUR, MINUTE
from watchclock_shared.time.instants import parse_time

LONDON = '[site]\nid = "test"\ntimezone = "Europe/London"\n'


@pytest.mark.parametrize(
    ("part", "last_heard", "alerted_after"),
    [
        (job(threshold="25h"), "10-24T04:00+01:00", 26 * HOUR),
        (job(threshold="25h"), "10-25T04:00+00:00", 25 * HOUR),
        (job(threshold="25h"), "03-28T04:00+00:00", 25 * HOUR),
        (job(threshold="13h"), "10-24T16:00+01:00", 14 * HOUR),
        (job(threshold="70m"), "10-25T01:00+01:00", 70 * MINUTE),
        (watcher(), "10-24T04:00+01:00", 26 * HOUR),
        (watcher(), "10-25T04:00+00:00", 25 * HOUR),
        (device(silent_after="9d") + checkpoint(threshold="13h"), "10-24T16:00+01:00", 13 * HOUR),
    ],
)
def test_the_repeated_hour_is_not_held_against_what_runs_at_fixed_times(
    tmp_path, held, part, last_heard, alerted_after
):
    start = parse_time(f"2026-{last_heard}", UTC, 0)
    london = site(part, header=LONDON)
    it = Rehearsal(london, tmp_path, start)
    held.callback(it.close)
    it.hear(
        start, check_in(london.checkpoints[0], None) if london.checkpoints else WatcherReport("certs", [])
    )
    it.pulse(start + 30 * HOUR)
    assert [alert.opened_at - start for alert in it.alerts()] == [alerted_after + 1]
