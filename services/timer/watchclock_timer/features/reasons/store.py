"""Guards' reasons. Like excuses, they are kept apart from lapses, which late evidence can replace."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Column, ColumnElement, Index, Integer, Row, Table, Text, select, update

from watchclock_shared.messages.evidence import GuardReason
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.clock.moving import moved_subject
from watchclock_timer.engine.ledger.store import Horizons, Store, metadata

from .rules import StoredReason, Subject

# Guards' reasons for lapses and rounds.
REASONS = Table(
    "reasons",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("about", Text, nullable=False),  # a checkpoint's id, or a round's
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("author_id", Text),
    Column("reason", Text, nullable=False),
    Column("at", Integer, nullable=False),
    Column("withheld_at", Integer),
    Column("withheld_by", Text),
    Column("released_at", Integer),
    Column("released_by", Text),
    Index("reasons_by_end", "end"),
)
_reasons = REASONS.c


class ReasonStore(Store):
    table = REASONS

    def add(self, subject: Subject, *, author: str, author_id: str | None, reason: str, at: int) -> None:
        start, end = subject.span
        self._put(
            number=None,
            about=subject.about,
            start=start,
            end=end,
            author=author,
            author_id=author_id,
            reason=reason,
            at=at,
            withheld_at=None,
            withheld_by=None,
            released_at=None,
            released_by=None,
        )

    def get(self, number: int) -> StoredReason | None:
        return next(iter(self._read(_reasons.number == number)), None)

    def during(self, span: Span) -> list[StoredReason]:
        """Those that explain some of this time, anywhere on the site, oldest first."""
        start, end = span
        return self._read(_reasons.end >= start, _reasons.start <= end)

    def undecided(self, span: Span) -> list[StoredReason]:
        """Those neither released nor withheld, that are about that time or were given in it."""
        start, end = span
        is_of_then = _reasons.start.between(start, end - 1) | _reasons.at.between(start, end - 1)
        return self._read(is_of_then, _reasons.released_at.is_(None), _reasons.withheld_at.is_(None))

    def release(self, number: int, by: str, at: int) -> None:
        self._change(number, released_at=at, released_by=by, withheld_at=None, withheld_by=None)

    def withhold(self, number: int, by: str, at: int) -> None:
        self._change(number, released_at=None, released_by=None, withheld_at=at, withheld_by=by)

    def redate(self, correction: ClockCorrection) -> None:
        given_since = select(REASONS).where(_reasons.at > correction.unchanged_until)
        for row in self._execute(given_since).mappings().all():
            start, end = moved_subject((row["start"], row["end"]), correction)
            self._put(**{**row, "start": start, "end": end, "at": correction(row["at"])})
        self._redate_column(_reasons.withheld_at, correction)
        self._redate_column(_reasons.released_at, correction)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_reasons.end < horizons.evidence)

    def _change(self, number: int, **values: object) -> None:
        self._execute(update(REASONS).where(_reasons.number == number).values(**values))

    def _read(self, *wanted: ColumnElement[bool]) -> list[StoredReason]:
        rows = self._execute(select(REASONS).where(*wanted))
        # Sorting in SQL would make SQLite pass over the index, and read every reason ever given.
        return sorted(map(_stored, rows), key=lambda each: each.reason.number)


def _stored(row: Row[*tuple[Any, ...]]) -> StoredReason:
    reason = GuardReason(
        number=row.number,
        author=row.author,
        author_id=row.author_id,
        reason=row.reason,
        at=row.at,
        released_at=row.released_at,
        released_by=row.released_by,
        withheld_at=row.withheld_at,
        withheld_by=row.withheld_by,
    )
    return StoredReason(Subject(row.about, (row.start, row.end)), reason)
