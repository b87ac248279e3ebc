"""A camera that says once that the guard has sat down, and once that he has left."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.sites import checkpoint, device
from tests.support.story import Story, at
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.messages import TakeBreak
from watchclock_shared.features.devices.records import Unreadable
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.time.durations import MINUTE

BOX = device(heartbeat="30s")
DESK = checkpoint("desk", rule="post", threshold="5m")


def comes(it, when, **fields):
    return it.until(when).event("person", "desk", **fields)


def leaves(it, when, **fields):
    return it.until(when).event("person", "desk", active=False, **fields)


def seated(story, *parts):
    """Its source has shown that it sends pairs, and the guard sat down again at 3m."""
    return comes(leaves(comes(story(*parts or (BOX, DESK)), "1m"), "2m"), "3m")


def post_alerts(it):
    return [alert for alert in it.alerts() if alert.rule == "post"]


def test_a_pair_is_one_visit_with_a_length(story):
    it = comes(leaves(comes(story(BOX, DESK), "60s"), "458s"), "488s").until("9m")
    assert it.verdicts() == []
    assert [alert.reason for alert in it.alerts()] == ["withdrawn"]
    (figures,) = it.patrol_report().items
    assert figures.visits == 2
    assert figures.longest_gap_seconds == 60


def test_after_a_pair_the_next_active_event_holds_the_post(story):
    it = seated(story).until("3h")
    assert it.alerts() == []
    assert it.point("desk").present
    assert it.point("desk").state == "ok"
    assert it.ask(AskBoard()).strips["desk"].stays == [(at("1m"), at("2m")), (at("3m"), at("3h"))]


def test_the_gap_starts_when_he_leaves(story):
    it = leaves(seated(story), "1h").until("66m")
    assert not it.point("desk").present
    assert it.point("desk").last_seen_at == at("1h")
    assert it.verdicts() == [("desk", "1h", None, "missed")]
    assert it.lapses()[0].visit_before.until == at("1h")
    assert [alert.title for alert in it.alerts()] == ["Guard absent from post: desk"]


def test_time_past_four_hours_is_doubtful(story):
    it = seated(story).until("5h")
    assert it.verdicts() == [("desk", "4h3m", None, "unverified")]
    assert [alert.title for alert in it.alerts()] == ["Presence not confirmed: desk"]
    assert leaves(it, "6h").until("6h4m").verdicts() == [("desk", "4h3m", None, "unverified")]
    assert it.until("6h6m").verdicts() == [("desk", "4h3m", None, "missed")]


def test_a_second_active_event_puts_all_of_it_in_doubt_and_holds_nothing(story):
    it = comes(seated(story), "1h")
    assert it.verdicts() == [("desk", "3m", "1h", "unverified")]
    assert it.until("66m").verdicts()[1:] == [("desk", "1h", None, "missed")]
    assert leaves(it, "70m").verdicts() == [("desk", "3m", "1h", "unverified")]


def test_a_source_that_repeats_is_not_held(story):
    it = leaves(comes(comes(story(BOX, DESK), "60s"), "65s"), "10m")
    assert comes(it, "11m").until("17m").verdicts() == [
        ("desk", "1m5s", "11m", "missed"),
        ("desk", "11m", None, "missed"),
    ]


def test_a_cut_cable_ends_the_hold(story):
    it = seated(story).until("20m")
    it.beating.clear()
    assert it.until("30m").point("desk").state == "cannot_tell"
    it.beating.add("box")
    assert it.until("50m").verdicts() == [("desk", "20m", None, "unverified")]
    assert [alert.title for alert in post_alerts(it)] == ["Presence not confirmed: desk"]


def test_a_power_cut_ends_the_hold(story):
    it = seated(story).until("20m").off_until("21m").until("27m")
    assert it.verdicts() == [("desk", "20m", None, "unverified")]
    assert len(post_alerts(it)) == 1


def test_an_unreadable_request_may_have_been_the_inactive_event(story):
    it = seated(story).until("20m").send(Unreadable("box", "cut off")).until("26m")
    assert it.verdicts() == [("desk", "20m", None, "unverified")]


def test_a_pair_with_blind_time_between_counts_only_until_then(story):
    it = leaves(comes(story(BOX, DESK), "1m").until("3m").off_until("10m"), "30m")
    assert comes(it, "31m").verdicts() == [("desk", "3m", "31m", "unverified")]


def test_other_visits_during_a_stay_leave_no_gap_in_it(story):
    it = (
        seated(story)
        .until("20m")
        .event("access", "desk")
        .until("50m")
        .event("access", "desk", time=at("35m"))
    )
    assert comes(leaves(it, "1h"), "62m").verdicts() == []
    assert it.alerts() == []


def test_a_stay_that_began_before_duty_counts_in_it(story):
    it = seated(story, BOX, checkpoint("desk", rule="post", threshold="5m", duty="11:00-13:00"))
    assert leaves(it, "90m").until("4h").verdicts() == [("desk", "1h30m", "3h", "missed")]


def test_it_lasts_only_at_a_post(story):
    it = seated(story, BOX, checkpoint("desk", threshold="5m", kinds="person")).until("9m")
    assert it.verdicts() == [("desk", "3m", None, "missed")]


def test_a_stay_at_a_covering_post_covers_for_its_length(story):
    lobby = checkpoint("lobby", rule="post", threshold="5m", covered_by="desk")
    assert seated(story, BOX, DESK, lobby).until("1h").verdicts() == []


def test_a_post_that_is_given_another_source_is_held_no_longer(story):
    it = seated(story).until("20m").edit(BOX, checkpoint("desk", rule="post", threshold="5m", source="new"))
    assert it.until("26m").verdicts() == [("desk", "20m", None, "missed")]


def test_a_camera_whose_clock_is_an_hour_slow_keeps_its_stays(story):
    it = story(BOX, DESK).until("2h")
    leaves(comes(it, "121m", time=at("61m")), "130m", time=at("70m"))
    comes(it, "131m", time=at("71m")).until("3h")
    assert it.verdicts() == [("desk", "0s", "2h1m", "missed")]


@settings(max_examples=25)
@given(st.lists(st.integers(1, 12), min_size=2, max_size=9), st.integers(0, 8))
def test_the_lapses_of_a_source_that_sends_pairs_are_its_long_absences(tmp_path_factory, steps, restart):
    it = Story(tmp_path_factory.mktemp("stays"), BOX, DESK)
    minute = 0
    absences = []
    for index, step in enumerate(steps[: len(steps) // 2 * 2]):
        if index % 2 == 0 and step > 5:
            absences.append((at("0s") + minute * MINUTE, at("0s") + (minute + step) * MINUTE, "missed"))
        minute += step
        (leaves if index % 2 else comes)(it, f"{minute}m")
        if index == restart:
            it.restart_timer(it.time.now)
    assert [(lapse.start, lapse.end, lapse.verdict) for lapse in it.lapses()] == absences
    it.close()


def test_an_active_event_that_its_own_end_overtook_holds_nothing(story):
    it = leaves(seated(story), "4m")
    comes(leaves(it, "370s", time=at("370s")), "375s", time=at("6m"))
    assert it.until("15m").verdicts() == [("desk", "6m", None, "missed")]


def test_a_late_active_event_from_within_an_ended_stay_holds_nothing(story):
    it = comes(leaves(seated(story), "10m"), "11m", time=at("9m50s"))
    assert it.until("20m").verdicts() == [("desk", "10m", None, "missed")]


def test_the_event_that_ends_a_doubt_holds_the_post_though_it_is_dated_a_moment_before(story):
    it = leaves(seated(story), "4m").send(Unreadable("box", "cut off"))
    assert comes(it, "5m", time=at("299s")).until("20m").verdicts() == []


@pytest.mark.parametrize("change", [{"covered_by": "east"}, {"kinds": ["person", "motion"]}])
def test_an_edit_that_leaves_its_source_alone_leaves_the_post_held(story, change):
    edited = checkpoint("desk", rule="post", threshold="5m", **change)
    it = seated(story, BOX, DESK, checkpoint()).until("20m").edit(BOX, edited, checkpoint())
    assert leaves(it, "30m").until("36m").verdicts() == [("desk", "30m", None, "missed")]


def test_a_post_that_stops_listening_to_people_is_held_no_longer(story):
    it = seated(story).until("20m").edit(BOX, checkpoint("desk", rule="post", threshold="5m", kinds="input"))
    assert it.until("26m").verdicts() == [("desk", "20m", None, "missed")]


def test_a_guard_who_is_present_may_take_his_next_break(story):
    it = seated(story, BOX, checkpoint("desk", rule="post", threshold="5m", **{"break": "10m"})).until("10m")
    it.do(TakeBreak, "desk", role="guard")
    comes(leaves(it, "610s"), "650s").until("2h").do(TakeBreak, "desk", role="guard")
    assert it.point("desk").mute.start == at("2h")


def test_a_guard_who_is_slow_to_leave_for_his_break_gets_no_second_one(story):
    it = seated(story, BOX, checkpoint("desk", rule="post", threshold="5m", **{"break": "10m"})).until("10m")
    it.do(TakeBreak, "desk", role="guard")
    with pytest.raises(Refusal, match="Nobody has been seen"):
        leaves(it, "12m").until("21m").do(TakeBreak, "desk", role="guard")
