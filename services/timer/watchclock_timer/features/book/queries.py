"""Questions about the occurrence book."""

from base64 import b64encode
from dataclasses import replace
from functools import partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features.book.messages import (
    AskEntries,
    AskEntry,
    AskEntryPhoto,
    AskEntryWritten,
    AskReleasedEntries,
    AskReleasedEntry,
    Entry,
    ReleasedEntry,
)
from watchclock_shared.features.history.messages import Choices, Moment
from watchclock_shared.messages.question import Page
from watchclock_shared.text.language import later, say
from watchclock_timer.engine.queries import Snapshot, cursor_number, page_of
from watchclock_timer.features.alerts.queries import title_for_reader
from watchclock_timer.features.checkpoints.rules.matching import place_named
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.history.store import Found, HistoryRows
from watchclock_timer.features.rounds.store import Plans

from .rules import for_the_client
from .store import EntryStore, entries_in_history


def page_of_entries(snapshot: Snapshot, ask: AskEntries) -> Page[Entry]:
    if ask.checkpoint:
        ask = replace(ask, checkpoint=place_named(ask.checkpoint, snapshot.ledger[Schedules].all).checkpoint)
    after = cursor_number(ask.cursor) if ask.cursor else 0
    found = snapshot.ledger[EntryStore].matching(ask, after, ask.limit + 1)
    return page_of(found, ask, partial(as_it_stands, snapshot), cursor=lambda entry: entry.number)


def one_entry(snapshot: Snapshot, ask: AskEntry) -> Entry:
    return as_it_stands(snapshot, snapshot.ledger[EntryStore].get(ask.number))


def entry_written(snapshot: Snapshot, ask: AskEntryWritten) -> Entry:
    entry = snapshot.ledger[EntryStore].latest_with_key(ask.key)
    if entry is None:
        raise Refusal("There is no such entry", 404)
    return entry


def page_of_released(snapshot: Snapshot, ask: AskReleasedEntries) -> Page[ReleasedEntry]:
    page = page_of_entries(snapshot, replace(ask.wanted, released=True))
    return Page([as_released(snapshot, entry) for entry in page.items], page.next)


def one_released(snapshot: Snapshot, ask: AskReleasedEntry) -> ReleasedEntry:
    entry = snapshot.ledger[EntryStore].get(ask.number)
    if not (entry.released or ask.preview):
        raise Refusal(later("There is no entry {number}", number=str(ask.number)), 404)
    return as_released(snapshot, entry)


def as_released(snapshot: Snapshot, entry: Entry) -> ReleasedEntry:
    book = snapshot.ledger[EntryStore]
    earlier = book.before_correction(entry)
    return for_the_client(as_it_stands(snapshot, entry), earlier, lambda number: book.get(number).released)


def as_it_stands(snapshot: Snapshot, entry: Entry) -> Entry:
    """The entry, headed by its place instead of its alert's title if that alert has been withdrawn."""
    ledger = snapshot.ledger
    try:
        alert = ledger.alerts.get(entry.alert) if entry.alert else None
    except Refusal:
        return entry  # its alert is no longer kept
    if alert is None:
        return entry
    if alert.reason != "withdrawn":
        return replace(entry, about=title_for_reader(snapshot, alert.id, entry.about or alert.title))
    if alert.rule == "round":
        return replace(entry, about=ledger[Plans][alert.subject].latest.name)
    place = ledger[Schedules].get(entry.checkpoint or "")
    return replace(entry, about=place.latest.name if place else say("A withdrawn alert"))


def entry_photo(snapshot: Snapshot, ask: AskEntryPhoto) -> str:
    book = snapshot.ledger[EntryStore]
    entry = book.get(ask.number)
    position = ask.position
    for each in (entry, *book.before_correction(entry)):
        if jpeg := book.photo(each.number, position):
            return b64encode(jpeg).decode()
        position -= each.photos
    raise Refusal("There is no such photograph", 404)


def with_book(snapshot: Snapshot, choices: Choices) -> Choices:
    """Tells History whether the book is in use, and how many incidents are open."""
    book = snapshot.ledger[EntryStore]
    return replace(choices, has_entries=book.is_in_use(), open_incidents=len(book.open_incidents()))


def _moment(snapshot: Snapshot, found: Found) -> Moment:
    return Moment(at=found.position.at, entry=one_entry(snapshot, AskEntry(found.row.number)))


IN_HISTORY = HistoryRows(
    sort="entry",
    sources=entries_in_history,
    moment=_moment,
    authors=lambda ledger: ledger[EntryStore].authors(),
)
