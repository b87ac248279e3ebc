"""Questions about the occurrence book."""

from base64 import b64encode
from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.book.messages import (
    AskAwaitingRelease,
    AskEntries,
    AskEntry,
    AskEntryPhoto,
    AskEntryWritten,
    Entry,
)
from watchclock_shared.features.history.messages import Choices, Moment
from watchclock_shared.messages.question import Page
from watchclock_timer.engine.queries import Snapshot, cursor_number, page_of
from watchclock_timer.features.checkpoints.rules.matching import place_named
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.history.store import Found, HistoryRows

from .store import EntryStore, entries_in_history


def page_of_entries(snapshot: Snapshot, ask: AskEntries) -> Page[Entry]:
    if ask.checkpoint:
        ask = replace(ask, checkpoint=place_named(ask.checkpoint, snapshot.ledger[Schedules].all).checkpoint)
    after = cursor_number(ask.cursor) if ask.cursor else 0
    found = snapshot.ledger[EntryStore].matching(ask, after, ask.limit + 1)
    return page_of(found, ask, item=lambda entry: entry, cursor=lambda entry: entry.number)


def one_entry(snapshot: Snapshot, ask: AskEntry) -> Entry:
    return snapshot.ledger[EntryStore].get(ask.number)


def entry_written(snapshot: Snapshot, ask: AskEntryWritten) -> Entry:
    entry = snapshot.ledger[EntryStore].latest_with_key(ask.key)
    if entry is None:
        raise Refusal("There is no such entry", 404)
    return entry


def entry_photo(snapshot: Snapshot, ask: AskEntryPhoto) -> str:
    jpeg = snapshot.ledger[EntryStore].photo(ask.number, ask.position)
    if jpeg is None:
        raise Refusal("There is no such photograph", 404)
    return b64encode(jpeg).decode()


def with_book(snapshot: Snapshot, choices: Choices) -> Choices:
    """Tells History whether the book is in use, and how many incidents are open."""
    book = snapshot.ledger[EntryStore]
    return replace(choices, has_entries=book.is_in_use(), open_incidents=len(book.open_incidents()))


def _moment(snapshot: Snapshot, found: Found) -> Moment:
    return Moment(at=found.position.at, entry=snapshot.ledger[EntryStore].get(found.row.number))


IN_HISTORY = HistoryRows(
    sort="entry",
    sources=entries_in_history,
    moment=_moment,
    authors=lambda ledger: ledger[EntryStore].authors(),
)


def awaiting_release(snapshot: Snapshot, ask: AskAwaitingRelease) -> int:
    entries = snapshot.ledger[EntryStore].during((ask.start, ask.end), released_only=False)
    return sum(not entry.released for entry in entries)
