"""A command is obeyed once, however often it is delivered, and History says who gave it."""

import pytest

from tests.support.actions import people_did
from tests.support.sites import checkpoint, device, target
from tests.support.story import offset
from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Acknowledge, AddNote, Receipt, RecordReceipts, Remind
from watchclock_shared.features.checkpoints.messages import ExcuseLapse, MuteFor, TakeBreak, Unmute
from watchclock_shared.features.history.messages import AskStory
from watchclock_shared.messages.question import Command
from watchclock_shared.time.durations import HOUR, MINUTE
from watchclock_timer.engine.builtin import ENGINE
from watchclock_timer.engine.feature import Features
from watchclock_timer.features import FEATURES

BOX = device(heartbeat="30s")
NIGHT_POST = checkpoint("room", rule="post", threshold="10m", break_="15m", duty="11:00-12:00")


def signed(command, *arguments, id="the same"):
    return command(*arguments, id=id, author="Ann", author_id="person:1", role="supervisor")


def test_there_is_no_break_off_duty(story):
    it = story(BOX, NIGHT_POST).until("55m")
    assert not it.point("room").break_allowed
    with pytest.raises(Refusal, match="is off duty"):
        it.do(TakeBreak, "room", role="guard")
    assert it.until("71m").told() == [("post", "room", "1h10m30s", None, None)]


def test_a_break_ends_with_its_duty(story):
    post = checkpoint("room", rule="post", threshold="10m", break_="15m", duty=["10:00-10:30", "10:31-12:00"])
    it = story(BOX, post).until("25m")
    it.do(TakeBreak, "room", role="guard")
    assert offset(it.point("room").mute.end) == "30m"


def test_an_unmute_that_changed_nothing_does_not_cancel_a_later_mute_when_it_comes_again(story):
    it = story(BOX, checkpoint())
    it.ask(signed(Unmute, "east"))
    it.until("1m").do(MuteFor, "east", HOUR, "Works")
    it.until("2m").restart_timer(it.time.now)
    it.ask(signed(Unmute, "east"))
    assert it.point().state == "muted"
    assert [action.what for action in people_did(it.timer)] == ["muted it for 60 min"]


def test_an_acknowledgement_that_changed_nothing_does_not_cancel_a_later_reminder(story):
    it = story(BOX, target()).event("video_loss")
    alert = it.alerts()[0].id
    it.do(Acknowledge, [alert])
    it.ask(signed(Acknowledge, [alert]))
    it.do(Remind, alert, HOUR)
    it.ask(signed(Acknowledge, [alert]))
    assert it.alerts()[0].remind_seconds == 3600


def test_a_command_that_was_refused_is_refused_again(story):
    it = story(BOX, NIGHT_POST)
    for when in ("55m", "65m"):
        with pytest.raises(Refusal, match="is off duty") as refused:
            it.until(when).ask(signed(TakeBreak, "room"))
        assert refused.value.status == 409


def test_a_receipt_that_comes_twice_in_one_message_is_recorded_once(story):
    it = story(BOX).event("fall")
    alert = it.alerts()[0]
    it.ask(RecordReceipts([Receipt("one", alert.id, "phone", "told", alert.opened_at)] * 2))
    assert [action.what for action in it.ask(AskStory(alert.id)).actions] == ["told"]


def test_every_command_has_a_handler():
    assert Features([*FEATURES, ENGINE]).commands.keys() >= set(Command.__subclasses__())


def test_what_people_do_is_kept_as_facts_with_their_ids(story):
    it = story(BOX, checkpoint(), target()).until("70m")
    alert = it.alerts()[0].id
    it.ask(signed(Acknowledge, [alert], id="1"))
    it.ask(signed(AddNote, alert, "Looking", id="2"))
    it.ask(signed(Remind, alert, 30 * MINUTE, id="3"))
    it.ask(signed(MuteFor, "east", 2 * HOUR, "Works", id="4"))
    it.until("80m").visit().ask(signed(ExcuseLapse, it.lapses()[0].id, "Flood", id="5"))
    actions = people_did(it.timer)[::-1]
    assert [(action.kind, action.duration_seconds, action.what) for action in actions] == [
        ("acknowledged", None, "acknowledged"),
        ("noted", None, "added a note"),
        ("asked_for_reminders", 1800, "asked for a reminder every 30 min"),
        ("muted", 7200, "muted it for 2 h"),
        ("excused", None, "excused a lapse"),
    ]
    assert {action.author_id for action in actions} == {"person:1"}
    assert it.alerts()[0].acked_by_id == "person:1"
    assert it.point().mute.author_id == "person:1"
    assert it.lapses()[0].excuse.author_id == "person:1"
