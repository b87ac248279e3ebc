"""Routes and holidays in the site file: the timetables that they give, and each mistake's remedy."""

from itertools import islice

import pytest

from tests.support.sites import HEADER, checkpoint, device, job, route, route_points, site
from watchclock_shared.errors import Refusal
from watchclock_shared.site.cautions import warnings
from watchclock_shared.time.durations import FOREVER, HOUR, MINUTE
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.instants import local, parse_time
from watchclock_shared.time.timetable import slots_from

LONDON = HEADER.replace("Asia/Singapore", "Europe/London")
CHRISTMAS = HEADER + "holidays = [2026-12-25]\n"  # a Friday


def rounds(after, count, header=HEADER, shape="%H:%M", **keys):
    """Each as when it opens, is due and closes."""
    it = site(device(), route_points(), route(**keys), header=header)
    slots = islice(slots_from(it.timetable(it.routes[0]), parse_time(after, it.zone, 0)), count)
    return [" ".join(f"{local(at, it.zone):{shape}}" for at in (s.opens, s.due, s.closes)) for s in slots]


def test_a_round_closes_early_before_the_next_but_never_before_it_is_due():
    night = {"duty": "22:00-03:00", "every": "2h"}
    assert rounds("2026-03-09T12:00", 4, **night, within="45m") == [
        "22:00 22:45 23:50",
        "00:00 00:45 01:50",
        "02:00 02:45 03:00",
        "22:00 22:45 23:50",
    ]
    assert rounds("2026-03-09T12:00", 3, **night) == [
        "22:00 00:00 00:00",
        "00:00 02:00 02:00",
        "02:00 03:00 03:00",
    ]


def test_windows_that_touch_are_not_merged():
    assert rounds("2026-03-09T06:30", 2, duty=["06:00-18:00", "18:00-06:00"], within="1h") == [
        "06:00 07:00 17:50",
        "18:00 19:00 05:50",
    ]


def test_rounds_at_any_time_fall_due_apart():
    assert rounds("2026-03-09T12:00", 3, duty="22:00-06:00", times=3, apart="1h") == [
        "22:00 04:00 04:00",
        "22:00 05:00 05:00",
        "22:00 06:00 06:00",
    ]


def test_a_skipped_time_is_the_first_instant_after_the_jump():
    assert rounds("2026-03-29T00:10", 3, LONDON, duty="00:00-04:00", every="40m") == [
        "00:00 00:40 00:40",
        "00:40 02:00 02:00",
        "02:00 02:40 02:40",
    ]


def test_a_repeated_time_is_its_first_reading():
    assert rounds("2026-10-25T00:40", 3, LONDON, "%H:%M%z", duty="00:30-03:30", every="1h") == [
        "00:30+0100 01:30+0100 01:30+0100",
        "01:30+0100 02:30+0000 02:30+0000",
        "02:30+0000 03:30+0000 03:30+0000",
    ]


def test_early_and_apart_are_a_quarter_of_a_short_every():
    it = site(device(), route_points(), route(every="20m"), route("other", every="2h", early="0s"))
    assert [(each.early, each.apart) for each in map(it.timetable, it.routes)] == [
        (5 * MINUTE, 5 * MINUTE),
        (0, 10 * MINUTE),
    ]


def test_a_route_that_is_walked_only_on_holidays_runs_out_of_rounds():
    assert rounds("2026-01-01", 5, CHRISTMAS, "%d %H", duty="holiday 22:00-02:00") == ["25 22 26 02 26 02"]


@pytest.mark.parametrize(
    ("lines", "moment", "window"),
    [
        (["mon-fri 22:00-06:00", "holiday 12:00-13:00"], "25T03:00", "24T22:00 25T06:00"),
        (["mon-fri 22:00-06:00", "holiday 12:00-13:00"], "25T07:00", "25T12:00 25T13:00"),
        (["mon-fri 22:00-06:00", "holiday 12:00-13:00"], "25T14:00", "28T22:00 29T06:00"),
        (["mon-fri 22:00-06:00"], "25T14:00", "25T22:00 26T06:00"),
        (["mon-fri 18:00-08:00", "sat,sun,Holiday 00:00-24:00"], "26T14:00", "24T18:00 28T00:00"),
        (["00:00-24:00", "holiday 12:00-13:00"], "25T01:00", "25T12:00 25T13:00"),
        (["00:00-24:00", "holiday 12:00-13:00"], "25T14:00", "26T00:00 ever"),
    ],
)
def test_on_a_holiday_only_the_windows_that_name_it_start(lines, moment, window):
    it = site(header=CHRISTMAS)
    found = Duty.parse(tuple(lines), it.holidays).window_from(
        parse_time(f"2026-12-{moment}", it.zone, 0), it.zone
    )
    assert " ".join("ever" if at == FOREVER else f"{local(at, it.zone):%dT%H:%M}" for at in found) == window


@pytest.mark.parametrize("typed", ["2026-12-25", '"2026-12-25"', '" 2026/12/25 "'])
def test_a_holiday_may_be_typed_as_a_date_or_as_text(typed):
    assert site(header=f"{HEADER}holidays = [{typed}]\n").holidays == site(header=CHRISTMAS).holidays


def test_a_date_that_could_be_read_two_ways_is_refused():
    with pytest.raises(Refusal, match="year first"):
        site(header=f'{HEADER}holidays = ["01/02/2027"]\n')


def test_a_duty_that_names_holidays_when_there_are_none_gets_a_warning():
    assert "lists none" in " ".join(
        warnings(site(device(), route_points(), route(duty="holiday 08:00-09:00")))
    )


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"checkpoints": ["north", "east", "south", "wets"]}, 'no checkpoint "wets"; add it'),
        ({"checkpoints": ["north", "east", "south", "North"]}, 'lists "north" 2 times; list it once'),
        ({"checkpoints": ["north", "east", "south", "backup"]}, "is a job"),
        ({"duty": ["22:00-06:00", "mon 05:00-07:00"]}, "overlap at 05:00; make one end"),
        ({"duty": ["22:00-06:00", "holiday 00:00-24:00"]}, "overlap at 00:00"),
        ({"every": "2h", "times": 3}, "both every and times; keep"),
        ({"within": "1h", "times": 3}, "within has no effect; remove"),
        ({"duty": "22:00-06:00", "times": 9, "apart": "1h"}, "cannot fit in 22:00-06:00; lower times"),
        ({"every": "30m", "apart": "1h"}, "cannot fit 1h apart"),
        ({"every": "30m", "early": "30m"}, "early must be shorter"),
        ({"every": "2h", "within": "45m", "shortest": "50m"}, "longer than the 45m"),
        ({"duty": "22:00-06:10", "every": "2h", "shortest": "15m"}, "10m that the 06:00 round has"),
    ],
)
def test_a_mistake_names_the_route_and_the_remedy(keys, words):
    with pytest.raises(Refusal) as refused:
        site(device(), route_points(), job(), route(**keys))
    assert '[[route]] "night"' in refused.value.for_owner()
    assert words in refused.value.for_owner()


def test_a_checkpoint_needs_a_threshold_or_a_route():
    with pytest.raises(Refusal, match=r"no threshold and is on no route; add threshold"):
        site(device(), checkpoint(threshold=None))


def test_a_box_with_no_heartbeat_may_be_quiet_through_one_skipped_round():
    it = site(device(), route_points(), route(duty="22:00-06:00", every="2h", within="45m"))
    assert it.silent_after(it.devices[0]) == 4 * HOUR + 45 * MINUTE
