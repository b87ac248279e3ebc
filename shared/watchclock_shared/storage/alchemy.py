"""Databases whose tables are SQLAlchemy's, and the migrations of all databases."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sqlalchemy import URL, Connection, Engine, MetaData, create_engine, event
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError
from sqlalchemy.schema import CreateIndex, CreateTable

from .database import DatabaseFile, Schema, connect, copy_database, refusal_for

if TYPE_CHECKING:
    from alembic.config import Config

log = logging.getLogger("database")

StorageError = (DBAPIError, sqlite3.Error)


def schema_of(filename: str, metadata: MetaData, migrations: Path) -> Schema:
    """The schema of a database that has those tables."""

    def create() -> Iterator[str]:
        for table in metadata.tables.values():
            yield str(CreateTable(table).compile(dialect=sqlite.dialect()))
            yield from (str(CreateIndex(index).compile(dialect=sqlite.dialect())) for index in table.indexes)

    return Schema(filename, create, migrations, metadata)


class Database(DatabaseFile[Connection]):
    """A database with SQLAlchemy's connections, and a pool of those that read, for any thread."""

    def read(self) -> Connection:
        """A connection that sees one snapshot until it is closed."""
        self._keep_in_place_if_idle()  # days may pass between two writes to users.db
        return self._readers.connect()

    def _connect(self, pragma: str) -> None:
        self._writer = _engine(self.path, "BEGIN IMMEDIATE", pragma)
        self._readers = _engine(self.path, "BEGIN", "query_only=ON")
        try:
            self.connection = self._writer.connect()
        except DBAPIError as error:
            raise refusal_for(error, self.path) from None

    def _connect_again(self) -> None:
        self._readers.dispose()
        self.connection.invalidate()  # the owner may hold on to this object, which now connects again

    def _disconnect(self) -> None:
        self.connection.close()
        self._readers.dispose()
        self._writer.dispose()

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self.connection.begin():
            yield self.connection

    def _driver(self) -> sqlite3.Connection:
        return cast(sqlite3.Connection, self.connection.connection.driver_connection)


@contextmanager
def read_only(path: Path) -> Iterator[Connection]:
    """A connection for a look at a file that another process owns."""
    engine = _engine(path, "BEGIN", "query_only=ON")
    with engine.connect() as connection:
        yield connection
    engine.dispose()


def upgrade(path: Path, schema: Schema, version: str) -> None:
    """Migrates a file from that format to the latest in one transaction, and keeps the old one beside it."""
    from alembic import command

    spare = path.with_name(f"{path.name}.before-{schema.versions[-1]}")
    spare.unlink(missing_ok=True)
    copy_database(path, spare)
    engine = _engine(path, "BEGIN IMMEDIATE", "synchronous=FULL")
    try:
        with engine.begin() as connection:
            command.upgrade(alembic_config(schema, connection), "head")
    except DBAPIError as error:
        raise refusal_for(error, path) from None
    finally:
        engine.dispose()
    log.info("Upgraded %s from format %s; the old one is kept as %s", path, version, spare.name)


def alembic_config(schema: Schema, connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "metadata": schema.metadata})
    config.set_main_option("script_location", "watchclock_shared.storage:migrations")
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", str(schema.migrations).replace("%", "%%"))
    return config


def _engine(path: Path, begin: str, pragma: str) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        creator=lambda: connect(path, pragma),
        hide_parameters=True,
        max_overflow=-1,
    )

    # Left to itself, the driver begins a transaction only at the first write. What was read before that
    # is then outside it, and another connection's update in between would be overwritten unnoticed.
    @event.listens_for(engine, "begin")
    def start(connection: Connection) -> None:
        connection.connection.cursor().execute(begin)

    return engine
