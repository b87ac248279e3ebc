"""Stores each event of a record once, before any monitor sees it."""

import hashlib

from watchclock_shared.features.checkpoints.records import Ping
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.phones.records import FromPhone, Scan
from watchclock_shared.frozen import replace
from watchclock_shared.messages.records import Event, Record
from watchclock_shared.vocabulary import PHONE, fold

from .rules.arrivals import Arrival, NewEvent, is_repeat
from .store.events import StoredEvent
from .store.ledger import Ledger


def store_events(ledger: Ledger, record: Record, at: int) -> Arrival:
    if isinstance(record, Ping):
        ping = _store(ledger, record.checkpoint, Event("ping", record.outcome), at, fingerprint=None)
        return Arrival(record, at, events=(ping,))
    if isinstance(record, FromPhone):
        return _store_from_phone(ledger, record, at)
    if not isinstance(record, Heard):
        return Arrival(record, at)
    new_events: list[NewEvent] = []
    repeats: list[Event] = []
    for event in record.events:
        fingerprint = _fingerprint(record.device, event) if event.id else None
        twin = ledger.events.latest_with(fingerprint) if fingerprint else None
        if twin and is_repeat(event, twin.received_at, at):
            repeats.append(event)
            # Some devices send an event again once they have its picture.
            if event.picture:
                ledger.events.add_picture(twin.number, event.picture)
        else:
            new_events.append(_store(ledger, record.device, event, at, fingerprint))
    return Arrival(record, at, events=tuple(new_events), repeats=tuple(repeats))


def _store_from_phone(ledger: Ledger, record: FromPhone, at: int) -> Arrival:
    """The record's own id is not kept, since a program may have put anything in it, such as the tag."""
    # A photograph that is sent again may be read the second time, so the type is part of what is the same.
    fingerprint = _digest((PHONE, record.type, record.id))
    event = Event(record.checkpoint if isinstance(record, Scan) else record.by.name, record.type)
    twin = ledger.events.latest_with(fingerprint)
    if twin and isinstance(record, Scan) and twin.event.source != record.checkpoint:
        # The id has been used for another label, so this is another scan.
        fingerprint = _digest((PHONE, record.type, record.id, record.checkpoint))
        twin = ledger.events.latest_with(fingerprint)
    if twin:
        return Arrival(record, at, repeats=(event,))
    return Arrival(record, at, events=(_store(ledger, PHONE, event, at, fingerprint),))


def _store(ledger: Ledger, device: str, event: Event, at: int, fingerprint: bytes | None) -> NewEvent:
    number = ledger.head.last_event + 1
    ledger.head = replace(ledger.head, last_event=number)
    ledger.events.add(StoredEvent(number, device, event, at), fingerprint)
    return NewEvent(number, event)


def _fingerprint(device: str, event: Event) -> bytes:
    same = (device, event.id, fold(event.source), fold(event.kind), event.active, event.time)
    # Some terminals give every event one id, and two people may badge within a second.
    holder = event.badge or event.by
    return _digest((*same, fold(holder)) if holder else same)


def _digest(same: tuple[object, ...]) -> bytes:
    return hashlib.blake2b(ascii(same).encode(), digest_size=16).digest()
