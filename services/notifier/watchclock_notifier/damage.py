"""Gets a damaged deliveries.db out of the way. Pushes matter more than anything that it held."""

import logging
import tempfile
from pathlib import Path

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.database import StorageError, explain

from .schema import SCHEMA

log = logging.getLogger("notifier")


def is_damage(error: Exception) -> bool:
    """A new file would not mend a full disk, and one from a newer release must be left for that release."""
    if isinstance(error, Refusal):
        return " is damaged (" in str(error)
    if isinstance(error, StorageError):
        # The driver raises this one, with no code, for text that is no longer UTF-8.
        return "Could not decode" in str(error) or " is damaged (" in explain(error, SCHEMA.filename)
    return isinstance(error, ValueError)  # a row that cannot be read


def set_aside(data: Path) -> None:
    folder = Path(tempfile.mkdtemp(prefix="damaged-", dir=data))
    for ending in ("", "-wal", "-shm"):
        path = data / (SCHEMA.filename + ending)
        if path.exists():
            path.replace(folder / path.name)
    log.error(
        "%s was damaged. It is set aside in %s, and pushes go on with a new one", SCHEMA.filename, folder
    )
