"""The bases of all stores. Times are milliseconds, and an `end` is FOREVER while the thing lasts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import takewhile
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast, get_args

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    CursorResult,
    Executable,
    MetaData,
    Table,
    Text,
    delete,
    func,
    insert,
    literal_column,
    select,
)
from sqlalchemy.dialects import sqlite

from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.time.correction import ClockCorrection

if TYPE_CHECKING:
    from .ledger import Ledger


metadata = MetaData()
STATES = Table(
    "states",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("data", Text, nullable=False),
    sqlite_with_rowid=False,
)

Rows = CursorResult[*tuple[Any, ...]]
ROW_ID: ColumnElement[int] = literal_column("rowid")
_PRUNED_AT_ONCE = 5000

S = TypeVar("S")
T = TypeVar("T")
_states = STATES.c
_FEW = 2000  # more ids than this do not fit in one query, and it is as quick to read them all


def stored_number(text: str) -> int | None:
    """The number in an id or a cursor that a user sent, if it is one that the ledger could hold."""
    return int(text) if text.isdecimal() and len(text) < 18 else None


@cache
def _upsert(table: Table) -> str:
    statement = insert(table).prefix_with("OR REPLACE")
    return str(statement.compile(dialect=sqlite.dialect()))


@dataclass(frozen=True, kw_only=True)
class Horizons:
    """The times before which each sort of thing is past keeping. At 0, nothing is."""

    history: int
    evidence: int
    """For what verdicts rest on. It is earlier than `history` while something that is kept still needs it."""
    events: int
    feed: int


class Store(ABC):
    """One table. Rows wait to be written in bulk, and are written before anything is read.

    Get a store with `ledger[ItsClass]`. It cannot be made without saying how it is re-dated and pruned.
    """

    table: ClassVar[Table]

    def __init__(self, ledger: "Ledger", connection: Connection) -> None:
        self._ledger = ledger
        self.__connection = connection  # private to this class, so that no store can read without flushing
        self.__waiting: list[dict[str, object]] = []

    @abstractmethod
    def redate(self, correction: ClockCorrection) -> None:
        """Moves every time in it that was recorded under a wrong clock."""

    @abstractmethod
    def prune(self, horizons: Horizons) -> Iterator[object]:
        """Deletes what is past keeping. It yields wherever the work so far may be committed."""

    def evidence_needed_from(self, history_horizon: int) -> int:
        """How far back evidence must be kept, for the verdicts in it that are not yet past keeping."""
        return history_horizon

    def latest_own_time(self) -> int:
        """The latest time in it that the timer's own clock gave, which may have been ahead of ingest's."""
        return 0

    def flush(self) -> None:
        """Writes what is waiting, inside the open transaction."""
        self._queue_changes()
        if self.__waiting:
            # SQLite binds values by position much faster than by name.
            rows = list(map(itemgetter(*self.table.columns.keys()), self.__waiting))
            self.__waiting = []
            self.__connection.exec_driver_sql(_upsert(self.table), rows)

    def discard(self) -> None:
        """Forgets all that was changed since the last `keep`, after a rollback to a savepoint."""
        self.__waiting = []

    def keep(self) -> None:  # noqa: B027
        """What has been flushed so far will not be rolled back, except with the whole transaction."""

    def _queue_changes(self) -> None:  # noqa: B027
        """Puts the rows of whatever has changed, in a store that holds things in memory."""

    def _put(self, **row: object) -> None:
        """Adds a row, or replaces the one with the same key. Every column must be given."""
        self.__waiting.append(row)

    def _execute(self, statement: Executable, values: Mapping[str, Any] | None = None) -> Rows:
        self.flush()
        return self.__connection.execute(statement, values)

    def _redate_column(self, column: Column[int], correction: ClockCorrection) -> None:
        """Re-dates one column of times, which must be in no key."""
        rows = self._execute(select(ROW_ID, column).where(column > correction.unchanged_until)).all()
        if rows:
            statement = f'UPDATE {self.table.name} SET "{column.name}" = ? WHERE rowid = ?'
            self.__connection.exec_driver_sql(statement, [(correction(at), row_id) for row_id, at in rows])

    def _prune_where(self, expired: ColumnElement[bool]) -> Iterator[object]:
        """Deletes those rows all at once, so there is nowhere to pause."""
        self._execute(delete(self.table).where(expired))
        return iter(())

    def _prune_oldest(self, expired: ColumnElement[bool]) -> Iterator[int]:
        """Deletes the rows of a large table that is in order of time, and yields each lot's last row id.

        It stops at the first row that is still wanted.
        """
        oldest = select(ROW_ID, expired).select_from(self.table).order_by(ROW_ID).limit(_PRUNED_AT_ONCE)
        while lot := list(takewhile(itemgetter(1), self._execute(oldest).all())):
            last, _ = lot[-1]
            self._execute(delete(self.table).where(last >= ROW_ID))
            yield last


class StateStore(Store, Generic[S]):
    """Small frozen states by id, which are held in memory and rest in the ledger as JSON.

    Subclass it as `StateStore[ItsState]`, and give it a `kind`. `put` and `remove` are the only ways to
    change a state. A new field needs a default, and any other change needs a migration.
    """

    table = STATES

    kind: ClassVar[str]
    """What its rows are filed under, which must never change."""

    def __init__(self, ledger: "Ledger", connection: Connection) -> None:
        super().__init__(ledger, connection)
        self._unwritten: set[str] = set()
        self._before: dict[str, S | None] = {}  # for `discard`: what each changed state was

    @cached_property
    def _loaded(self) -> dict[str, S]:
        return self._read(None)

    @property
    def all(self) -> Mapping[str, S]:
        return self._loaded

    def __getitem__(self, name: str) -> S:
        return self._loaded[name]

    def get(self, name: str) -> S | None:
        return self._loaded.get(name)

    def some(self, names: Collection[str]) -> Mapping[str, S]:
        """The states of at least those `names` that exist. A query about a few need not read them all."""
        return self._read(names) if len(names) <= _FEW else self.all

    def field_of_each(self, field: str) -> dict[str, Any]:
        """One field of every state as it is stored, by id. It is far quicker than decoding them."""
        query = select(_states.id, func.json_extract(_states.data, f"$.{field}"))
        return dict(self._execute(query.where(_states.kind == self.kind)).all())

    def put(self, name: str, state: S) -> None:
        if name in self._unwritten and name in self._before:
            self._loaded[name] = state  # it is to be written anyway, so comparing would be wasted
        elif state != self._loaded.get(name):
            self.put_even_if_unchanged(name, state)

    def put_even_if_unchanged(self, name: str, state: S) -> None:
        self._before.setdefault(name, self._loaded.get(name))
        self._loaded[name] = state
        self._unwritten.add(name)

    def remove(self, name: str) -> None:
        self._before.setdefault(name, self._loaded.pop(name))
        self._unwritten.discard(name)
        self._execute(delete(self.table).where(_states.kind == self.kind, _states.id == name))

    def redate(self, correction: ClockCorrection) -> None:
        """Moves every `Stamp` and `Instant` in each state."""
        for name, state in list(self.all.items()):
            self.put(name, correction.applied_to(state))

    def prune(self, horizons: Horizons) -> Iterator[object]:
        """Deletes the states that `is_expired` picks."""
        for name in [name for name, state in self.all.items() if self.is_expired(state, horizons)]:
            self.remove(name)
        return iter(())

    def is_expired(self, state: S, horizons: Horizons) -> bool:
        """Whether a state is past keeping. By default it stays until whatever put it removes it."""
        return False

    def keep(self) -> None:
        self._before.clear()

    def discard(self) -> None:
        super().discard()
        for name, state in self._before.items():
            if state is None:
                self._loaded.pop(name, None)
            else:
                self._loaded[name] = state
        self._before.clear()
        self._unwritten.clear()

    def _queue_changes(self) -> None:
        for name in sorted(self._unwritten):
            self._put(kind=self.kind, id=name, data=encode(self._loaded[name]).decode())
        self._unwritten.clear()

    def _read(self, names: Collection[str] | None) -> dict[str, S]:
        query = select(_states.id, _states.data).where(_states.kind == self.kind)
        if names is not None:
            query = query.where(_states.id.in_(names))
        (shape,) = get_args(cast(Any, self).__orig_bases__[0])
        return {name: decode(shape, data) for name, data in self._execute(query)}


class SettingsStore(StateStore[S]):
    """Each value that one setting of the site file has had. A value is a dataclass with a `since`."""

    def in_order(self) -> list[S]:
        return [self[number] for number in sorted(self.all, key=int)]

    def note(self, setting: S, unset: S) -> None:
        """Adds it if it differs from the last, or the first time from `unset`, in more than its `since`."""
        *_, last = unset, *self.in_order()
        if replace(cast(Any, last), since=cast(Any, setting).since) != setting:
            self.put(str(len(self.all)), setting)


class TermsStore(StateStore[S]):
    """States that change only when the site file does, so that what is worked out from them can be kept."""

    is_shared_with_readers: ClassVar[bool] = False
    """Whether queries get the judge's own copy, since reading them all for each would be slow."""

    def __init__(self, ledger: "Ledger", connection: Connection) -> None:
        super().__init__(ledger, connection)
        self._derived: dict[object, Any] = {}

    def derived(self, make: Callable[[Mapping[str, S]], T]) -> T:
        """What that function makes of all the states. It is called again only once one has changed."""
        if make not in self._derived:
            self._derived[make] = make(self.all)
        return cast(T, self._derived[make])

    def start_from(self, copy: dict[str, S]) -> None:
        """Takes those states in the place of reading its own."""
        self._loaded = copy

    def put(self, name: str, state: S) -> None:
        self._derived.clear()
        super().put(name, state)

    def remove(self, name: str) -> None:
        self._derived.clear()
        super().remove(name)

    def discard(self) -> None:
        self._derived.clear()
        super().discard()
