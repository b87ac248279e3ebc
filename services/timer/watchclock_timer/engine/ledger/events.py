"""Raw events, as devices and jobs sent them."""

import hashlib
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Row,
    Table,
    Text,
    bindparam,
    func,
    select,
    update,
)

from watchclock_shared.frozen import replace
from watchclock_shared.messages.records import Event
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.arrivals import NewEvent

from .store import Horizons, Store, metadata

EVENTS = Table(
    "events",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("device", Text, nullable=False),
    Column("id", Text),
    Column("source", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("time", Integer),
    Column("received_at", Integer, nullable=False),
    Column("picture", Text),
    Column("fingerprint", LargeBinary),
    Index("events_by_device", "device"),
)
Index("events_by_fingerprint", EVENTS.c.fingerprint, sqlite_where=EVENTS.c.fingerprint.is_not(None))
_events = EVENTS.c
_ARRIVAL = (
    select(_events.received_at).where(_events.number >= bindparam("number")).order_by(_events.number).limit(1)
)
_TWIN = (
    select(EVENTS)
    .where(_events.fingerprint == bindparam("fingerprint"))
    .order_by(_events.number.desc())
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class StoredEvent:
    number: int
    device: str
    event: Event
    received_at: int


class EventStore(Store):
    table = EVENTS

    def add(self, stored: StoredEvent, fingerprint: bytes | None) -> None:
        event = stored.event
        self._put(
            number=stored.number,
            device=stored.device,
            id=event.id,
            source=event.source,
            kind=event.kind,
            active=event.active,
            time=event.time,
            received_at=stored.received_at,
            picture=event.picture,
            fingerprint=fingerprint,
        )

    def latest_with(self, fingerprint: bytes) -> StoredEvent | None:
        row = self._execute(_TWIN, {"fingerprint": fingerprint}).first()
        return stored_event(row) if row else None

    def add_picture(self, number: int, picture: str) -> None:
        """An event that has a picture keeps it."""
        pictureless = update(self.table).where(_events.number == number, _events.picture.is_(None))
        self._execute(pictureless.values(picture=picture))

    def numbered(self, device: str, first: int, before: int) -> list[StoredEvent]:
        query = select(self.table).where(
            _events.device == device, _events.number >= first, _events.number < before
        )
        return [stored_event(row) for row in self._execute(query)]

    def any_active_after(self, at: int, device: str, source: str) -> bool:
        of_source = select(_events.number).where(_events.device == device, _events.source == source)
        return (
            self._execute(of_source.where(_events.active, _events.received_at > at).limit(1)).first()
            is not None
        )

    def newest_first(
        self,
        *,
        device: str | None,
        kind: str | None,
        senders: Collection[tuple[str, str]] | None = None,
        arrived: Span,
        below: int | None,
        limit: int,
    ) -> list[StoredEvent]:
        """Some raw events. `senders` are devices, each with a source, and `below` is an event's number."""
        first, past_last = map(self._first_number_from, arrived)
        past_last = past_last if below is None else min(past_last, below)
        query = select(self.table).where(_events.number >= first, _events.number < past_last)
        if device:
            query = query.where(_events.device == device)
        if kind:
            query = query.where(_events.kind == kind)
        if senders is not None:
            sources = [source for _, source in senders]
            query = query.where(_events.device.in_({device for device, _ in senders}))
            query = query.where(_events.source.collate("NOCASE").in_(sources))
        return [
            stored_event(row) for row in self._execute(query.order_by(_events.number.desc()).limit(limit))
        ]

    def _first_number_from(self, at: int) -> int:
        """Numbers rise with the time of arrival, so a search by halves does the work of an index."""
        last = self._execute(select(func.max(_events.number))).scalar() or 0

        def arrival(number: int) -> int:
            return int(self._execute(_ARRIVAL, {"number": number}).scalar_one())

        return bisect_left(range(last + 1), at, key=arrival) if last else 0

    def redate(self, correction: ClockCorrection) -> None:
        self._redate_column(_events.received_at, correction)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_oldest(_events.received_at < horizons.events)

    def store_new(self, sender: str, event: Event, at: int, fingerprint: bytes | None) -> NewEvent:
        """Stores an event under the ledger's next number."""
        ledger = self._ledger
        number = ledger.head.last_event + 1
        ledger.head = replace(ledger.head, last_event=number)
        self.add(StoredEvent(number, sender, event, at), fingerprint)
        return NewEvent(number, event)


def stored_event(row: Row[Any]) -> StoredEvent:
    event = Event(row.source, row.kind, active=row.active, time=row.time, id=row.id, picture=row.picture)
    return StoredEvent(row.number, row.device, event, row.received_at)


def fingerprint_of(same: tuple[object, ...]) -> bytes:
    """A short mark by which an event that comes again is known, made from all that must be the same."""
    return hashlib.blake2b(ascii(same).encode(), digest_size=16).digest()
