"""Opening users.db, and changing it in a way that is recorded."""

import fcntl
import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, func, insert, select

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.alchemy import Database, StorageError
from watchclock_shared.storage.database import explain
from watchclock_shared.time.clock import Ticker
from watchclock_web.schema import SCHEMA, changes, users


class UsersDatabase:
    """The web service and `watchclock user` may each have one open on the same file. So each change
    makes its checks inside its own transaction, where nobody else can write.
    """

    def __init__(self, data: Path, now: Ticker) -> None:
        self.now = now
        self._database = _open_database(data)
        self._one_writer = threading.Lock()  # the database has one connection for writing

    def read(self) -> AbstractContextManager[Connection]:
        return self._database.read()

    def close(self) -> None:
        with self._one_writer:
            self._database.close()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        try:
            with self._one_writer, self._database.write() as connection:
                yield connection
        except StorageError as error:
            raise Refusal(explain(error, SCHEMA.filename), 503) from None

    @contextmanager
    def recording(self, author: str, what: str) -> Iterator[Connection]:
        """One transaction that records who did what, and is undone if it takes away the last admin."""
        count_admins = select(func.count()).where(users.c.role == "admin")
        with self.writing() as connection:
            had_admin = connection.scalar(count_admins)
            yield connection
            if had_admin and not connection.scalar(count_admins):
                raise Refusal("That would leave no admin; make someone else an admin first", 409)
            connection.execute(insert(changes).values(at=self.now(), author=author, what=what))


def digest(token: str) -> str:
    """Only this is stored of a cookie's token or a phone's code, so a backup signs nobody in."""
    return hashlib.sha256(token.encode()).hexdigest()


def _open_database(data: Path) -> Database:
    """One process at a time, since opening may create or upgrade the file.

    Of two that did so together, one could replace the file that the other had just made, or keep an
    already upgraded file as the copy from before the upgrade. The lock is on the folder because a
    lock file made by `sudo watchclock user` would belong to root, and shut the web service out.
    """
    folder = os.open(data, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        return Database(data, SCHEMA)
    finally:
        os.close(folder)
