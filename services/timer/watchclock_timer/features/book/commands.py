"""Writing in the occurrence book, releasing an entry to the client, and closing an incident."""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features import CHECKPOINT_RULES, Deed
from watchclock_shared.features.book import AboutEntry
from watchclock_shared.features.book.messages import (
    NOTE,
    CloseEntry,
    Entry,
    ReleaseEntry,
    WithholdEntry,
    WriteEntry,
)
from watchclock_shared.features.rounds.messages import route_of
from watchclock_shared.messages.question import Command
from watchclock_shared.text.language import later
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.features.checkpoints.rules.matching import place_named
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.rounds.reader import RouteReader
from watchclock_timer.features.rounds.store import Plans

from .rules import is_repeat, opens_an_incident, when_it_happened
from .store import EntryStore, note_last_entry


def write_entry(context: Context, command: WriteEntry, now: int) -> None:
    """Stores an entry and numbers it in one transaction, so that no number is skipped or given twice."""
    ledger = context.ledger
    earlier = ledger[EntryStore].latest_with_key(command.key)
    if earlier and is_repeat(earlier, command, now):
        return
    entry = Entry(
        number=ledger.head.last_entry + 1,
        category=command.category or NOTE,
        text=command.text,
        by=command.author,
        by_id=command.author_id,
        sent_by=command.sent_by,
        happened_at=when_it_happened(command, now),
        written_at=now - command.age,
        received_at=now,
        time_uncertain=command.time_uncertain,
        photos=len(command.photos),
        corrects=command.corrects,
    )
    corrected = None
    if command.corrects is not None:
        with _refusals_name("corrects"):
            corrected = ledger[EntryStore].get(command.corrects)
        entry = _beside(corrected, entry, command)
    entry = _with_subject(context, entry, command)
    entry = replace(entry, open=opens_an_incident(entry.category, corrected))
    ledger[EntryStore].add(entry, command.key, [b64decode(photo) for photo in command.photos])
    ledger.head = replace(ledger.head, last_entry=entry.number)
    context.after_commit.append(partial(note_last_entry, context.data, entry.number))


def release_entry(context: Context, command: ReleaseEntry, now: int) -> None:
    entry = context.ledger[EntryStore].get(command.number)
    if not entry.released:
        context.ledger[EntryStore].release(entry.number, command.author, now)
        _record(context, command, "released_entry", entry, now)


def withhold_entry(context: Context, command: WithholdEntry, now: int) -> None:
    entry = context.ledger[EntryStore].get(command.number)
    if entry.withheld_at is None:
        context.ledger[EntryStore].withhold(entry.number, command.author, now)
        _record(context, command, "withheld_entry" if entry.released else "kept_back_entry", entry, now)


def close_entry(context: Context, command: CloseEntry, now: int) -> None:
    entry = context.ledger[EntryStore].get(command.number)
    if entry.open:
        context.ledger[EntryStore].close(entry.number, command.author, now, command.note)
        _record(context, command, "closed_entry", entry, now)
    elif entry.closed_at is None:
        raise Refusal(
            later(
                "Entry {number} is not an open incident, so there is nothing to close",
                number=str(entry.number),
            ),
            409,
        )
    elif command.note and command.note != entry.closing_note:
        # To answer "done" would drop the second person's note without a word.
        raise Refusal(
            later("{name} has already closed it; write your note as a new entry", name=entry.closed_by), 409
        )


def _beside(corrected: Entry, entry: Entry, command: WriteEntry) -> Entry:
    """Fills a correction in from the entry that it corrects, so that whatever finds one finds both."""
    return replace(
        entry,
        category=command.category or corrected.category,
        happened_at=corrected.happened_at if command.happened_at is None else entry.happened_at,
        checkpoint=corrected.checkpoint,
        alert=corrected.alert,
        round=corrected.round,
        about=corrected.about,
    )


def _with_subject(context: Context, entry: Entry, command: WriteEntry) -> Entry:
    ledger = context.ledger
    if command.round:
        route = route_of(command.round)
        is_known = route in ledger[Plans].all
        if not is_known or not RouteReader(ledger, route, context.now).find(command.round):
            raise Refusal(later("There is no such round"), field="round")
        entry = replace(entry, round=command.round, about=ledger[Plans][route].latest.name)
    if command.checkpoint:
        with _refusals_name("checkpoint"):
            checkpoint = place_named(command.checkpoint, ledger[Schedules].all).checkpoint
        if checkpoint != entry.checkpoint:
            # A correction that names another place is no longer about the old entry's alert.
            entry = replace(entry, alert=None)
        entry = replace(entry, checkpoint=checkpoint, about=ledger[Schedules][checkpoint].latest.name)
    if command.alert:
        with _refusals_name("alert"):
            alert = ledger.alerts.get(command.alert)
        its_checkpoint = alert.subject if alert.rule in CHECKPOINT_RULES else None
        entry = replace(
            entry, alert=alert.id, about=alert.title, checkpoint=entry.checkpoint or its_checkpoint
        )
    return entry


@contextmanager
def _refusals_name(field: str) -> Iterator[None]:
    """Has any refusal in the block name that field, since only then does a phone stop sending the entry."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(refusal.text, field=field) from None


def _record(context: Context, command: Command, deed: Deed, entry: Entry, now: int) -> None:
    """Puts a deed into History with none of the entry's words, since the client's report may list it."""
    record_action(
        context, command, deed, now, particulars=AboutEntry(entry.number), checkpoint=entry.checkpoint
    )
