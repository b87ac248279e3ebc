"""Keeps a restore from giving an entry's number to another without saying so.

The highest number is also noted in a file of its own, since the usual reason to restore is a lost ledger.
"""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from watchclock_shared.features.book.messages import WATCHCLOCK_ID, Entry
from watchclock_shared.storage.files import write_whole
from watchclock_timer.engine.ledger.ledger import Ledger

from .book import EntryStore

log = logging.getLogger("timer")
_LAST_ENTRY = "last-entry"


def note_last_entry(data: Path, number: int) -> None:
    """The entry is stored by now, so a failure here must not be taken for a failure to write it."""
    try:
        write_whole(data / _LAST_ENTRY, f"{number}\n".encode())
    except OSError as error:
        log.warning("Could not note the number of entry %d: %s", number, error.strerror)


def noted_last_entry(data: Path) -> int:
    """The number that was last noted, or 0."""
    with suppress(FileNotFoundError, ValueError):
        return int((data / _LAST_ENTRY).read_bytes())
    return 0


def write_own_entry(ledger: Ledger, number: int, text: str, now: int) -> None:
    """Writes an entry in Watchclock's own name, under a number that may leave a gap before it."""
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
    ledger[EntryStore].add(entry, key=f"{WATCHCLOCK_ID}/{number}")
    ledger.head = replace(ledger.head, last_entry=number)
