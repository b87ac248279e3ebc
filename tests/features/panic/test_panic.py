"""The panic button on a guard's phone."""

import pytest

from tests.support.pc import Pc, near
from tests.support.sites import tagged, target, welfare
from tests.support.story import at, who
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.checkpoints.messages import AskCheckpoints
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import Scan
from watchclock_shared.time.durations import HOUR, parse_duration


@pytest.fixture
def night(story):
    return story(tagged(name="Roof door", threshold="9h"), tagged("yard", "9h"), welfare(threshold="9h"))


def panic(id="one", by="Aisha", age="0s"):
    return Panic(id=id, by=who(by), age=parse_duration(age))


def test_it_names_the_guard_and_the_last_point_that_was_hers(night):
    night.until("5m").scan().until("6m").scan("yard", by="Ben").scan("lone", how="phone")
    (alert,) = night.until("10m").send(panic()).alerts()
    assert (alert.rule, alert.subject, alert.severity) == ("panic", "person:aisha", "critical")
    assert alert.title == "Panic: Aisha needs help"
    assert alert.detail == "Pressed at 10:10; last seen at Roof door at 10:05."


def test_a_late_one_gives_both_times_and_takes_in_the_scans_that_follow_it(night):
    (alert,) = night.until("20m").send(panic(age="8m")).alerts()
    both = "Pressed at 10:12, but only got through at 10:20"
    assert alert.detail == f"{both}; no check-in says where they are."
    (alert,) = night.scan(age="9m").alerts()
    assert alert.detail == f"{both}; last seen at Roof door at 10:11."


def test_a_second_press_joins_and_the_same_record_does_not(night):
    night.until("1m").send(panic()).send(panic()).until("90s").send(panic("two")).send(panic("his", by="Ben"))
    assert [(each.subject, each.count) for each in night.alerts()] == [("person:aisha", 2), ("person:ben", 1)]


@pytest.mark.parametrize("later", ["91s", "2d"])
def test_a_press_after_a_pause_is_news_though_nobody_answered_the_first(night, later):
    night.until("1m").send(panic()).until(later).send(panic("two"))
    first, second = [alert for alert in night.alerts() if alert.rule == "panic"]
    assert (first.reason, second.status, second.since) == ("superseded", "open", at(later))
    assert second.escalate_from == at("1m")


def test_only_a_supervisor_ends_it(night):
    (alert,) = night.until("1m").send(panic()).alerts()
    night.do(Acknowledge, [alert.id], role="guard")
    (alert,) = night.scan().scan("lone", how="phone").until("2h").alerts()
    assert alert.status == "acked"
    assert alert.escalates
    night.do(Acknowledge, [alert.id])
    assert night.until("121m").send(panic()).told() == [("panic", "person:aisha", "1m", "2h", "handled")]


def test_a_press_after_a_guards_acknowledgement_is_news_and_does_not_put_off_escalation(night):
    (first,) = night.until("1m").send(panic()).alerts()
    night.do(Acknowledge, [first.id], role="guard")
    first, second = night.until("3m").send(panic("two")).alerts()
    assert first.reason == "superseded"
    assert second.status == "open"
    assert second.escalate_from == at("1m")


def test_it_is_pushed_at_once_and_escalates_past_a_guard(world):
    site = world(tagged(), target(), target("boss", after="2m", role="supervisor")).run("5s")
    site["web"].outbox.store(panic())
    assert site.run(500).titles() == ["Panic: Aisha needs help"]
    site.do(Acknowledge, [site.alerts()[0].id], role="guard")
    assert site.run("121s").titles("boss") == ["Panic: Aisha needs help"]


def test_a_target_for_events_is_told_and_one_for_patrols_is_not(world):
    site = world(tagged(), target("alarms", rules="event"), target("patrols", rules="patrol")).run("5s")
    site["web"].outbox.store(panic())
    assert [each.target for each in site.run("5s").delivered] == ["alarms"]


def test_it_moves_with_its_last_point_when_the_clock_is_put_right(world):
    pc = Pc(world(tagged(threshold="20h")).run("1m")).reboot(error=8 * HOUR)
    pc.world["web"].outbox.store(Scan(id="scan", by=who("Aisha"), checkpoint="roof"))
    pressed_at = pc.run("5s").true_time
    pc.world["web"].outbox.store(panic())
    (alert,) = pc.run("10s").set_error(0).run("5s").alerts("panic")
    assert alert.since == near(pressed_at)
    assert alert.detail == "Pressed at 10:01; last seen at roof at 10:01."
    assert pc.world.everything(AskCheckpoints())[0].last_seen_by == "Aisha"
