"""The notifier alone, through rises, edits, lost files and a clock that is set. The tests play the timer."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest

from tests.support.sites import START, checkpoint, device, site, target
from watchclock_notifier.service import Notifier
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import at_once
from watchclock_shared.site.watch import CurrentSite
from watchclock_shared.storage.database import remove_database
from watchclock_shared.time.durations import DAY, MINUTE, SECOND

YEAR = 365 * DAY


class Clock:
    """It runs at real speed, and `ahead` sets it."""

    def __init__(self):
        self.elapsed = 0
        self.ahead = 0

    def now(self):
        return START + self.elapsed + self.ahead

    def running(self):
        return self.elapsed


class Alone:
    """A notifier with no timer. While `holding`, pushes stay on their way."""

    def __init__(self, folder, *targets):
        self.folder = folder
        self.clock = Clock()
        self.current = CurrentSite(site(*targets))
        self.result = PushResult()
        self.holding = False
        self.on_the_way = []
        self.pushes = []
        self.start()

    def start(self):
        bus = MemoryBroker().client()
        lane = lambda _: self.on_the_way.append  # noqa: E731
        host = Host("notifier", self.folder, self.current, bus, self.clock, Random(), at_once, lane, False)
        self.notifier = Notifier(host, self._send)
        return self.run(6)  # it waits this long for the feed before it pushes without

    def restart(self):
        self.notifier.close()
        return self.start()

    def run(self, seconds):
        for _ in range(seconds):
            self.clock.elapsed += SECOND
            self.notifier.tick()
            while self.on_the_way and not self.holding:
                self.on_the_way.pop(0)()
        return self

    def edit(self, *targets):
        self.current.site = site(*targets)
        return self.run(1)

    def open(self, name="a", **fields):
        now = self.clock.now()
        alert = Alert(name, "signal", name, name, "Detail.", "warning", "open", now, now, now)
        alert = replace(alert, **fields)
        self.notifier.deliveries.learn(alert, is_new=not alert.seeded)
        return alert

    def change(self, alert, **fields):
        alert = replace(alert, **fields)
        self.notifier.deliveries.learn(alert, is_new=False)
        return alert

    def rise(self, alert):
        now = self.clock.now()
        cleared = {"told": [], "seeded": False, "acked_at": None, "status": "open"}
        return self.change(alert, severity="critical", raised_at=now, escalate_from=now, **cleared)

    def end(self, alert, reason="gone"):
        return self.change(alert, status="resolved", reason=reason, resolved_at=self.clock.now())

    def titles(self, name="phone"):
        return [push.title.removeprefix("Maple Court: ") for to, push in self.pushes if to == name]

    def priorities(self):
        return [push.priority for _, push in self.pushes]

    def _send(self, to, push):
        if self.result.error is None:
            self.pushes.append((to.id, push))
        return self.result


@pytest.fixture
def alone(tmp_path, held):
    def begin(*targets):
        it = Alone(tmp_path, *(targets or [target()]))
        held.callback(lambda: it.notifier.close())
        return it

    return begin


def test_a_rise_is_pushed_once_more_and_being_dated_anew_is_no_rise(alone):
    it = alone()
    alert = it.open()
    risen = it.run(5).rise(alert)
    told = it.run(5).change(risen, told=["phone"], status="notified")
    it.change(told, raised_at=risen.raised_at + MINUTE)
    assert it.restart().run(20).priorities() == ["warning", "critical"]


def test_a_seeded_alert_is_pushed_when_it_rises(alone):
    it = alone()
    alert = it.open(seeded=True, status="acked", acked_at=START)
    it.run(5).rise(alert)
    assert it.run(20).priorities() == ["critical"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_push_on_its_way_does_not_count_as_news_of_the_rise(alone, order):
    it = alone()
    it.holding = True
    alert = it.open()
    risen = it.run(2).rise(alert)
    it.run(2)
    it.on_the_way[:] = it.on_the_way[::order]
    it.holding = False
    assert it.run(20).priorities() == ["warning", "critical"][::order]
    receipts = it.notifier.store.receipts.all.values()
    assert [receipt.at >= risen.raised_at for receipt in receipts] == [False, True][::order]


def test_a_rise_is_still_owed_when_the_push_from_before_it_arrives(alone):
    it = alone()
    it.holding = True
    alert = it.open()
    it.run(2).rise(alert)
    it.on_the_way.pop()()
    it.holding = False
    assert it.run(20).priorities() == ["warning", "critical"]


@pytest.mark.parametrize(("reason", "news"), [("withdrawn", "Withdrawn – a"), ("gone", "All clear – a")])
def test_whoever_was_told_before_a_rise_hears_how_it_ended(alone, reason, news):
    it = alone(target(after="10s", all_clear=True))
    alert = it.open()
    it.end(it.run(15).rise(alert), reason)
    assert it.run(20).titles() == ["a", news]


@pytest.mark.parametrize(("rule", "overdue"), [("patrol", True), ("system_off", False)])
def test_a_withdrawal_speaks_of_being_overdue_only_for_a_checkpoint(alone, rule, overdue):
    it = alone()
    alert = it.open(rule=rule)
    it.run(5).end(alert, "withdrawn")
    _, withdrawal = it.run(5).pushes[-1]
    assert "is taken back" in withdrawal.body
    assert ("it was not overdue" in withdrawal.body) == overdue


@pytest.mark.parametrize("restarts", [False, True])
def test_a_target_that_is_missing_for_a_moment_loses_and_repeats_nothing(alone, restarts):
    stays = target("stays")
    it = alone(stays, target(all_clear=True))
    it.open("stands")
    ends = it.run(5).open("ends")
    it.run(5).edit(stays)
    if restarts:
        it.restart()
    it.end(ends)
    it.open("opens")
    it.end(it.open("brief"))
    it.run(2)
    deliveries = it.notifier.deliveries
    deliveries.receipts_recorded(list(it.notifier.store.receipts.all), head=0)
    deliveries.forget_finished(read_until=0)
    assert it.titles() == ["stands", "ends"]
    it.edit(stays, target(all_clear=True)).run(20)
    since = [(item.kind, item.alert.id) for to, push in it.pushes if to == "phone" for item in push.about][2:]
    assert sorted(since) == [("clear", "ends"), ("first", "brief"), ("first", "opens")]


def test_a_target_that_stays_away_is_forgotten(alone):
    it = alone(target("stays"), target())
    it.edit(target("stays")).end(it.open())
    it.clock.elapsed += 10 * MINUTE
    deliveries = it.run(5).notifier.deliveries
    deliveries.receipts_recorded(list(it.notifier.store.receipts.all), head=0)
    deliveries.forget_finished(read_until=0)
    assert "a" not in deliveries.all


def test_no_url_is_stored(alone, tmp_path):
    alone(target(url="json://127.0.0.1:9/s3cret")).restart()
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_push_may_arrive_after_its_alert_was_learned_anew_without_that_target(alone):
    it = alone()
    it.holding = True
    alert = it.open()
    it.run(1).notifier.deliveries.start_over([])
    it.change(alert, status="notified", told=["other"])
    it.holding = False
    assert it.run(20).titles() == ["a"]
    assert [receipt.outcome for receipt in it.notifier.store.receipts.all.values()] == ["told"]


def set_back(it, step, between_runs):
    if between_runs:
        it.notifier.close()
    it.clock.ahead -= step
    return it.start() if between_runs else it


@pytest.mark.parametrize("between_runs", [False, True])
@pytest.mark.parametrize("step", [MINUTE, YEAR])
class TestAClockThatIsSetBack:
    def test_holds_back_no_retry(self, alone, step, between_runs):
        it = alone()
        it.result = PushResult("refused")
        it.open()
        it.run(5).result = PushResult()
        assert set_back(it, step, between_runs).run(10).titles() == ["a"]

    def test_holds_back_no_new_alert(self, alone, step, between_runs):
        it = alone()
        for number in range(5):
            it.run(4).open(f"old-{number}")
        set_back(it.run(4), step, between_runs).open("new")
        assert it.run(2).titles()[-1] == "new"

    def test_holds_back_no_reminder(self, alone, step, between_runs):
        it = alone(target(remind="30s"))
        it.open()
        assert set_back(it.run(5), step, between_runs).run(32).titles() == ["a", "Reminder – a"]

    def test_holds_back_no_escalation_of_the_timers_absence(self, alone, step, between_runs):
        it = alone(target(after="30s")).run(120)
        assert set_back(it, step, between_runs).run(32).titles() == ["Watchclock has stopped judging"]

    def test_holds_back_no_escalation_that_has_since_ended(self, alone, step, between_runs):
        it = alone(target(after="2s"))
        it.result = PushResult("refused")
        alert = it.open()
        it.run(5).end(alert)
        it.run(1).result = PushResult()
        assert set_back(it, step, between_runs).run(10).titles() == ["Already over – a"]

    def test_leaves_no_receipt_in_the_future(self, alone, step, between_runs):
        it = alone()
        it.open()
        (receipt,) = set_back(it.run(2), step, between_runs).run(1).notifier.store.receipts.all.values()
        assert receipt.at <= it.clock.now()


def test_a_fall_that_opens_while_a_push_hangs_does_not_wait_out_its_timeouts(alone):
    it = alone(target(rules="signal"))
    it.result = PushResult("no answer", uncertain=True)
    it.open("old", severity="critical")
    it.run(60).holding = True
    it.run(60).open("new", severity="critical")
    it.run(1).on_the_way.pop(0)()
    it.holding = False
    it.result = PushResult()
    assert sorted(it.run(14).titles()) == ["new", "old"]


def test_a_panic_does_not_wait_for_a_send_that_hangs(alone):
    it = alone(target(rules="signal"))
    it.holding = True
    it.open("hangs", severity="critical")
    hanging = it.run(1).on_the_way.pop()
    it.holding = False
    it.open("panic", severity="critical")
    assert it.run(6).titles() == ["panic"]
    hanging()
    assert it.run(30).titles() == ["panic", "hangs"]


def test_while_every_send_hangs_each_critical_alert_is_still_tried_within_15_seconds(alone):
    it = alone(target(rules="signal"))
    it.holding = True
    it.result = PushResult("no answer", uncertain=True)
    started, opened, waits = [], {}, {}
    it.notifier._dispatcher._send = lambda _, push: started[0].append(push) or it.result
    for second in range(200):
        if second % 3 == 0 and second < 150:
            opened[it.open(f"at {second}", severity="critical").id] = second
        started += [[second, job] for job in it.run(1).on_the_way]
        it.on_the_way.clear()
        while started and started[0][0] + 30 <= second:
            started[0][1]()
            began, _, push = started.pop(0)
            for item in push.about:
                waits.setdefault(item.alert.id, began - opened[item.alert.id])
    assert waits.keys() == opened.keys()
    assert max(waits.values()) <= 15


def test_a_push_that_may_have_arrived_goes_again_without_its_picture(alone):
    it = alone(target(rules="signal"))
    it.result = PushResult("the line dropped", uncertain=True)
    it.open(picture="/api/v1/pictures/too-large.jpg")
    it.run(1).result = PushResult()
    assert [push.picture for _, push in it.run(5).pushes] == [None]


def overwrite(path):
    path.write_bytes(b"not a database" * 500)


def empty(path):
    path.write_bytes(b"")


def garble_a_row(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE entries SET data = '{' WHERE kind = 'case'")


@pytest.mark.parametrize("damage", [overwrite, empty, garble_a_row])
def test_a_damaged_database_is_set_aside(alone, tmp_path, caplog, damage):
    it = alone()
    it.open("before")
    it.run(2).notifier.close()
    damage(tmp_path / "deliveries.db")
    it.start().open("after")
    assert it.run(2).titles() == ["before", "after"]
    (aside,) = tmp_path.glob("damaged-*/deliveries.db")
    assert aside.parent.name in caplog.text


def test_a_database_that_is_damaged_in_use_is_written_anew(alone, tmp_path):
    it = alone()
    alert = it.open("before")
    connection = it.run(2).notifier.store._database.read()
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    overwrite(tmp_path / "deliveries.db")
    connection.execute("PRAGMA shrink_memory")
    it.run(2).open("after")
    assert not it.run(3).notifier.store.failing
    it.restart().change(alert)
    assert it.run(5).titles() == ["before", "after"]


@pytest.mark.parametrize("told_meanwhile", [False, True])
def test_a_lost_database_costs_a_second_target_nothing(world, tmp_path, told_meanwhile):
    parts = [device(silent_after="30d"), target(), target("second")]
    it = world(*parts)
    it.receiver = lambda name, _: "refuse" if name == "second" else "ok"
    it.event("fall")
    it.run("5s").current.site = site(*parts, target("added"))
    it.run("2s").receiver = lambda *_: "ok"
    if told_meanwhile:
        it.crash("timer")  # so that the ledger does not know of it, as after a restore
        it.run("20s")
    it.crash("notifier")
    remove_database(tmp_path / "deliveries.db")
    it.current.site = site(*parts, target("added"), target("added-later"))
    it.power_on()
    assert sorted(each.target for each in it.run("20s").delivered) == ["phone", "second"]


def test_lines_that_are_cut_and_pasted_back_send_no_all_clear_and_no_second_push(world):
    whole = [device(silent_after="9d"), target(all_clear=True), checkpoint(threshold="10s")]
    it = world(*whole).run("20s")
    it.current.site = it.site(*whole[:2])
    it.run("5s").current.site = it.site(*whole)
    assert len(it.run("2m").delivered) == 1
    it.event("input", "east")
    assert [each.push.about[0].kind for each in it.run("5s").delivered] == ["first", "clear"]


def test_what_has_only_left_the_site_file_is_not_called_clear(world):
    whole = [device(silent_after="9d"), target(all_clear=True), checkpoint(threshold="10s")]
    it = world(*whole).run("20s")
    it.current.site = it.site(*whole[:2])
    first, last = it.run("2m").titles()
    assert last == f"No longer watched – {first}"
