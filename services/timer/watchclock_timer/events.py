"""Stores each event of a record once, before any monitor sees it."""

from watchclock_shared.features.devices.records import Heard
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold

from .engine.arrivals import Arrival, NewEvent
from .engine.ledger.events import fingerprint_of
from .engine.ledger.ledger import Ledger


def store_heard(ledger: Ledger, record: Heard, at: int) -> Arrival:
    """Stores each event of a request once, and tells those that the ledger already had apart."""
    new_events: list[NewEvent] = []
    repeats: list[Event] = []
    for event in record.events:
        fingerprint = _fingerprint(record.device, event) if event.id else None
        twin = ledger.events.latest_with(fingerprint) if fingerprint else None
        if twin and _is_repeat(event, twin.received_at, at):
            repeats.append(event)
            # Some devices send an event again once they have its picture.
            if event.picture:
                ledger.events.add_picture(twin.number, event.picture)
        else:
            new_events.append(ledger.events.store_new(record.device, event, at, fingerprint))
    return Arrival(record, at, events=tuple(new_events), repeats=tuple(repeats))


def _fingerprint(device: str, event: Event) -> bytes:
    same = (device, event.id, fold(event.source), fold(event.kind), event.active, event.time)
    # Some terminals give every event one id, and two people may badge within a second.
    holder = event.badge or event.by
    return fingerprint_of((*same, fold(holder)) if holder else same)


def _is_repeat(event: Event, twin_arrived_at: int, now: int) -> bool:
    """Whether an event that matches a stored one is that one again.

    With no time of its own, its id may be reused.
    """
    return event.time is not None or now - twin_arrived_at <= MINUTE
