"""What a ledger needs on coming back from a backup, or on being started afresh."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from watchclock_shared.storage.alchemy import Database, StorageError, read_only

from .engine.ledger.ledger import Head, Ledger
from .features.book.rules import say_restored, say_started_afresh
from .features.book.store import note_last_entry, noted_last_entry, write_own_entry
from .features.seals.journal import Journal
from .features.seals.store import Chains, SealStore
from .schema import SCHEMA


def mark_restored(data: Path, now: int) -> None:
    """Marks a break in the chain of seals, and has the feed's numbers leap past any that were given out.

    Followers may hold numbers from after the backup, which must never mean something else.
    """
    with _writing(data) as ledger:
        head = ledger.head
        # What the backup had not yet marked as published was published long ago, and must not be again.
        ledger.head = replace(head, next_sequence=max(head.next_sequence, now), published=head.sequence)
        ledger[SealStore].add_break("restore", head.judged_until or None, max(now, head.judged_until), now)


def records_taken(data: Path) -> dict[str, int]:
    """The number of the last record that the ledger has from each of ingest's epochs."""
    with read_only(data / SCHEMA.filename) as connection:
        return Ledger(connection).head.confirmed


def highest_number_used(data: Path) -> int:
    """The highest number that this computer has given an entry of the book.

    The ledger may be one ahead of the file that notes it, after a power cut between the two.
    """
    return max(noted_last_entry(data), _head_if_readable(data).last_entry)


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
    with _writing(data) as ledger:
        write_own_entry(ledger, number, text, now)
    note_last_entry(data, number)


@contextmanager
def _writing(data: Path) -> Iterator[Ledger]:
    database = Database(data, SCHEMA)
    with database.write() as connection:
        ledger = Ledger(connection)
        # If the clock is behind, what is written here lands in a sealed day.
        ledger[Journal].listen(lambda at: True)
        ledger[Journal].watch_until(ledger[Chains].latest.sealed_until)
        yield ledger
        head = ledger.head
        ledger.finish(judged_until=head.judged_until, published=head.published, even_if_unchanged=True)
    database.close()
