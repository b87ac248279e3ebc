"""SQLite set-up: one writer for each file, durable commits, and migrations."""

import logging
import os
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from watchclock_shared.errors import Refusal

from .files import sync_folder
from .presence import OpenFiles, damaged, expect, is_expendable, is_lost, missing

if TYPE_CHECKING:
    from alembic.config import Config
    from sqlalchemy import Connection, Engine

C = TypeVar("C")
log = logging.getLogger("database")
_CHECKED_AT_START_BYTES = 256 * 2**20  # larger files are left to the nightly backup and `doctor`


@dataclass(frozen=True)
class Schema:
    """What a service's database is called, its tables, and the folder of its migrations."""

    filename: str
    create: Callable[[], Iterable[str]]
    """Gives the statements that make its tables and indexes."""
    migrations: Path
    metadata: Any = None
    """SQLAlchemy's account of the tables, if there is one, from which a migration can be drafted."""

    @property
    def versions(self) -> list[str]:
        """Its format versions, from the migrations' file names, since loading Alembic would cost 12 MiB."""
        return sorted(path.name.split("_")[0] for path in self.migrations.glob("[0-9]*_*.py"))


class FileGone(sqlite3.OperationalError):
    """An open database is no longer in its folder. To its owner this is like any other failing disk."""

    sqlite_errorcode = sqlite3.SQLITE_CANTOPEN


class Damaged(Refusal):
    """A database's file is there, and cannot be trusted."""

    def __init__(self, path: Path, finding: str) -> None:
        super().__init__(damaged(path, finding))
        self.in_brief = f"{path.name} is damaged ({finding})"


def is_corruption(error: Exception) -> bool:
    """Whether SQLite failed because the file is damaged."""
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def refusal_for(error: Exception, path: Path) -> Refusal:
    """Why that file cannot be opened."""
    if is_corruption(error):
        return Damaged(path, str(getattr(error, "orig", error)))
    return Refusal(explain(error, str(path)))


def explain(error: Exception, filename: str) -> str:
    """A storage failure in words, without the statement or its values."""
    cause = getattr(error, "orig", error)
    if isinstance(cause, FileGone):
        return str(cause)
    if is_corruption(error):
        return damaged(Path(filename), str(cause))
    return f"Cannot use {filename}: {cause}. Check that its disk has room and that it may be written"


class DatabaseFile(ABC, Generic[C]):
    """One service's SQLite file, with one connection that writes. A subclass says what sort that is.

    Opening it creates, checks and upgrades the file as needed. A damaged file is refused and left as it is.
    So is the absence of a file that has been there before. One that is deleted while open is put back.
    """

    def __init__(self, data: Path, schema: Schema, durable: bool = True) -> None:
        self.path = data / schema.filename
        self._writing = threading.Lock()
        self._files: OpenFiles | None = None  # None while nobody need care whether they are in place
        try:
            if is_lost(self.path):
                raise Refusal(missing(self.path))
            if not self.path.exists():
                _create(self.path, schema)
            small = self.path.stat().st_size < _CHECKED_AT_START_BYTES
            version = check(self.path, schema, thorough=small)
            synchronous = "FULL" if durable else "OFF"
            if version != schema.versions[-1]:
                upgrade(self.path, schema, version)
            self._connect(f"synchronous={synchronous}")
            if not is_expendable(self.path):
                self._files = self._open_files()
            with suppress(OSError):  # a full disk must not stop a start, and the next one tries again
                expect(self.path)
        except (sqlite3.Error, OSError) as error:
            raise refusal_for(error, self.path) from None

    @contextmanager
    def write(self) -> Iterator[C]:
        """One transaction, for the owner's one writing thread."""
        with self._writing:
            self._keep_in_place()
            try:
                with self._transaction() as connection:
                    yield connection
            except Exception:
                # A failed commit may have left SQLite in the transaction, and no later one could begin.
                self._driver().rollback()
                raise

    def close(self) -> None:
        self._keep_in_place_if_idle()
        self._files = None
        self._disconnect()

    @abstractmethod
    def _connect(self, pragma: str) -> None: ...

    @abstractmethod
    def _connect_again(self) -> None:
        """Leaves the deleted file for the one that has been put back."""

    @abstractmethod
    def _disconnect(self) -> None: ...

    @abstractmethod
    def _transaction(self) -> AbstractContextManager[C]: ...

    @abstractmethod
    def _driver(self) -> sqlite3.Connection:
        """The connection that writes, as sqlite3 has it."""

    def _open_files(self) -> OpenFiles:
        # SQLite opens its log only at the first read.
        self._driver().execute("SELECT count(*) FROM sqlite_master").fetchall()
        return OpenFiles(self.path)

    def _keep_in_place_if_idle(self) -> None:
        """Puts a deleted file back, unless a write is under way.

        A failure is left for the next write to report.
        """
        files = self._files
        with suppress(OSError, sqlite3.Error):
            if files and not files.in_place() and self._writing.acquire(blocking=False):
                try:
                    self._keep_in_place()
                finally:
                    self._writing.release()

    def _keep_in_place(self) -> None:
        """Puts a deleted file back from our open connection, which is the last way to what it held."""
        try:
            if self._files is None or self._files.in_place():
                return
            if self._files.replaced():
                raise FileGone(
                    f"{self.path} was replaced while in use. Restart Watchclock to use the new one"
                )
            with _draft_of(self.path) as draft, closing(sqlite3.connect(draft)) as copy:
                self._driver().backup(copy)
        except FileGone:
            raise
        except (OSError, sqlite3.Error) as error:
            raise FileGone(
                f"{self.path} was deleted while in use, and cannot be put back yet ({error})."
                " Keep Watchclock running, and see that the folder is there and its disk has room"
            ) from None
        self._connect_again()
        self._files = self._open_files()
        log.error(
            "%s was deleted while in use, and has been put back whole."
            " To give it up on purpose, stop Watchclock and run `watchclock afresh --force %s`",
            self.path,
            self.path.stem,
        )


class PlainDatabase(DatabaseFile[sqlite3.Connection]):
    """A database of a few small tables. It spares its process SQLAlchemy's 13 MiB."""

    def __init__(self, data: Path, schema: Schema, durable: bool = True) -> None:
        self._reading = threading.Lock()
        self._reader: sqlite3.Connection | None = None
        super().__init__(data, schema, durable)

    def read(self) -> sqlite3.Connection:
        """The connection, for the thread that also writes."""
        return self._connection

    @contextmanager
    def reader(self) -> Iterator[sqlite3.Connection]:
        """A second connection, for other threads in turn. No write holds it up, and it survives deletion."""
        self._keep_in_place_if_idle()
        with self._reading:
            self._reader = self._reader or connect(self.path, "query_only=ON")
            yield self._reader

    def _connect(self, pragma: str) -> None:
        self._pragma = pragma
        self._connection = connect(self.path, pragma)

    def _connect_again(self) -> None:
        self._disconnect()
        self._connect(self._pragma)

    def _disconnect(self) -> None:
        with self._reading:
            if self._reader:
                self._reader.close()
            self._reader = None
        self._connection.close()

    def _transaction(self) -> sqlite3.Connection:
        self._connection.execute("BEGIN IMMEDIATE")
        return self._connection

    def _driver(self) -> sqlite3.Connection:
        return self._connection


def check(path: Path, schema: Schema, thorough: bool) -> str:
    """The file's format version. Refuses a damaged file, or one from a newer release."""
    if path.stat().st_size == 0:
        raise Damaged(path, "it is empty")
    try:
        with closing(connect(path)) as connection:
            finding = connection.execute("PRAGMA quick_check(1)").fetchone()[0] if thorough else "ok"
            version = _stored_version(connection)
    except sqlite3.Error as error:
        raise refusal_for(error, path) from None
    if version is None:
        raise Damaged(path, "it has no format version")
    if finding != "ok":
        raise Damaged(path, " ".join(finding.split()))
    if version not in schema.versions:
        raise Refusal(
            f"{path} is from a newer Watchclock (format {version}; this one reads {schema.versions[-1]})."
            " Upgrade again, or restore a backup from before the upgrade"
        )
    return version


def is_sound(path: Path, schema: Schema) -> bool:
    try:
        check(path, schema, thorough=True)
    except (Refusal, FileNotFoundError):
        return False
    return True


def _stored_version(connection: sqlite3.Connection) -> str | None:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name='alembic_version'").fetchone():
        return None
    row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    return str(row[0]) if row else None


def copy_database(source: Path, target: Path) -> None:
    """A consistent copy, even while the owner writes."""
    target.touch(0o600)
    with closing(connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
        reading.backup(writing)


def remove_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _create(path: Path, schema: Schema) -> None:
    with _draft_of(path) as draft, closing(connect(draft, "journal_mode=WAL")) as connection, connection:
        connection.execute("BEGIN IMMEDIATE")
        for statement in schema.create():
            connection.execute(statement)
        connection.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
        connection.execute("INSERT INTO alembic_version VALUES (?)", (schema.versions[-1],))


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Gives a file to build aside, and then moves it in, so that one with no version can only mean damage."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    remove_database(draft)
    try:
        draft.touch(0o600)
        yield draft
        # A log left by a deleted file must not be replayed into the new one.
        for suffix in ("-wal", "-shm"):
            path.with_name(path.name + suffix).unlink(missing_ok=True)
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        remove_database(draft)


def connect(path: Path, pragma: str | None = None) -> sqlite3.Connection:
    """Opens a file, and never makes one: an empty one in the place of a deleted one would pass for damage."""
    address = f"{path.absolute().as_uri()}?mode=rw"
    connection = sqlite3.connect(address, uri=True, isolation_level=None, timeout=10, check_same_thread=False)
    if pragma:
        connection.execute(f"PRAGMA {pragma}")
        connection.execute(f"PRAGMA journal_size_limit={8 * 2**20}")
    return connection


def upgrade(path: Path, schema: Schema, version: str) -> None:
    """Migrates a file from that format to the latest in one transaction, and keeps the old one beside it."""
    from alembic import command
    from sqlalchemy.exc import DBAPIError

    spare = path.with_name(f"{path.name}.before-{schema.versions[-1]}")
    spare.unlink(missing_ok=True)
    copy_database(path, spare)
    engine = open_engine(path, "BEGIN IMMEDIATE", "synchronous=FULL")
    try:
        with engine.begin() as connection:
            command.upgrade(alembic_config(schema, connection), "head")
    except DBAPIError as error:
        raise refusal_for(error, path) from None
    finally:
        engine.dispose()
    log.info("Upgraded %s from format %s; the old one is kept as %s", path, version, spare.name)


def alembic_config(schema: Schema, connection: "Connection") -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "metadata": schema.metadata})
    config.set_main_option("script_location", "watchclock_shared.storage:migrations")
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", str(schema.migrations).replace("%", "%%"))
    return config


def open_engine(path: Path, begin: str, pragma: str) -> "Engine":
    from sqlalchemy import URL, create_engine, event  # only now, since ingest and the notifier do without

    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        creator=lambda: connect(path, pragma),
        hide_parameters=True,
        max_overflow=-1,
    )

    # Left to itself, the driver begins a transaction only at the first write. What was read before that
    # is then outside it, and another connection's update in between would be overwritten unnoticed.
    @event.listens_for(engine, "begin")
    def start(connection: "Connection") -> None:
        connection.connection.cursor().execute(begin)

    return engine
