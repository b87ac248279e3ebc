"""Questions about the occurrence book."""

from base64 import b64encode
from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.book.messages import (
    AskEntries,
    AskEntry,
    AskEntryPhoto,
    AskEntryWritten,
    Entry,
)
from watchclock_shared.messages.question import Page
from watchclock_timer.rules.places import place_named

from .base import Queries
from .paging import cursor_number, page_of
from .snapshot import Snapshot


def entries(snapshot: Snapshot, ask: AskEntries) -> Page[Entry]:
    if ask.checkpoint:
        ask = replace(ask, checkpoint=place_named(ask.checkpoint, snapshot.schedules).checkpoint)
    after = cursor_number(ask.cursor) if ask.cursor else 0
    found = snapshot.ledger.entries.matching(ask, after, ask.limit + 1)
    return page_of(found, ask, item=lambda entry: entry, cursor=lambda entry: entry.number)


def one_entry(snapshot: Snapshot, ask: AskEntry) -> Entry:
    return snapshot.ledger.entries.get(ask.number)


def entry_written(snapshot: Snapshot, ask: AskEntryWritten) -> Entry:
    entry = snapshot.ledger.entries.latest_with_key(ask.key)
    if entry is None:
        raise Refusal("There is no such entry", 404)
    return entry


def photo(snapshot: Snapshot, ask: AskEntryPhoto) -> str:
    jpeg = snapshot.ledger.entries.photo(ask.number, ask.position)
    if jpeg is None:
        raise Refusal("There is no such photograph", 404)
    return b64encode(jpeg).decode()


QUERIES: Queries = [
    ("history", AskEntries, entries),
    ("quick", AskEntry, one_entry),
    ("quick", AskEntryWritten, entry_written),
    ("history", AskEntryPhoto, photo),
]
