"""When a deed was done. The last contact was at 1 h, the deed at 5 h, and it arrives at 6 h."""

import pytest
from hypothesis import given
from hypothesis import strategies as some

from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND
from watchclock_web.features.phones.dating import Leg, date

CONTACT, MADE, NOW = HOUR, 5 * HOUR, 6 * HOUR
YEAR = 365 * DAY


def asleep(calendar, was_set_back=False):
    return Leg(MINUTE, calendar, was_set_back)


def awake(length):
    return Leg(length, length, False)


@pytest.mark.parametrize(
    ("before", "after", "at", "is_uncertain"),
    [
        (asleep(4 * HOUR), asleep(HOUR), MADE, False),
        (awake(4 * HOUR), awake(HOUR - 50 * SECOND), MADE + 10 * SECOND, False),
        (asleep(YEAR), awake(HOUR), MADE, False),
        (awake(4 * HOUR), asleep(3 * DAY), MADE, True),
        (asleep(4 * HOUR), asleep(HOUR, was_set_back=True), MADE, True),
        (asleep(2 * HOUR, was_set_back=True), asleep(HOUR), MADE, True),
        (asleep(2 * HOUR, was_set_back=True), asleep(YEAR), NOW - MINUTE, True),
        (asleep(4 * HOUR, was_set_back=True), asleep(4 * HOUR), NOW - MINUTE, True),
        (asleep(4 * HOUR), asleep(4 * HOUR), MADE, True),
        (None, asleep(HOUR), MADE, True),
        (None, asleep(3 * DAY), CONTACT, True),
        (Leg(4 * HOUR, HOUR, False), Leg(HOUR, 4 * HOUR, False), MADE, True),
    ],
    ids=[
        "honest clocks",
        "a slow upload",
        "a wrong date that no longer mattered",
        "set forward since",
        "set back since",
        "a flat battery",
        "a flat battery, and the date put right since",
        "set back for the scan, and right again",
        "two readings that are both possible",
        "no contact to count from",
        "no contact, and older than can be",
        "set back and right again while the page was frozen",
    ],
)
def test_it_is_dated_by_the_clocks_that_can_be_right(before, after, at, is_uncertain):
    assert date(CONTACT, before, after, NOW)[:2] == (at, is_uncertain)


LEGS = some.builds(Leg, some.integers(-YEAR, YEAR), some.integers(-YEAR, YEAR), some.booleans())


@given(some.none() | LEGS, LEGS)
def test_whatever_a_phone_says_it_lies_between_its_last_contact_and_its_arrival(before, after):
    dated = date(CONTACT, before, after, NOW)
    assert CONTACT <= dated.at <= dated.latest <= NOW
