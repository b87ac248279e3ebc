"""The words of pushes about a round's alert, which the real timer has opened."""

from dataclasses import replace

import pytest

from tests.support.sites import device, route, route_points, target
from watchclock_notifier.rules.model import PushItem
from watchclock_notifier.rules.push_text import word_push
from watchclock_notifier.rules.trimming import Parts, trim

POINTS = [f"stairwell-{number}" for number in range(12)]


@pytest.fixture
def skipped(story):
    night = route(name="Night round", checkpoints=POINTS, duty="10:00-18:00", every="2h", within="10m")
    told = story(device(heartbeat="30s"), route_points(*POINTS), night, target()).until("1m")
    for point in POINTS[:9]:
        told.visit(point)
    return told.until("12m")


def push(told, *kinds, **changes):
    (alert,) = told.alerts()
    items = [PushItem(kind, replace(alert, **changes)) for kind in kinds]
    return word_push(items, told.current.site, told.time.now)


def test_the_first_push_names_the_points_and_keeps_their_number_when_trimmed(skipped):
    first = push(skipped, "first")
    assert first.title == "Maple Court: Round not done: Night round"
    assert first.body == (
        "The round of 10:00 was due at 10:10; nobody came to 3 of its 12 points: "
        "stairwell-9, stairwell-10, stairwell-11."
    )
    short = trim(Parts(first.title, first.body, None, None), lambda it: len(it.title + it.body) <= 120)
    assert short.title == first.title
    assert "3 of its 12 points" in short.body


def test_a_digest_gives_when_it_was_due(skipped):
    assert push(skipped, "first", "first").body.splitlines()[0] == "Round not done: Night round (10:10)"


def test_the_all_clear_does_not_say_that_it_was_done_in_time(skipped):
    for point in POINTS[9:]:
        skipped.visit(point)
    skipped.until("13m")
    ending = "From 10:10 until 10:12: finished late."
    assert push(skipped, "clear").body == f"The round of 10:00 was due at 10:10.\n{ending}"
    assert push(skipped, "first").body.endswith(f"; it was finished late.\n{ending}")


def test_a_withdrawal_says_why(skipped):
    for point in POINTS[9:]:
        skipped.visit(point, happened="5m")
    skipped.until("13m")
    taken_back = "The alert of 10:10 is taken back: as things now stand, "
    assert push(skipped, "withdrawal").body == taken_back + "the round was walked in time."
    assert push(skipped, "withdrawal", withdrawn_by=None).body == taken_back + "the round was not overdue."
