"""Every excuse stays on its lapse, whoever adds another or takes it back."""

import pytest

from tests.support.actions import people_did
from tests.support.sites import checkpoint, device
from tests.support.story import at
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.messages import ExcuseLapse, MuteFor, TakeBackExcuse
from watchclock_shared.time.durations import MINUTE

BOX = device(heartbeat="30s")


def signed(it, name):
    return {"id": it.rpc.new_id(), "author": name, "author_id": f"person:{name}", "role": "supervisor"}


def excuse(it, name, reason, number=0):
    it.ask(ExcuseLapse(it.lapses()[number].id, reason, **signed(it, name)))


def take_back(it, name, number=0):
    it.ask(TakeBackExcuse(it.lapses()[number].id, **signed(it, name)))


def record(lapse):
    return [(each.author, each.reason, each.taken_back_by) for each in lapse.excuses]


def deeds(it):
    return [action.what for action in people_did(it.timer)[::-1]]


@pytest.fixture
def it(story):
    return story(BOX, checkpoint()).until("200m").visit().until("201m")


def test_a_second_excuse_stands_beside_the_first(it):
    excuse(it, "Mei", "Flood")
    excuse(it, "Tom", "Fire drill")
    (lapse,) = it.lapses()
    assert lapse.excuse.author == "Mei"
    assert record(lapse) == [("Mei", "Flood", None), ("Tom", "Fire drill", None)]


def test_a_double_tap_makes_one_excuse_and_takes_it_back_once(it):
    for _ in range(2):
        excuse(it, "Mei", "Flood")
    for _ in range(2):
        take_back(it, "Mei")
    assert record(it.lapses()[0]) == [("Mei", "Flood", "Mei")]
    assert deeds(it) == ["excused a lapse", "took back the excuse for a lapse"]


def test_taking_back_restores_the_verdict_and_the_figure(it):
    before = it.patrol_report().total
    excuse(it, "Mei", "Flood")
    excuse(it, "Tom", "Fire drill")
    take_back(it, "Ann")
    (lapse,) = it.lapses()
    assert lapse.verdict == "missed"
    assert lapse.excuse is None
    assert record(lapse) == [("Mei", "Flood", "Ann"), ("Tom", "Fire drill", "Ann")]
    assert lapse.excuses[0].taken_back_at == at("201m")
    assert it.patrol_report().total == before


def test_the_same_excuse_can_be_given_again_after_it_was_taken_back(it):
    excuse(it, "Mei", "Flood")
    take_back(it, "Tom")
    excuse(it, "Mei", "Flood")
    assert it.lapses()[0].verdict == "excused"
    assert record(it.lapses()[0]) == [("Mei", "Flood", "Tom"), ("Mei", "Flood", None)]


def test_a_late_visit_does_not_bring_back_an_excuse(it):
    excuse(it, "Mei", "Flood")
    take_back(it, "Tom")
    it.visit(happened="100m").until("202m")
    assert [lapse.verdict for lapse in it.lapses()] == ["missed", "missed"]
    assert [record(lapse) for lapse in it.lapses()] == [[("Mei", "Flood", "Tom")]] * 2


def test_taking_back_one_part_of_a_split_lapse_leaves_the_other_excused(it):
    excuse(it, "Mei", "Flood")
    it.visit(happened="100m").until("202m")
    take_back(it, "Tom", number=1)
    it.visit(happened="10m").visit(happened="110m").until("203m")  # each is worked out again
    assert [lapse.verdict for lapse in it.lapses()] == ["excused", "missed"]


def test_a_mute_is_no_excuse_to_take_back(story):
    it = story(BOX, checkpoint()).until("10m")
    it.do(MuteFor, "east", 70 * MINUTE, "Works")
    it.until("90m").visit().until("91m")
    with pytest.raises(Refusal, match="mute or a break"):
        take_back(it, "Tom")
    assert it.lapses()[0].verdict == "excused"
