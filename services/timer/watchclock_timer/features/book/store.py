"""The book's entries, and the file that notes its highest number.

Photographs are in the ledger too, so that every backup has them. The number is also noted apart from the
ledger, since a restore must not give it to another entry without saying so.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    delete,
    func,
    insert,
    literal_column,
    select,
    update,
)

from watchclock_shared.errors import Refusal
from watchclock_shared.features.book.messages import WATCHCLOCK_ID, AskEntries, Entry
from watchclock_shared.storage.files import write_whole
from watchclock_shared.text.language import later
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import Horizons, Store, metadata
from watchclock_timer.features.history.store import (
    ALERT_ID,
    Condition,
    Search,
    Source,
    alerts_at,
    alerts_of_route,
    among,
    done_by,
)
from watchclock_timer.features.people.rules import Signature

# The occurrence book.
ENTRIES = Table(
    "entries",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("original", Integer, nullable=False),  # its own number, or the first in its chain of corrections
    Column("category", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("searched", Text, nullable=False),  # its words folded, which SQLite can do only to ASCII
    Column("author", Text, nullable=False),
    Column("author_id", Text),
    Column("sent_by", Text),
    Column("happened_at", Integer, nullable=False),
    Column("written_at", Integer, nullable=False),
    Column("received_at", Integer, nullable=False),
    Column("checkpoint", Text),
    Column("alert", Text),
    Column("round", Text),
    Column("about", Text),
    Column("photos", Integer, nullable=False),
    Column("corrects", Integer),
    Column("released_by", Text),
    Column("released_at", Integer),
    Column("open", Boolean, nullable=False),
    Column("closed_by", Text),
    Column("closed_at", Integer),
    Column("closing_note", Text),
    Column("time_uncertain", Boolean, nullable=False, server_default=literal_column("0")),
    Column("withheld_by", Text),
    Column("withheld_at", Integer),
    Index("entries_by_key", "key"),
    Index("entries_by_time", "happened_at"),
    Index("entries_by_original", "original"),
    Index("entries_by_corrected", "corrects"),
    Index("entries_by_openness", "open"),
)
ENTRY_PHOTOS = Table(
    "entry_photos",
    metadata,
    Column("entry", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("jpeg", LargeBinary, nullable=False),
)
_entries = ENTRIES.c
_photos = ENTRY_PHOTOS.c
_STORED_AS_IS = [each.name for each in fields(Entry) if each.name in _entries]
_BY_A_PERSON = _entries.author_id.is_distinct_from(WATCHCLOCK_ID)
_TIMES = ("happened_at", "written_at", "received_at", "released_at", "withheld_at", "closed_at")
_PRUNED_AT_ONCE = 200

log = logging.getLogger("timer")
_LAST_ENTRY = "last-entry"


class EntryStore(Store):
    table = ENTRIES

    def add(self, entry: Entry, key: str, photos: Sequence[bytes] = ()) -> None:
        """A plain insert, so that a number which is taken is an error and never replaces an entry."""
        original = select(_entries.original).where(_entries.number == entry.corrects)
        row = {name: getattr(entry, name) for name in _STORED_AS_IS}
        row |= {"author": entry.by, "author_id": entry.by_id, "key": key}
        row["searched"] = fold(f"{entry.category} {entry.about or ''} {entry.text}")
        row["original"] = self._execute(original).scalar() or entry.number
        for position, jpeg in enumerate(photos, 1):
            photo = {"entry": entry.number, "position": position, "jpeg": jpeg}
            self._execute(insert(ENTRY_PHOTOS), photo)
        self._execute(insert(ENTRIES), row)  # last, since a sealed day notes it with its photographs

    def release(self, number: int, by: str, at: int) -> None:
        self._change(number, released_by=by, released_at=at, withheld_by=None, withheld_at=None)

    def withhold(self, number: int, by: str, at: int) -> None:
        self._change(number, released_by=None, released_at=None, withheld_by=by, withheld_at=at)

    def close(self, number: int, by: str, at: int, note: str | None) -> None:
        self._change(number, open=False, closed_by=by, closed_at=at, closing_note=note)

    def get(self, number: int) -> Entry:
        found = self._read(_entries.number == number)
        if not found:
            raise Refusal(later("There is no entry {number}", number=str(number)), 404)
        return found[0]

    def before_correction(self, entry: Entry) -> list[Entry]:
        """The entry that it corrects, the one that that corrects, and so on."""
        earlier = []
        while entry.corrects is not None:
            entry = self.get(entry.corrects)
            earlier.append(entry)
        return earlier

    def authors(self) -> list[tuple[Signature, int]]:
        """Each name and id under which a person has written, and when he last did."""
        signature = (_entries.author, _entries.author_id)
        query = select(*signature, func.max(_entries.received_at)).where(_BY_A_PERSON).group_by(*signature)
        return [(Signature(name, author_id), at) for name, author_id, at in self._execute(query)]

    def is_in_use(self) -> bool:
        return self._execute(select(_entries.number).where(_BY_A_PERSON).limit(1)).first() is not None

    def latest_with_key(self, key: str) -> Entry | None:
        latest = select(func.max(_entries.number)).where(_entries.key == key).scalar_subquery()
        return next(iter(self._read(_entries.number == latest)), None)

    def released_during(self, span: Span) -> list[Entry]:
        """The released entries that happened in that time, in order of number."""
        start, end = span
        return self._read(_entries.happened_at.between(start, end - 1), _entries.released_at.is_not(None))

    def undecided(self, span: Span) -> list[int]:
        """The numbers of those neither released nor withheld, that happened or arrived in that time.

        One whose correction has been released needs no decision of its own.
        """
        start, end = span
        is_of_then = _entries.happened_at.between(start, end - 1) | _entries.received_at.between(
            start, end - 1
        )
        undecided = (_entries.released_at.is_(None), _entries.withheld_at.is_(None), _BY_A_PERSON)
        replaced = select(_entries.corrects).where(_entries.corrects > 0, _entries.released_at.is_not(None))
        query = select(_entries.number).where(is_of_then, *undecided, _entries.number.not_in(replaced))
        return list(self._execute(query.order_by(_entries.number)).scalars())

    def open_incidents(self) -> list[Entry]:
        """The incidents that nobody has closed, in order of number."""
        return self._read(_entries.open.is_(True))

    def matching(self, ask: AskEntries, after: int, limit: int) -> list[Entry]:
        wanted = [_entries.number > after, _entries.happened_at >= ask.start, _entries.happened_at < ask.end]
        for name in ("checkpoint", "alert", "round", "open"):
            if (value := getattr(ask, name)) is not None:
                wanted.append(_entries[name] == value)
        if ask.released is not None:
            wanted.append(_entries.released_at.is_not(None) == ask.released)
        return self._read(*wanted, limit=limit)

    def photo(self, number: int, position: int) -> bytes | None:
        """A JPEG. The first is at position 1."""
        query = select(_photos.jpeg).where(_photos.entry == number, _photos.position == position)
        return self._execute(query).scalar()

    def redate(self, correction: ClockCorrection) -> None:
        for name in _TIMES:
            self._redate_column(_entries[name], correction)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        """Deletes an entry and its corrections together, once all are past keeping."""
        last_touched = func.coalesce(_entries.closed_at, _entries.received_at)
        still_wanted = select(_entries.original).where(_entries.open | (last_touched >= horizons.history))
        expired = select(_entries.number).where(_entries.original.not_in(still_wanted))
        while numbers := self._execute(expired.limit(_PRUNED_AT_ONCE)).scalars().all():
            self._execute(delete(ENTRY_PHOTOS).where(_photos.entry.in_(numbers)))
            self._execute(delete(ENTRIES).where(_entries.number.in_(numbers)))
            yield None

    def _change(self, number: int, **values: object) -> None:
        self._execute(update(ENTRIES).where(_entries.number == number).values(**values))

    def _read(self, *wanted: ColumnElement[bool], limit: int | None = None) -> list[Entry]:
        query = select(ENTRIES).where(*wanted).order_by(_entries.number).limit(limit)
        corrections = (
            select(_entries.corrects, _entries.number)
            .where(_entries.corrects.in_(query.with_only_columns(_entries.number).correlate(None)))
            .order_by(_entries.number)
        )
        corrected_by: dict[int, list[int]] = defaultdict(list)
        for corrected, number in self._execute(corrections):
            corrected_by[corrected].append(number)
        return [_entry_in(row, corrected_by[row.number]) for row in self._execute(query)]


def _entry_in(row: Any, corrected_by: list[int]) -> Entry:
    return Entry(
        **{name: getattr(row, name) for name in _STORED_AS_IS},
        by=row.author,
        by_id=row.author_id,
        released=row.released_at is not None,
        corrected_by=corrected_by,
    )


def entries_in_history(search: Search) -> list[Source]:
    """The entries that a search of History finds."""
    words = fold(search.entries.words or "").split()
    wanted: list[Condition] = [_entries.searched.contains(word, autoescape=True) for word in words]
    if search.entries.only_open:
        wanted.append(_entries.open.is_(True))
    if search.entries.released is not None:
        wanted.append(_entries.released_at.is_not(None) == search.entries.released)
    if place := search.place:
        on_its_alerts = _entries.alert.in_(select(ALERT_ID).where(alerts_at(place, search.its_rounds)))
        on_its_rounds = among(_entries.round, search.its_rounds)
        wanted.append((_entries.checkpoint == place.checkpoint) | on_its_alerts | on_its_rounds)
    if route := search.route:
        on_its_alerts = _entries.alert.in_(select(ALERT_ID).where(alerts_of_route(route)))
        on_its_rounds = _entries.round.startswith(f"{route}.", autoescape=True)
        wanted.append(_entries.checkpoint.in_(search.route_points) | on_its_alerts | on_its_rounds)
    if search.person is not None:
        wanted.append(done_by(search.person, ENTRIES))
    return [Source(table=ENTRIES, wanted=wanted, at=_entries.happened_at, number=_entries.number)]


def note_last_entry(data: Path, number: int) -> None:
    """Notes the number in a file. The entry is stored by now, so a failure here is only logged."""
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
