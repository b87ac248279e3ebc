"""The ledger: every store on one connection, and its own counters."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, Executable

from watchclock_shared.time.correction import Stamp
from watchclock_timer.engine.clock.rules import ClockState

from .actions import ActionStore, AnswerStore
from .alerts import AlertStore
from .events import EventStore
from .faults import FailingSteps, LastingDoubts, SetAsideStore
from .feed import FeedStore
from .store import Rows, StateStore, Store, TermsStore
from .stretches import StretchStore

S = TypeVar("S", bound=Store)
Copies = Mapping[type[TermsStore[Any]], dict[str, Any]]

_OUR_MISTAKES = {
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_MISMATCH,
    sqlite3.SQLITE_MISUSE,
    sqlite3.SQLITE_RANGE,
    sqlite3.SQLITE_TOOBIG,
}


@dataclass(frozen=True)
class Head:
    """How far the ledger has got. It rests there as JSON, so a new field needs a default."""

    judged_until: int = 0  # 0 until ingest is first heard from
    confirmed: dict[str, int] = field(default_factory=dict)  # the last record taken from each spool epoch
    last_event: int = 0
    last_alert: int = 0
    last_entry: int = 0  # in the occurrence book
    sequence: int = 0  # the number of the feed's last entry
    next_sequence: int = 1  # it leaps after a restore, so that no number means two things
    published: int = 0  # the broker has had the feed up to this number
    feed_pruned_to: int = 0
    began_at: Stamp = 0  # when ingest was first heard from
    kept_since: Stamp = 0  # history before this time has been pruned
    clock: ClockState = field(default_factory=ClockState)


class Heads(StateStore[Head]):
    kind = "head"


def uses(kind: type[S]) -> cached_property[S]:
    """A class attribute that gives one store, for a class that has a `ledger`."""
    return cached_property(lambda owner: owner.ledger[kind])


def _own(kind: type[S]) -> cached_property[S]:
    return cached_property(lambda ledger: ledger[kind])


class Ledger:
    """Everything that the timer has stored. `ledger[EntryStore]` gives a feature's store.

    The judge has one on the writing connection, for as long as its transactions succeed. Each query has one
    of its own on a reading connection. A store is made when it is first used, so the others cost nothing.
    """

    actions = _own(ActionStore)
    alerts = _own(AlertStore)
    answers = _own(AnswerStore)
    events = _own(EventStore)
    failing_steps = _own(FailingSteps)
    feed = _own(FeedStore)
    lasting_doubts = _own(LastingDoubts)
    set_aside = _own(SetAsideStore)
    stretches = _own(StretchStore)

    def __init__(self, connection: Connection, copies: Copies | None = None) -> None:
        self._connection = connection
        self.driver = cast(sqlite3.Connection, connection.connection.driver_connection)
        self._rows_changed = self._count_changed_rows()
        self._stores: dict[type[Store], Any] = {}
        self._heads = self[Heads]
        for kind, copy in (copies or {}).items():
            self[kind].start_from(copy)

    def __getitem__(self, kind: type[S]) -> S:
        store: S | None = self._stores.get(kind)
        if store is None:
            store = self._stores[kind] = kind(self, self._connection)
        return store

    @property
    def head(self) -> Head:
        return self._heads.get("") or Head()

    @head.setter
    def head(self, head: Head) -> None:
        self._heads.put("", head)

    def has_reconnected(self) -> bool:
        """Whether its connection is a new one, as it is once a deleted file has been put back."""
        return self._connection.connection.driver_connection is not self.driver

    def copies_for_readers(self) -> Copies:
        """The states of the stores that share theirs. Each is copied again only once it has changed."""
        return {
            type(store): store.derived(dict)
            for store in self._stores.values()
            if isinstance(store, TermsStore) and store.is_shared_with_readers
        }

    def read_across(self, query: Executable) -> Rows:
        """Runs a query that spans the tables of several stores."""
        self.flush()
        return self._connection.execute(query)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Undoes the block in memory and in the tables, if it raises or what it wrote cannot be stored."""
        self.flush()
        self._keep()
        self._connection.exec_driver_sql("SAVEPOINT step")
        try:
            yield
            self.flush()
        except Exception:
            # A full disk makes SQLite give up the whole transaction, and then there is no savepoint left.
            if self._connection.connection.in_transaction:
                self._connection.exec_driver_sql("ROLLBACK TO step")
                self._connection.exec_driver_sql("RELEASE step")
            for store in self._stores.values():
                store.discard()
            raise
        self._connection.exec_driver_sql("RELEASE step")

    def finish(self, *, judged_until: int, published: int, even_if_unchanged: bool = False) -> bool:
        """Writes all that is waiting, and says whether there is anything to commit.

        The two counters move all the time, so they are saved only along with some other change. That way a
        bare pulse writes nothing, and costs no disk sync.
        """
        self.flush()
        changed = even_if_unchanged or self._count_changed_rows() != self._rows_changed
        if changed:
            self._heads.put_even_if_unchanged(
                "", replace(self.head, judged_until=judged_until, published=published)
            )
            self._heads.flush()
            self._rows_changed = self._count_changed_rows()
        self._keep()
        return changed

    def flush(self) -> None:
        """Writes what every store has waiting."""
        for store in self._stores.values():
            store.flush()

    def _keep(self) -> None:
        for store in self._stores.values():
            store.keep()

    def _count_changed_rows(self) -> int:
        return self.driver.total_changes


def is_storage_failure(error: BaseException) -> bool:
    """Whether the same work could succeed later, once the disk or the file has been seen to."""
    cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's exception
    code: int | None = getattr(cause, "sqlite_errorcode", None)
    return code is not None and code & 0xFF not in _OUR_MISTAKES
