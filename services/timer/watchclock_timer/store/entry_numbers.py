"""Keeps a restore from giving an entry's number to another without saying so.

The highest number is also noted in a file of its own, since the usual reason to restore is a lost ledger.
"""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from watchclock_shared.features.book.messages import WATCHCLOCK_ID, Entry
from watchclock_shared.storage.database import Database, StorageError, read_only
from watchclock_shared.storage.files import write_whole
from watchclock_timer.rules.book import say_restored, say_started_afresh

from .head import Head
from .ledger import Ledger
from .tables import SCHEMA

log = logging.getLogger("timer")
_LAST_ENTRY = "last-entry"


def note_last_entry(data: Path, number: int) -> None:
    """The entry is stored by now, so a failure here must not be taken for a failure to write it."""
    try:
        write_whole(data / _LAST_ENTRY, f"{number}\n".encode())
    except OSError as error:
        log.warning("Could not note the number of entry %d: %s", number, error.strerror)


def highest_number_used(data: Path) -> int:
    """On this computer. The ledger may be one ahead of the file, after a power cut between the two."""
    noted = 0
    with suppress(FileNotFoundError, ValueError):
        noted = int((data / _LAST_ENTRY).read_bytes())
    return max(noted, _head_if_readable(data).last_entry)


def tell_of_restore(data: Path, staged: Path, now: int) -> str | None:
    """Writes an entry in the `staged` ledger, which is about to replace that in `data`. Gives its text."""
    used = highest_number_used(data)
    live = _head_if_readable(data)
    restored = _head_if_readable(staged)
    is_same_history = (data / SCHEMA.filename).exists() and live.began_at == restored.began_at > 0
    if is_same_history and not used and not restored.last_entry:
        return None  # this site has never used the book
    text = say_restored(restored.last_entry, used)
    _write_entry(staged, max(used, restored.last_entry) + 1, text, now)
    return text


def tell_of_fresh_start(data: Path, used: int, now: int) -> str | None:
    """Writes the first entry of an empty ledger, if the old one had any. Gives its text."""
    if not used:
        return None
    text = say_started_afresh(used)
    _write_entry(data, used + 1, text, now)
    return text


def _head_if_readable(data: Path) -> Head:
    path = data / SCHEMA.filename
    if path.exists():
        with suppress(*StorageError, ValueError), read_only(path) as connection:
            return Ledger(connection).head
    return Head()


def _write_entry(data: Path, number: int, text: str, now: int) -> None:
    entry = Entry(
        number=number,
        category="restore",
        text=text,
        by="Watchclock",
        by_id=WATCHCLOCK_ID,
        happened_at=now,
        written_at=now,
        received_at=now,
    )
    database = Database(data, SCHEMA)
    with database.write() as connection:
        ledger = Ledger(connection)
        ledger.entries.add(entry, key=f"{WATCHCLOCK_ID}/{number}")
        ledger.head = replace(ledger.head, last_entry=number)
        ledger.finish(judged_until=ledger.head.judged_until, published=ledger.head.published)
    database.close()
    note_last_entry(data, number)
