"""What every store shares: rows wait to be written in bulk, and are written before anything is read."""

from collections.abc import Mapping
from functools import cache
from operator import itemgetter
from typing import Any, ClassVar

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    CursorResult,
    Executable,
    Table,
    delete,
    insert,
    literal_column,
    select,
)
from sqlalchemy.dialects import sqlite

from watchclock_shared.time.correction import ClockCorrection

Rows = CursorResult[*tuple[Any, ...]]
ROW_ID: ColumnElement[int] = literal_column("rowid")
_PRUNED_AT_ONCE = 5000


def stored_number(text: str) -> int | None:
    """The number in an id or a cursor that a user sent, if it is one that the ledger could hold."""
    return int(text) if text.isdecimal() and len(text) < 18 else None


@cache
def _upsert(table: Table) -> str:
    statement = insert(table).prefix_with("OR REPLACE")
    return str(statement.compile(dialect=sqlite.dialect()))


class Store:
    """One table. The connection is private to this class, so a store cannot read without flushing."""

    table: ClassVar[Table]

    def __init__(self, connection: Connection) -> None:
        self.__connection = connection
        self.__waiting: list[dict[str, object]] = []

    def flush(self) -> None:
        """Writes what is waiting, inside the open transaction."""
        self._queue_changes()
        if self.__waiting:
            # SQLite binds values by position much faster than by name.
            rows = list(map(itemgetter(*self.table.columns.keys()), self.__waiting))
            self.__waiting = []
            self.__connection.exec_driver_sql(_upsert(self.table), rows)

    def discard(self) -> None:
        """After a rollback to a savepoint: forgets all that was changed since the last `keep`."""
        self.__waiting = []

    def keep(self) -> None:
        """What has been flushed so far will not be rolled back, except with the whole transaction."""

    def _queue_changes(self) -> None:
        """For a store that holds things in memory: `_put` the rows of those that have changed."""

    def _put(self, **row: object) -> None:
        """Adds a row, or replaces the one with the same key. Every column must be given."""
        self.__waiting.append(row)

    def _execute(self, statement: Executable, values: Mapping[str, Any] | None = None) -> Rows:
        self.flush()
        return self.__connection.execute(statement, values)

    def _shift_column(self, column: Column[int], correction: ClockCorrection) -> None:
        """For a column of times that is in no key."""
        rows = self._execute(select(ROW_ID, column).where(column > correction.unchanged_until)).all()
        if rows:
            statement = f'UPDATE {self.table.name} SET "{column.name}" = ? WHERE rowid = ?'
            self.__connection.exec_driver_sql(statement, [(correction(at), row_id) for row_id, at in rows])

    def _prune_oldest(self, expired: ColumnElement[bool]) -> int | None:
        """Deletes some of the oldest rows, and gives the last one's row id, or None if there were none.

        It is for tables whose rows are in order of time, so it stops at the first row that is still wanted.
        """
        oldest = select(ROW_ID, expired).select_from(self.table).order_by(ROW_ID).limit(_PRUNED_AT_ONCE)
        last: int | None = None
        for row_id, is_expired in self._execute(oldest).all():
            if not is_expired:
                break
            last = row_id
        if last is not None:
            self._execute(delete(self.table).where(last >= ROW_ID))
        return last
