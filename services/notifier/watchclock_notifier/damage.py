"""Gets a damaged deliveries.db out of the way. Pushes matter more than anything that it held."""

import logging
import sqlite3
import tempfile
from pathlib import Path

from watchclock_shared.storage.database import Damaged, is_corruption

from .schema import SCHEMA

log = logging.getLogger("notifier")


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
