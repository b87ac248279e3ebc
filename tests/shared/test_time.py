from datetime import UTC
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from watchclock.simulation.rehearsal import VirtualTime
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import DAY, HOUR, parse_duration
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.instants import local, parse_time, rfc3339
from watchclock_shared.time.spans import beyond, length, merge, subtract

LONDON = ZoneInfo("Europe/London")


def windows(lines, start, days, zone=LONDON):
    first = parse_time(start, zone, 0)
    found = sorted(
        {Duty.parse(tuple(lines)).window_from(at, zone) for at in range(first, first + days * DAY, HOUR)}
    )
    found = [window for window in found if window[0] < first + days * DAY]
    return [(f"{local(a, zone):%a %H:%M}", (b - a) / HOUR) for a, b in found]


def test_day_ranges_wrap_and_name_the_start():
    found = windows(["Fri – Mon 22.00-6:00"], "2026-03-03T12:00", 7)
    assert found == [("Fri 22:00", 8), ("Sat 22:00", 8), ("Sun 22:00", 8), ("Mon 22:00", 8)]


def test_windows_that_touch_are_one():
    found = windows(["mon-fri 22:00-06:00", "sat,sun 00:00-24:00"], "2026-03-06T12:00", 4)
    assert found == [("Fri 22:00", 50), ("Mon 22:00", 8)]
    assert Duty.parse(("06:00-18:00", "18:00-06:00")).always


@pytest.mark.parametrize(("night", "hours"), [("2026-03-28", 7), ("2026-10-24", 9)])
@pytest.mark.parametrize("lines", [["22:00-06:00"], ["22:00-01:30", "01:30-06:00"]])
def test_clock_changes(night, hours, lines):
    assert windows(lines, f"{night}T12:00", 1) == [("Sat 22:00", hours)]


def test_in_the_repeated_hour_the_nearest_reading_wins():
    first, second = (parse_time(f"2026-10-25T0{hour}:30Z", UTC, 0) for hour in (0, 1))
    assert [parse_time("2026-10-25 01:30", LONDON, near + 5000) for near in (first, second)] == [
        first,
        second,
    ]


def test_a_plus_that_became_a_space():
    assert rfc3339(parse_time("2026-03-09T10:00:00 08:00", UTC, 0)) == "2026-03-09T02:00:00Z"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("59s", "59 s"),
        ("90s", "1 min 30 s"),
        ("1h4m", "64 min"),
        ("1.5 hours", "90 min"),
        ("25H", "25 h"),
        ("2d 4h", "2 days 4 h"),
    ],
)
def test_durations(text, said):
    assert say_duration(parse_duration(text)) == said


def test_our_clock_runs_at_real_speed_until_it_is_told_to_follow():
    time = VirtualTime(10 * HOUR, earliest=0)
    clock = time.clock()
    time.now -= HOUR
    time.move_to(time.now + 5 * HOUR)
    assert (clock.now(), clock.lead()) == (15 * HOUR, HOUR)
    clock.follow(their_now=10 * HOUR, their_lead=0)  # a stale message
    assert clock.now() == 15 * HOUR
    clock.follow(their_now=14 * HOUR, their_lead=0)
    assert clock.now() == time.now


def test_a_message_that_was_overtaken_does_not_undo_a_correction():
    time = VirtualTime(10 * HOUR, earliest=0)
    clock = time.clock()
    clock.follow(their_now=10 * HOUR, their_lead=0)
    clock.follow(their_now=9 * HOUR - 1000, their_lead=-HOUR)
    assert clock.lead() == 0
    time.now -= 5000  # once the computer's clock is set back, an earlier time shows no such thing
    clock.follow(their_now=time.now, their_lead=0)
    assert clock.lead() == 0


spans = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=6)


@given(spans, spans, st.integers(0, 40))
def test_span_arithmetic_is_set_arithmetic(some, holes, amount):
    def instants(spans):
        return sorted({at for start, end in spans for at in range(start, end)})

    left = subtract(merge(some), holes)
    assert instants(left) == sorted(set(instants(some)) - set(instants(holes)))
    assert length(left) == len(instants(left))
    assert instants(beyond(left, amount)) == instants(left)[amount:]


def test_a_start_of_24_00_is_the_end_of_that_day():
    assert windows(["mon 24:00-06:00"], "2026-03-01T12:00", 7) == [("Tue 00:00", 6)]
