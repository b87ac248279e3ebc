from zoneinfo import ZoneInfo

import pytest

from watchclock_shared.text.times import say_time
from watchclock_shared.time.instants import parse_time


@pytest.mark.parametrize(
    ("zone", "time", "said"),
    [
        ("Europe/London", "2026-10-25T00:10+01:00", "00:10:00 BST"),
        ("Europe/London", "2026-10-25T01:10+01:00", "01:10:00 BST"),
        ("Europe/London", "2026-10-25T01:10+00:00", "01:10:00 GMT"),
        ("Europe/London", "2026-03-29T03:10+01:00", "03:10:00 BST"),
        ("Europe/London", "2026-10-25T14:00+00:00", "14:00:00"),
        ("America/Santiago", "2026-04-04T23:10-03:00", "23:10:00 UTC-03"),
        ("America/Santiago", "2026-04-04T23:10-04:00", "23:10:00 UTC-04"),
        ("Asia/Singapore", "2026-10-25T01:10+08:00", "01:10:00"),
    ],
)
def test_a_time_names_its_zone_only_on_a_night_when_the_clocks_change(zone, time, said):
    at = parse_time(time, ZoneInfo(zone), 0)
    assert say_time(at, ZoneInfo(zone), now=at, seconds=True) == said
