"""Who is told what and when, with all four services on a virtual clock."""

from itertools import pairwise

import pytest

from tests.support.sites import HEADER, checkpoint, device, site, target, watcher
from watchclock_notifier.rules import model
from watchclock_shared.features.alerts.messages import Acknowledge, AddNote, Remind, SendTestPush
from watchclock_shared.features.checkpoints.messages import MuteFor, TakeBreak
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.history.messages import AskStory
from watchclock_shared.features.watchers.records import Condition
from watchclock_shared.storage.database import remove_database
from watchclock_shared.time.durations import DAY, MINUTE, SECOND

BOX = device(silent_after="30d")
WATCHER = watcher(silent_after="30d")
MANY = [f"cert-{number}" for number in range(180)]


@pytest.fixture
def seeded(world):
    def begin(*parts, **options):
        it = world(BOX, WATCHER, *(parts or [target()]), **options)
        it.report()
        return it.run("1s")

    return begin


def pass_quickly(it, duration):
    it.idle_step = 9 * SECOND
    it.run(duration)
    it.idle_step = 0
    return it.run("10s")


def test_a_lone_alert_goes_at_once_and_reads_well(seeded):
    it = seeded(
        target(), checkpoint(name="East Corner", threshold="1h"), header=HEADER + 'url = "http://pc:8080/"\n'
    )
    it.event("fall", "east")
    (delivery,) = it.run(50).delivered
    push = delivery.push
    assert push.title == "Maple Court: Person has fallen: East Corner"
    assert push.body == "Reported at 10:00 by box."
    assert push.priority == "critical"
    assert push.acknowledges is True
    assert push.link[:19] == "http://pc:8080/ack/"
    assert [(alert.status, alert.told) for alert in it.alerts()] == [("notified", ["phone"])]


def test_a_seed_is_silent_a_burst_is_a_digest_and_a_repeat_is_nothing(world):
    it = world(WATCHER, target())
    it.report(*MANY)
    assert it.run("1m").delivered == []
    new = [f"new-{number}" for number in range(180)]
    for count in range(1, 181):
        it.report(*MANY, *new[:count])
        it.run(11)
    assert it.run("13s").titles() == ["certs: new-0", "179 new alerts"]
    assert it.delivered[1].push.body.splitlines()[-2:] == ["certs: new-5 (10:01)", "and 174 more"]
    for keys in (new, new[1:], new):
        it.report(*MANY, *keys)
        it.run("1m")
    assert it.titles()[2:] == ["certs: new-0"]


def test_an_intrusion_repeated_each_second_for_five_minutes_is_one_alert_and_one_push(seeded):
    it = seeded()
    for _ in range(300):
        it.run("1s").event("intrusion")
    assert [alert.count for alert in it.run("1s").alerts()] == [300]
    assert len(it.delivered) == 1


@pytest.mark.parametrize(("remind", "reminders"), [({}, 0), ({"remind": "1d"}, 3)])
def test_a_week_with_a_standing_backlog(seeded, remind, reminders):
    it = seeded(target(**remind))
    it.report(*MANY)
    it.run("5s")
    for day in range(7):
        # Only the notifier's own time matters here, so each day is one leap and a few real steps.
        it.time.now += DAY
        it.run("20s")
        if day == 2:
            it.do(Acknowledge, [alert.id for alert in it.alerts()])
    about_backlog = [
        each for each in it.delivered if any(item.alert.rule == "signal" for item in each.push.about)
    ]
    assert len(about_backlog) == 1 + reminders


def test_a_flapping_condition_stays_in_budget_and_a_fall_goes_at_once(seeded):
    it = seeded()
    it.idle_step = 2 * SECOND
    for step in range(360):
        it.report(*["flap"][: 1 - step % 2])
        if step == 180:
            it.event("fall")
            assert "Person has fallen: gate" in it.run(100).titles()
        it.run("10s")
    pass_quickly(it, "10m")
    warnings = [each for each in it.delivered if each.push.priority != "critical"]
    assert all(
        tenth.at - first.at > 10 * MINUTE for first, tenth in zip(warnings, warnings[10:], strict=False)
    )
    assert max(later.at - earlier.at for earlier, later in pairwise(warnings)) < 3 * MINUTE
    assert sum(len(each.push.about) for each in warnings) == 180


def test_routing_by_severity_and_rule(seeded):
    it = seeded(
        target("all", min_severity="info"),
        target(),
        target("grave", min_severity="critical"),
        target("ops", rules="signal"),
    )
    it.report(Condition("note", severity="info"))
    it.run("5s").event("parking")
    it.run("5s").event("fall")
    it.run("5s").report(Condition("note", severity="critical"))
    assert [len(it.run("5s").titles(name)) for name in ("all", "phone", "grave", "ops")] == [4, 3, 2, 1]


@pytest.mark.parametrize(
    ("rule", "role", "escalated"),
    [
        ("patrol", None, True),
        ("patrol", "guard", True),
        ("patrol", "supervisor", False),
        ("event", "guard", False),
    ],
)
def test_escalation_stops_when_acknowledged_but_not_by_the_guard_it_is_about(seeded, rule, role, escalated):
    it = seeded(target("boss", after="1m", rules=rule), checkpoint(threshold="5s"))
    it.event("fall")
    it.run("30s")
    if role:
        it.do(Acknowledge, [alert.id for alert in it.alerts()], role=role)
    assert it.run("25s").delivered == []
    assert len(it.run("30s").delivered) == escalated


def test_a_mute_holds_escalation_and_what_ends_in_time_never_escalates(seeded):
    it = seeded(target("boss", after="30s"), checkpoint(threshold="5s"))
    it.report("brief")
    it.run("10s").do(MuteFor, "east", MINUTE, "Works")
    it.report()
    assert it.run("55s").delivered == []
    assert it.run("10s").titles() == ["Patrol not done: east"]


def test_keep_reminding_me_works_after_an_acknowledgement_until_the_next(seeded):
    it = seeded()
    it.report("a")
    (alert,) = it.run("1s").alerts()
    it.do(Acknowledge, [alert.id])
    it.do(Remind, alert.id, MINUTE)
    it.run("130s").do(Acknowledge, [alert.id])
    assert it.run("3m").titles() == ["certs: a", "Reminder – certs: a", "Reminder – certs: a"]


def test_all_clears_are_opt_in(seeded):
    it = seeded(target(), target("keen", all_clear=True))
    it.report("a")
    it.run("5s").report()
    assert it.run("5s").titles("phone") == ["certs: a"]
    assert it.titles("keen") == ["certs: a", "All clear – certs: a"]


@pytest.mark.parametrize("visited_first", [False, True])
def test_a_withdrawal_goes_quietly_to_those_who_were_told_and_to_nobody_else(seeded, visited_first):
    it = seeded(target(), target("dead"), checkpoint(threshold="1m"))
    it.receiver = lambda name, _: "refuse" if name == "dead" else "ok"
    it.run("70s")
    happened = it.time.now - 25 * SECOND
    if visited_first:
        it.event("input", "east")
    it.run("10s").event("input", "east", time=happened)
    it.run("1s").receiver = lambda *_: "ok"
    assert it.run("20s").titles() == ["Patrol not done: east", "Withdrawn – Patrol not done: east"]
    assert it.delivered[1].push.priority == "low"
    it.do(Acknowledge, [it.alerts()[0].id])
    it.run("5s").do(AddNote, it.alerts()[0].id, "Seen")
    assert sum("Withdrawn" in title for title in it.run("5s").titles()) == 1


def test_retries_back_off_survive_a_restart_and_tell_what_is_over_once(seeded):
    it = seeded(target(all_clear=True))
    it.receiver = lambda *_: "refuse"
    it.report("a")
    it.run("200s").crash("notifier")
    assert [round((b - a) / SECOND) for (a, _), (b, _) in pairwise(it.attempts)] == [
        1,
        2,
        4,
        8,
        16,
        32,
        60,
        60,
    ]
    it.report()
    it.start("notifier")
    it.receiver = lambda *_: "ok"
    assert it.run("3m").titles() == ["Already over – certs: a"]
    story = it.ask(AskStory(it.alerts()[0].id))
    assert [(line.what, line.author, line.text) for line in story.actions] == [
        ("failed", "phone", "refuse"),
        ("told", "phone", None),
    ]


def test_waits_double_after_repeated_timeouts(seeded):
    it = seeded()
    it.receiver = lambda *_: "timeout"
    it.report("a")
    it.run("8m")
    assert [round((b - a) / SECOND) for (a, _), (b, _) in pairwise(it.attempts)][1:] == [30, 60, 120, 240]


def test_it_gives_up_after_long_trying_but_a_leap_of_the_clock_is_not_trying(seeded, monkeypatch):
    monkeypatch.setattr(model, "RETRY_FOR", 10 * MINUTE)
    it = seeded(target(rules="signal"))
    it.receiver = lambda *_: "refuse"
    it.report("a")
    it.run("2s").time.now += 3 * DAY
    story = AskStory(it.run("2s").alerts()[0].id)
    assert it.run("20s").ask(story).actions[-1].what == "failed"
    assert pass_quickly(it, "11m").ask(story).actions[-1].what == "gave_up"
    it.receiver = lambda *_: "ok"
    it.ask(SendTestPush("phone", "someone"), "notifier")
    assert it.run("5s").titles() == ["test push", "certs: a"]


def test_a_new_target_or_an_empty_database_gets_only_what_nobody_was_told(seeded, tmp_path):
    it = seeded()
    it.report("told")
    it.run("5s").crash("notifier")
    remove_database(tmp_path / "deliveries.db")
    it.report("told", "untold")
    it.run("5s").start("notifier")
    assert it.run("5s").titles() == ["certs: told", "certs: untold"]
    it.current.site = site(BOX, WATCHER, target(), target("new"))
    assert it.run("10s").titles("new") == []


def test_a_target_that_was_added_later_can_be_asked_to_remind(world):
    it = world(BOX)
    it.event("video_loss")
    (alert,) = it.run("2s").alerts()
    it.do(Acknowledge, [alert.id])
    it.run("2s").current.site = site(BOX, target())
    it.run("2s").do(Remind, alert.id, MINUTE)
    assert it.run("70s").titles()[-1] == "Reminder – Camera has no picture: gate"


def test_it_says_once_that_the_timer_is_gone_and_the_deadman_stops(seeded):
    it = seeded(header=HEADER + 'deadman = "http://127.0.0.1:9/ping"\n')
    assert len(it.run("125s").pings) == 3
    it.crash("timer")
    assert it.run("115s").delivered == []
    it.run("10s").crash("notifier")
    it.start("notifier")
    assert it.run("5m").titles() == ["Watchclock has stopped judging"]
    assert len(it.pings) == 3
    it.start("timer")
    assert len(it.run("10s").pings) == 4
    assert len(it.delivered) == 1


def test_the_deadman_stops_when_ingest_does(seeded):
    it = seeded(header=HEADER + 'deadman = "http://127.0.0.1:9/ping"\n').run("5s")
    it.crash("ingest")
    assert len(it.run("3m").pings) == 1


def test_one_push_when_a_box_with_180_checkpoints_stops(world):
    it = world(
        device(heartbeat="5s", silent_after="15s"),
        target(),
        *(checkpoint(f"p{n}", threshold="20s") for n in range(180)),
    )
    it.request(Heard("box"))
    assert it.run("3m").titles() == ["Device silent: box"]


def test_nothing_is_kept_once_everything_has_been_told(seeded):
    it = seeded()
    it.report(*MANY)
    it.run("5s").report()
    assert it.run("5s")["notifier"].deliveries.all == {}
    assert it["notifier"].store.receipts.all == {}


def test_a_break_does_not_hold_up_escalation_which_gives_the_minutes_as_they_are_now(seeded):
    it = seeded(target("boss", after="2m"), checkpoint(rule="post", threshold="1m", break_="15m"))
    it.run("70s").do(TakeBreak, "east", role="guard")
    assert it.run("2m").delivered[0].push.body.startswith("Nobody seen for 3 min")


def test_a_new_alert_does_not_wait_out_an_old_ones_timeouts(seeded):
    it = seeded()
    it.receiver = lambda *_: "timeout"
    it.event("fall")
    pass_quickly(it, "17m").receiver = lambda *_: "ok"
    it.event("fire")
    assert it.run("15s").titles() == ["2 new alerts"]


def test_critical_alerts_have_no_budget(seeded):
    it = seeded()
    for number in range(14):
        it.event("fall", f"stairs-{number}")
        assert len(it.run("4s").delivered) == number + 1


def test_in_a_flood_of_critical_alerts_none_waits_over_15_seconds(seeded):
    it = seeded()
    for number in range(130):
        it.run(700).event("fall", f"stairs-{number}")
    waits = [each.at - item.alert.opened_at for each in it.run("15s").delivered for item in each.push.about]
    assert len(waits) == 130
    assert max(waits) <= 15 * SECOND
    assert len(it.delivered) < 15


def test_a_ledger_that_cannot_be_written_is_told_once(seeded):
    it = seeded()
    it["timer"]._database.connection.connection.execute("PRAGMA query_only=ON")
    it.event("fall")
    assert it.run("5m").titles() == ["Watchclock has stopped judging"]
    assert "ledger.db" in it.delivered[0].push.body
    it["timer"]._database.connection.connection.execute("PRAGMA query_only=OFF")
    assert it.run("5s").titles()[1:] == ["Person has fallen: gate"]
