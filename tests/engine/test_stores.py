"""A store reads what it has just been given, and a step that fails leaves no trace."""

import pytest

from watchclock_shared.features.book.messages import Entry
from watchclock_shared.features.sent_reports.messages import ReportReceipt
from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Excuse, Mute, Visit
from watchclock_shared.messages.records import Event
from watchclock_shared.storage.alchemy import Database
from watchclock_shared.time.timetable import Slot
from watchclock_timer.engine.builtin import ENGINE
from watchclock_timer.engine.feature import Features
from watchclock_timer.engine.ledger.actions import ActionStore, Answer, AnswerStore, StoredAction
from watchclock_timer.engine.ledger.alerts import AlertStore
from watchclock_timer.engine.ledger.events import EventStore, StoredEvent
from watchclock_timer.engine.ledger.faults import SetAsideStore
from watchclock_timer.engine.ledger.feed import FeedStore
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import Store
from watchclock_timer.engine.ledger.stretches import StretchStore
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features import FEATURES
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.features.checkpoints.rules.lapses import make_lapse
from watchclock_timer.features.checkpoints.rules.schedule import Gap
from watchclock_timer.features.checkpoints.rules.sight import Sight
from watchclock_timer.features.checkpoints.store.lapses import ExcuseStore, LapseStore
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.control_room.rules.links import Offered
from watchclock_timer.features.control_room.store import HeldSeals
from watchclock_timer.features.reasons.rules import Subject
from watchclock_timer.features.reasons.store import ReasonStore
from watchclock_timer.features.rounds.rules.counts import Count, Counted
from watchclock_timer.features.rounds.rules.timetable import Expected
from watchclock_timer.features.rounds.store import RoundStore
from watchclock_timer.features.seals.rules.amendments import Why
from watchclock_timer.features.seals.rules.records import RowChange
from watchclock_timer.features.seals.rules.verdicts import Judged
from watchclock_timer.features.seals.store import AmendmentStore, SealStore, VerdictStore
from watchclock_timer.features.sent_reports.store import SentReportStore
from watchclock_timer.features.shifts.store import ShiftStore
from watchclock_timer.features.watchers.rules import WatcherState
from watchclock_timer.features.watchers.store import WatcherStates
from watchclock_timer.schema import SCHEMA

GAP = Gap(start=10, end=90, threshold=20)
LAPSE = make_lapse("east", GAP, Sight((10, 90)), before=None, after=None, excuses=[])
ROUND = Counted(Expected("night", Slot(90, 10, 1, 90, (10, 90)), terms=None), Count(times=(20,)))
ALERT = Alert("1-a", "patrol", "east", "Title", "Detail", "warning", "open", 30, 10, 30)
ACTION = StoredAction(
    by_person=True, at=1, author="Ann", author_id=None, kind="noted", about="Title", text="Hi", alert="1-a"
)
WRITE_THEN_READ = {
    EventStore: (
        lambda s: s.add(StoredEvent(1, "box", Event("a", "b"), 5), b"x"),
        lambda s: s.latest_with(b"x"),
    ),
    VisitStore: (lambda s: s.add("east", 1, Visit(5, None, 5, None)), lambda s: s.nearest("east", 9)),
    StretchStore: (lambda s: s.add(Unwatched(owner="", start=1, cause="off")), lambda s: s.during((0, 9))),
    MuteStore: (
        lambda s: s.put(Mute("east", 1, 9, "Ann", "Works", False)),
        lambda s: s.muted_until("east", 5),
    ),
    ExcuseStore: (lambda s: s.add(LAPSE, Excuse("Ann", "Flood", 99)), lambda s: s.covering("east", GAP)),
    LapseStore: (lambda s: s.put(LAPSE, True), lambda s: s.overdue_during("east", (40, 50))),
    RoundStore: (lambda s: s.put(ROUND), lambda s: s.last("night")),
    AlertStore: (
        lambda s: s.put(ALERT),
        lambda s: s.standing_subjects("patrol") + list(s.standing("patrol")),
    ),
    FeedStore: (
        lambda s: s.add(sequence=1, entry_id="a-1", change="open", at=1, alert_json="{}"),
        lambda s: s.id_of(1),
    ),
    ActionStore: (lambda s: s.add(ACTION), lambda s: s.about_alert("1-a", 9)),
    AnswerStore: (lambda s: s.add("id", Answer(), 1), lambda s: s.get("id")),
    SetAsideStore: (lambda s: s.add("alarms", 1, "{}"), lambda s: s.holds_any_for("alarms")),
    EntryStore: (
        lambda s: s.add(
            Entry(number=1, category="note", text="Hi", by="Ann", happened_at=1, written_at=1, received_at=1),
            "key",
        ),
        lambda s: s.latest_with_key("key"),
    ),
    ShiftStore: (
        lambda s: s.put(GuardShift(number=1, by="Ann", by_id="person:a", start=1)),
        lambda s: s.during((0, 9)),
    ),
    ReasonStore: (
        lambda s: s.add(Subject("east", (1, 5)), author="Ann", author_id=None, reason="Flood", at=6),
        lambda s: s.during((0, 9)),
    ),
    SentReportStore: (
        lambda s: s.mark_sent(
            ReportReceipt(id="a", report="r", name="R", start=1, end=2, sent_at=3, to="x"), False
        ),
        lambda s: s.newest_first(1),
    ),
    SealStore: (lambda s: s.add("day", (1, 2), 3, []), lambda s: s.latest()),
    HeldSeals: (
        lambda s: s.add("oak", [Offered(number=1, kind="day", until=2, fingerprint="ab")], 3),
        lambda s: s.latest("oak", "a", 1),
    ),
    AmendmentStore: (
        lambda s: s.add(RowChange("visits", None, {"at": 1}), Why("late_visit"), 3),
        lambda s: s.last_number(),
    ),
    VerdictStore: (
        lambda s: s.replace_during((0, 9), {Judged(1, "east", 0, 2, "missed")}),
        lambda s: s.during((0, 9)),
    ),
    WatcherStates: (lambda s: s.put("certs", WatcherState(1)), lambda s: s.some(["certs"]) or s.get("certs")),
}


@pytest.fixture
def ledger(tmp_path, held):
    database = Database(tmp_path, SCHEMA, durable=False)
    held.callback(database.close)
    return Ledger(held.enter_context(database.write()))


def test_every_table_is_tried(ledger):
    tried = {ledger[kind].table.name for kind in WRITE_THEN_READ}
    assert tried == SCHEMA.metadata.tables.keys() - {"entry_photos", "journal"}  # these are written at once


@pytest.mark.parametrize("kind", WRITE_THEN_READ)
def test_what_was_just_written_can_be_read(ledger, kind):
    write, read = WRITE_THEN_READ[kind]
    store = ledger[kind]
    assert not read(store)
    write(store)
    assert read(store)


@pytest.mark.parametrize("read_meanwhile", [False, True])
@pytest.mark.parametrize("kind", WRITE_THEN_READ)
def test_a_step_that_fails_is_undone(ledger, kind, read_meanwhile):
    write, read = WRITE_THEN_READ[kind]
    store = ledger[kind]
    with pytest.raises(ZeroDivisionError), ledger.all_or_nothing():
        write(store)
        if read_meanwhile:
            read(store)
        raise ZeroDivisionError
    assert not read(store)


@pytest.mark.parametrize("kind", WRITE_THEN_READ)
def test_a_step_that_fails_undoes_nothing_from_before_it(ledger, kind):
    write, read = WRITE_THEN_READ[kind]
    store = ledger[kind]
    write(store)
    with pytest.raises(ZeroDivisionError), ledger.all_or_nothing():
        raise ZeroDivisionError
    assert read(store)


def test_every_store_is_listed_by_a_feature_and_so_is_redated_and_pruned():
    def leaves(base):
        return {leaf for kind in base.__subclasses__() for leaf in leaves(kind) or {kind}}

    listed = Features([*FEATURES, ENGINE]).stores
    assert sorted(listed, key=repr) == sorted(leaves(Store), key=repr)


def test_a_store_cannot_be_made_without_saying_how_it_is_redated_and_pruned():
    assert Store.__abstractmethods__ == {"redate", "prune"}
