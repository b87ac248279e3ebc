"""What people did and the pushes that were made, and how each command was answered."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
)

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Deed
from watchclock_shared.messages.alerts import ReceiptOutcome
from watchclock_shared.time.correction import ClockCorrection

from .store import Horizons, Store, metadata

ACTIONS = Table(
    "actions",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("by_person", Boolean, nullable=False),
    Column("at", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("author_id", Text),
    Column("kind", Text, nullable=False),
    Column("duration", Integer),
    Column("about", Text, nullable=False),
    Column("text", Text),
    Column("alert", Text),
    Column("checkpoint", Text),  # for what was done to a checkpoint itself, and not to an alert
    Column("lines_by_place", Text),  # JSON: what a change of the site file did to each checkpoint and route
    Column("particulars", Text),
    Column("round", Text),
    Index("actions_by_alert", "alert"),
    Index("actions_by_time", "by_person", "at"),
)
_actions = ACTIONS.c

# Every command and receipt that has been answered, so that one delivered again gets the same answer.
ANSWERED = Table(
    "answered",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Integer, nullable=False),
    Column("refusal", Text),
    Column("status", Integer),
)
_answered = ANSWERED.c
_BY_ID = select(_answered.refusal, _answered.status).where(_answered.id == bindparam("id"))


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredAction:
    number: int | None = None  # the ledger gives it one
    by_person: bool
    at: int
    author: str  # a person's name at the time, or a target's id
    author_id: str | None
    kind: Deed | ReceiptOutcome
    duration: int | None = None
    about: str  # the alert's title or the checkpoint's name, at the time
    text: str | None  # a note, a reason, or why a push failed
    alert: str | None
    checkpoint: str | None = None
    lines_by_place: str | None = None  # of a change to the site file: its `Version`'s, as JSON
    particulars: str | None = None  # as JSON; its words take the place of `about` and `text`
    round: str | None = None  # for what was done to a round itself, and not to its alert


class ActionStore(Store):
    table = ACTIONS

    def add(self, action: StoredAction) -> None:
        self._put(**asdict(action))

    def latest_by_people(self, limit: int) -> list[StoredAction]:
        """The latest things that people did, newest first."""
        return self._newest_first(_actions.by_person, limit)

    def about_alert(self, alert_id: str, limit: int) -> list[StoredAction]:
        """The latest, oldest first."""
        return self._newest_first(_actions.alert == alert_id, limit)[::-1]

    def by_people_about(self, alert_id: str, limit: int) -> list[StoredAction]:
        """The latest, newest first."""
        return self._newest_first((_actions.alert == alert_id) & _actions.by_person.is_(True), limit)

    def latest_own_time(self) -> int:
        latest = self.latest_by_people(limit=1)
        return latest[0].at if latest else 0

    def times_of(self, kinds: Collection[Deed], after: int) -> set[int]:
        """When people did any of those things."""
        done = select(_actions.at).where(_actions.kind.in_(kinds), _actions.at > after)
        return set(self._execute(done).scalars())

    def last_number_of(self, kinds: Collection[Deed]) -> int:
        """The number of the latest action of those kinds, or 0."""
        return self._execute(select(func.max(_actions.number)).where(_actions.kind.in_(kinds))).scalar() or 0

    def remove(self, kind: Deed, author_id: str, at: int) -> None:
        """Takes out an action that turns out never to have happened."""
        this = (_actions.by_person, _actions.at == at, _actions.author_id == author_id, _actions.kind == kind)
        self._execute(delete(self.table).where(*this))

    def redate(self, correction: ClockCorrection) -> None:
        self._redate_column(_actions.at, correction)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_oldest(_actions.at < horizons.history)

    def _newest_first(self, wanted: ColumnElement[bool], limit: int) -> list[StoredAction]:
        query = select(self.table).where(wanted).order_by(_actions.number.desc()).limit(limit)
        return [StoredAction(**row) for row in self._execute(query).mappings()]


@dataclass(frozen=True, slots=True)
class Answer:
    refusal: Refusal | None = None


class AnswerStore(Store):
    table = ANSWERED

    def add(self, command_id: str, answer: Answer, now: int) -> None:
        if refusal := answer.refusal:
            self._put(id=command_id, at=now, refusal=str(refusal), status=refusal.status)
        else:
            self._put(id=command_id, at=now, refusal=None, status=None)

    def get(self, command_id: str) -> Answer | None:
        row = self._execute(_BY_ID, {"id": command_id}).first()
        if row is None:
            return None
        return Answer(Refusal(row.refusal, row.status) if row.refusal else None)

    def redate(self, correction: ClockCorrection) -> None:
        self._redate_column(_answered.at, correction)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_oldest(_answered.at < horizons.history)
