"""Notices that a database has been deleted or replaced, and says what to do about one that is lost or
damaged.

Each remedy spares the other databases.
"""

import os
from pathlib import Path

from .files import write_whole

_BACKUPS = "nightly backups are in backups/"
_REMEDIES = {
    "ledger.db": (
        f"Stop Watchclock and run `watchclock restore --force FILE`; {_BACKUPS}."
        " To start with no history instead, run `watchclock afresh ledger`"
    ),
    "spool.db": (
        "Stop Watchclock and run `watchclock afresh spool`; the time that the ledger lacks will be blind"
    ),
    "users.db": (
        f"Stop Watchclock and run `watchclock restore --force --only-users FILE`; {_BACKUPS}."
        " To start with no accounts instead, run `watchclock afresh users`"
    ),
}


def expect(database: Path) -> None:
    """Marks a database as made, so that from now on its absence is a loss, and not a first start."""
    if not is_expendable(database) and not _marker(database).exists():
        write_whole(_marker(database), b"")


def stop_expecting(database: Path) -> None:
    _marker(database).unlink(missing_ok=True)


def is_lost(database: Path) -> bool:
    # The marker is made after the database, so in this order a first start cannot look like a loss.
    return _marker(database).exists() and not database.exists()


def _marker(database: Path) -> Path:
    """Its name starts with a dot, so that `rm ledger.db*` does not take it too."""
    return database.with_name(f".{database.name}.expected")


def is_expendable(path: Path) -> bool:
    """Whether its owner can work out again what it held, so that it may be deleted at any time."""
    return path.name == "deliveries.db"


def damaged(path: Path, how: str) -> str:
    return f"{path} is damaged ({how}), and was left as it is. {_remedy(path)}"


def missing(path: Path) -> str:
    return f"{path} is missing, though this site has had one. If it was moved, put it back. {_remedy(path)}"


def _remedy(path: Path) -> str:
    return _REMEDIES.get(path.name, "It may be deleted, and is then made anew")


class OpenFiles:
    """The database file and the write-ahead log that a connection has just opened.

    SQLite goes on committing to a file that has been deleted, and reports no error. All of it would then
    vanish when the process ends.
    """

    def __init__(self, database: Path) -> None:
        # These are plain strings because they are looked up before every transaction.
        self._database = str(database)
        self._log = f"{database}-wal"
        self._database_inode = _inode(self._database)
        self._log_inode = _inode(self._log)

    def in_place(self) -> bool:
        return _inode(self._database) == self._database_inode and _inode(self._log) == self._log_inode

    def replaced(self) -> bool:
        """Whether another file has the database's name. An empty one, as `sqlite3` leaves, does not count."""
        return _inode(self._database) not in (None, self._database_inode) and (
            os.stat(self._database).st_size > 0
        )


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None
