"""A button that is taped down must not walk the patrol, and a firm press must cost the guard nothing."""

import pytest

from tests.support.sites import checkpoint, device
from tests.support.story import at
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.messages.records import Event

BOX = device(heartbeat="30s")


def hold(it, first, last, every=1):
    for second in range(first, last + 1, every):
        it.until(f"{second}s").event("input", "east")
    return it


def visits(it):
    return it.patrol_report().items[0].visits


def test_a_taped_button_is_one_visit_and_its_alert_says_that_it_may_be_stuck(story):
    it = hold(story(BOX, checkpoint(threshold="5m")), 60, 480, every=2)
    assert visits(it) == 1
    assert it.verdicts() == [("east", "1m", None, "unverified")]
    (alert,) = it.alerts()
    assert alert.title == "Patrol not confirmed: east"
    assert "may be stuck" in alert.detail
    assert [(each.start, each.end, each.cause) for each in it.lapses()[0].doubtful] == [
        (at("1m"), at("8m"), "held")
    ]


def test_once_it_is_let_go_the_time_is_watched_again(story):
    it = hold(story(BOX, checkpoint(threshold="5m")), 60, 480, every=4).until("14m")
    assert it.verdicts() == [("east", "1m", None, "missed")]
    assert [alert.title for alert in it.alerts()] == ["Patrol not done: east"]
    assert it.visit().told() == [("patrol", "east", "6m4s", "14m", "visited")]


def test_a_double_tap_is_one_visit_and_nobody_is_told_of_a_stuck_input(story):
    it = hold(story(BOX, checkpoint()), 60, 62).until("62m")
    assert visits(it) == 1
    opened = it.feed()[0].data
    assert opened.title == "Patrol not done: east"
    assert "stuck" not in opened.detail


def test_a_release_makes_the_next_press_a_visit(story):
    it = story(BOX, checkpoint()).until("60s").event("input", "east")
    it.until("61s").event("input", "east", active=False).until("62s").event("input", "east")
    assert visits(it) == 2


@pytest.mark.parametrize(
    ("threshold", "apart", "counted"), [("60m", 5, 1), ("60m", 6, 3), ("10s", 2, 1), ("10s", 3, 3)]
)
def test_a_repeat_comes_within_five_seconds_or_a_fifth_of_the_threshold(story, threshold, apart, counted):
    it = hold(story(BOX, checkpoint(threshold=threshold)), 5, 5 + 2 * apart, every=apart)
    assert visits(it) == counted


def test_a_flushed_buffer_of_real_presses_all_count(story):
    it = story(BOX, checkpoint(threshold="20m")).until("50m")
    it.send(Heard("box", [Event("east", "input", time=at(when)) for when in ("15m", "30m", "45m")]))
    assert visits(it) == 3
    assert it.verdicts() == []


def test_a_hold_that_is_heard_of_late_blames_nobody(story):
    it = story(BOX, checkpoint(threshold="1m")).until("100s").visit().until("110s")
    it.send(Heard("box", [Event("east", "input", time=at(f"{each}s")) for each in range(10, 90, 4)]))
    assert it.verdicts() == [("east", "10s", "1m40s", "unverified")]


def test_badges_are_never_held(story):
    it = story(BOX, checkpoint()).until("60s").event("access", "east").until("61s").event("access", "east")
    assert visits(it) == 2


def test_a_taped_button_does_not_man_the_post_that_it_covers(story):
    post = checkpoint("desk", rule="post", threshold="2m", covered_by="east")
    it = hold(story(BOX, checkpoint(), post), 60, 300, every=4)
    assert it.verdicts() == [("desk", "1m", None, "unverified")]


def test_it_stays_held_across_a_restart_of_the_timer(story):
    it = hold(story(BOX, checkpoint()), 60, 64)
    it.restart_timer(it.time.now)
    assert visits(hold(it, 65, 70)) == 1


def test_its_release_may_have_been_lost_in_an_outage(story):
    it = story(BOX, checkpoint()).until("60s").visit().off_until("62s").visit()
    assert visits(it) == 2


def test_repeats_that_overtake_each_other_are_still_one_visit(story):
    it = story(BOX, checkpoint()).until("70s")
    for second in (60, 62, 61, 63, 67, 64, 70):
        it.event("input", "east", time=at(f"{second}s"))
    assert visits(it) == 1
