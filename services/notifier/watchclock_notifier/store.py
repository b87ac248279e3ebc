"""What the notifier remembers: in memory first and then in deliveries.db, so a full disk stops no push."""

import logging
import sqlite3
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Receipt
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.database import Damaged, PlainDatabase, explain, is_corruption

from .rules.model import Delivery, Known, Lane, TargetTerms
from .rules.pacing import Pace
from .schema import SCHEMA

T = TypeVar("T")
log = logging.getLogger("notifier")
_CURSOR_ID = ""  # there is only one


@dataclass(frozen=True, slots=True)
class Cursor:
    """The last entry of the timer's feed that we have read."""

    sequence: int
    event_id: str | None  # lets the timer notice that this number now means another entry


@dataclass(frozen=True)
class Kind(Generic[T]):
    """One sort of entry. Its name and the JSON of its shape are part of the file's format."""

    name: str
    shape: type[T]


_PACES = Kind("pace", Pace)


class Entries(Generic[T]):
    """All the stored values of one kind, by id.

    `all` is a read-only view. Every change goes through `put` or `drop`, which note it for the next save.
    """

    def __init__(self, connection: sqlite3.Connection, kind: Kind[T]) -> None:
        rows = connection.execute("SELECT id, data FROM entries WHERE kind = ?", (kind.name,)).fetchall()
        self._kind = kind.name
        self._values = {entry_id: decode(kind.shape, data) for entry_id, data in rows}
        self._unsaved: set[str] = set()
        self.all: Mapping[str, T] = MappingProxyType(self._values)

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def put(self, entry_id: str, value: T) -> None:
        self._values[entry_id] = value
        self._unsaved.add(entry_id)

    def drop(self, entry_id: str) -> None:
        self._values.pop(entry_id, None)
        self._unsaved.add(entry_id)

    def write_unsaved(self, connection: sqlite3.Connection) -> None:
        """Writes the entries that have changed.

        They stay unsaved until `mark_saved`, since the commit may yet fail.
        """
        for entry_id in sorted(self._unsaved):
            key = (self._kind, entry_id)
            if entry_id in self._values:
                data = encode(self._values[entry_id]).decode()
                connection.execute("REPLACE INTO entries (kind, id, data) VALUES (?, ?, ?)", (*key, data))
            else:
                connection.execute("DELETE FROM entries WHERE kind = ? AND id = ?", key)

    def mark_saved(self) -> None:
        self._unsaved.clear()

    def mark_all_unsaved(self) -> None:
        self._unsaved.update(self._values)


class Store:
    """The whole of deliveries.db, read at the start and held in memory. `save` writes what has changed."""

    def __init__(self, host: Host, of_features: Sequence[Kind[Any]] = ()) -> None:
        self._host = host
        self._of_features = of_features
        self.failing = False
        self._damaged = False  # since it was opened
        try:
            self._open_and_read()
        except (Refusal, ValueError, sqlite3.Error) as error:
            if not is_damage(error):
                raise
            set_aside(host.data)
            self._open_and_read()

    def _open_and_read(self) -> None:
        self._database = PlainDatabase(self._host.data, SCHEMA, self._host.durable)
        self._kinds: dict[Kind[Any], Entries[Any]] = {}
        try:
            self.deliveries = self[Kind("case", Delivery)]  # by the alert's id
            self.paces = self[_PACES]  # by the lane's name
            self.receipts = self[Kind("receipt", Receipt)]  # until the timer has them
            self.targets = self[Kind("target", TargetTerms)]
            self.known = self[Kind("known", Known)]  # by identity
            self._cursors = self[Kind("cursor", Cursor)]
            self._kinds |= {kind: self[kind] for kind in self._of_features}  # now, so that any damage shows
        except (ValueError, sqlite3.Error):
            self._database.close()
            raise

    def __getitem__(self, kind: Kind[T]) -> Entries[T]:
        if kind not in self._kinds:
            self._kinds[kind] = Entries(self._database.read(), kind)
        return self._kinds[kind]

    @property
    def cursor(self) -> Cursor | None:
        """Our place in the feed, or None until we know where to start."""
        return self._cursors.all.get(_CURSOR_ID)

    def put_cursor(self, cursor: Cursor) -> None:
        self._cursors.put(_CURSOR_ID, cursor)

    def save(self) -> None:
        """Writes all changes in one transaction, or a crash could leave the cursor past an unstored alert."""
        if self._damaged and not self._replace_database():
            return
        changed = [kind for kind in self._kinds.values() if kind.has_unsaved]
        if not changed:
            return
        try:
            with self._database.write() as connection:
                for kind in changed:
                    kind.write_unsaved(connection)
        except sqlite3.Error as error:
            self._damaged = is_damage(error)
            if not self.failing and not self._damaged:
                log.error("%s", explain(error, SCHEMA.filename))
            self.failing = True
            return
        self.failing = False
        for kind in changed:
            kind.mark_saved()

    def close(self) -> None:
        self.save()
        self._database.close()

    def _replace_database(self) -> bool:
        """All that the damaged file held is in memory too, so the new one loses nothing."""
        data = self._host.data
        self._database.close()
        try:
            if (data / SCHEMA.filename).exists():
                set_aside(data)
            self._database = PlainDatabase(data, SCHEMA, self._host.durable)
        except (Refusal, OSError):
            return False  # `failing` stays set, and the next save tries again
        self._damaged = False
        for kind in self._kinds.values():
            kind.mark_all_unsaved()
        return True


def failing_targets(connection: sqlite3.Connection) -> dict[str, str]:
    """The error of each target whose latest push failed, for a process that only reads the file."""
    paces = Entries(connection, _PACES).all
    return {Lane.named(name).target: pace.error for name, pace in paces.items() if pace.error}


def is_damage(error: Exception) -> bool:
    """Whether a new file would mend it. It would not mend a full disk, or a file from a newer release."""
    if isinstance(error, sqlite3.Error):
        # For text that is no longer UTF-8 the driver raises an error of its own, with no code.
        is_bad_text = isinstance(error, sqlite3.OperationalError) and not hasattr(error, "sqlite_errorcode")
        return is_bad_text or is_corruption(error)
    return isinstance(error, Damaged | ValueError)  # the latter is for a row that cannot be read


def set_aside(data: Path) -> None:
    folder = Path(tempfile.mkdtemp(prefix="damaged-", dir=data))
    for ending in ("", "-wal", "-shm"):
        path = data / (SCHEMA.filename + ending)
        if path.exists():
            path.replace(folder / path.name)
    log.error(
        "%s was damaged. It is set aside in %s, and pushes go on with a new one", SCHEMA.filename, folder
    )
