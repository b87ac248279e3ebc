from tests.support.sites import HEADER, site
from watchclock_shared.time.durations import HOUR
from watchclock_shared.time.instants import local, parse_time
from watchclock_web.core.periods import named_periods

LONDON = site(header=HEADER.replace("Asia/Singapore", "Europe/London") + 'shifts = ["07:00", "19:00"]\n')


def test_periods_follow_the_wall_clock_across_a_change():
    periods = named_periods(LONDON, parse_time("2026-10-25T08:00", LONDON.zone, 0))
    found = {
        name: (f"{local(start, LONDON.zone):%d %b %H:%M}", (end - start) / HOUR)
        for name, (start, end) in periods.items()
    }
    assert found["Last shift"] == ("24 Oct 19:00", 13)
    assert found["This shift"] == ("25 Oct 07:00", 12)
    assert found["Today"] == ("25 Oct 00:00", 25)
    assert found["Last month"] == ("01 Sep 00:00", 30 * 24)
