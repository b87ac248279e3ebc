"""Tells a database that has been deleted from one that was never made, by a hidden file beside it."""

from pathlib import Path

from .files import write_whole
from .remedies import is_expendable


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
