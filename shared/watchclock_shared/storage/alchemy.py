"""Databases whose tables are SQLAlchemy's, and the migrations of all databases."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sqlalchemy import Connection, MetaData
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError
from sqlalchemy.schema import CreateIndex, CreateTable

from .database import DatabaseFile, Schema, open_engine, refusal_for

if TYPE_CHECKING:
    pass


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
        self._writer = open_engine(self.path, "BEGIN IMMEDIATE", pragma)
        self._readers = open_engine(self.path, "BEGIN", "query_only=ON")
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
    engine = open_engine(path, "BEGIN", "query_only=ON")
    with engine.connect() as connection:
        yield connection
    engine.dispose()
