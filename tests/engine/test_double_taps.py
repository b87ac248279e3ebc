"""A second tap is a second command with an id of its own, and must do no harm."""

import pytest

from tests.support.actions import people_did
from tests.support.sites import checkpoint, device, target
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge, AddNote, Remind
from watchclock_shared.features.checkpoints.messages import MuteFor, TakeBreak, Unmute
from watchclock_shared.time.durations import HOUR

POST = checkpoint("room", rule="post", threshold="10m", break_="15m")


@pytest.fixture
def it(story):
    return story(device(heartbeat="30s"), POST, target()).until("1m").event("fall")


def deeds(it):
    return [action.kind for action in people_did(it.timer)[::-1]]


@pytest.mark.parametrize(
    ("command", "deed"),
    [
        (lambda alert: (TakeBreak, "room"), "took_break"),
        (lambda alert: (MuteFor, "room", HOUR, "Works"), "muted"),
        (lambda alert: (Acknowledge, [alert], "On my way"), "acknowledged"),
        (lambda alert: (AddNote, alert, "On my way"), "noted"),
        (lambda alert: (Remind, alert, HOUR), "asked_for_reminders"),
    ],
)
def test_the_same_thing_asked_twice_succeeds_and_is_done_once(it, command, deed):
    asked = command(it.alerts()[0].id)
    it.do(*asked)
    it.until("1m1s").do(*asked)
    assert deeds(it) == [deed]


def test_reminders_are_stopped_once(it):
    alert = it.alerts()[0].id
    for every in (HOUR, None, None):
        it.do(Remind, alert, every)
    assert deeds(it) == ["asked_for_reminders", "stopped_reminders"]


def test_the_same_note_later_or_from_someone_else_is_a_new_note(it):
    alert = it.alerts()[0].id
    it.do(AddNote, alert, "Still waiting")
    it.do(AddNote, alert, "Still waiting", role="guard")
    it.until("5m").do(AddNote, alert, "Still waiting", role="guard")
    assert deeds(it) == ["noted"] * 3


def test_a_break_that_is_ended_at_once_is_not_used_up_and_excuses_nothing(it):
    it.until("6m").do(TakeBreak, "room", role="guard")
    it.until("6m1s").do(Unmute, "room", role="guard")
    assert it.point("room").break_allowed
    assert it.until("12m").lapses()[0].verdict == "missed"


def test_a_break_that_was_really_taken_is_used_up(it):
    it.do(TakeBreak, "room", role="guard")
    it.until("1m3s").do(Unmute, "room", role="guard")
    with pytest.raises(Refusal, match="since the last break"):
        it.do(TakeBreak, "room", role="guard")
