"""Lapses with their evidence, and excuses, which are kept apart since late evidence can replace a lapse."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Index,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
    tuple_,
)

from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import Excuse, Lapse
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span, merge
from watchclock_timer.engine.clock.moving import moved_subject
from watchclock_timer.engine.ledger.store import Horizons, Store, metadata, stored_number
from watchclock_timer.features.checkpoints.rules.lapses import TakingBack, excuses_after, gap_of, with_excuses
from watchclock_timer.features.checkpoints.rules.schedule import Gap

LAPSES = Table(
    "lapses",
    metadata,
    Column("checkpoint", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, nullable=False),
    Column("due_at", Integer, nullable=False),
    Column("settled", Boolean, nullable=False),  # if not, its verdict is worked out afresh when read
    Column("data", Text, nullable=False),
    Index("lapses_by_due", "due_at", "checkpoint"),
    Index("lapses_by_end", "end"),
)
_lapses = LAPSES.c
_STORED = select(_lapses.data, _lapses.settled)
_OF = _lapses.checkpoint == bindparam("checkpoint")
_STARTS_BEFORE_END = _lapses.start < bindparam("end")
_FORGET = delete(LAPSES).where(_OF, _lapses.start >= bindparam("start"), _STARTS_BEFORE_END)
_LATEST_FIRST = (
    select(_lapses.due_at, _lapses.end).where(_OF, _STARTS_BEFORE_END).order_by(_lapses.start.desc())
)

# Each excuse and each taking back, in order, with the time that its lapse then covered.
EXCUSES = Table(
    "excuses",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("checkpoint", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("author_id", Text),
    Column("reason", Text),  # null for a taking back
    Column("at", Integer, nullable=False),
    Index("excuses_by_checkpoint", "checkpoint", "end"),
)
_excuses = EXCUSES.c
_COVERING = (
    select(_excuses.author, _excuses.reason, _excuses.at, _excuses.author_id)
    .where(_excuses.checkpoint == bindparam("checkpoint"))
    .where(_excuses.start <= bindparam("start"), _excuses.end >= bindparam("end"))
    .order_by(_excuses.number)
)


@dataclass(frozen=True, slots=True)
class StoredLapse:
    lapse: Lapse
    settled: bool
    """If not, it still runs or awaits a sign of life, so its verdict must be worked out when it is read."""


class LapseStore(Store):
    table = LAPSES

    def put(self, lapse: Lapse, settled: bool) -> None:
        self._put(
            checkpoint=lapse.checkpoint,
            start=lapse.start,
            end=lapse.end or FOREVER,
            due_at=lapse.due_at,
            settled=settled,
            data=encode(lapse).decode(),
        )

    def forget(self, checkpoint: str, starting_in: Span) -> bool:
        """Whether there were any."""
        start, end = starting_in
        return self._execute(_FORGET, {"checkpoint": checkpoint, "start": start, "end": end}).rowcount > 0

    def forget_ending_after(self, checkpoint: str, at: int) -> int:
        """Gives the start of the earliest of them, or `at` if that is earlier."""
        these = (_lapses.checkpoint == checkpoint, _lapses.end > at)
        earliest = self._execute(select(func.min(_lapses.start)).where(*these)).scalar()
        self._execute(delete(self.table).where(*these))
        return min(at, earliest or at)

    def get(self, lapse_id: str) -> StoredLapse | None:
        checkpoint, _, start = lapse_id.partition(".")
        this = _STORED.where(_lapses.checkpoint == checkpoint, _lapses.start == stored_number(start))
        return next(iter(self._read(this)), None)

    def overdue_during(self, checkpoint: str, span: Span) -> list[Span]:
        """The time from due to end of each lapse that overlaps the span."""
        start, end = span
        overdue = []
        # Stopping at the first that is too old keeps the cost from growing with history.
        with self._execute(_LATEST_FIRST, {"checkpoint": checkpoint, "end": end}) as rows:
            for row in rows:
                if row.end <= start:
                    break
                overdue.append((row.due_at, row.end))
        return overdue

    def latest_overdue_during(self, checkpoint: str, span: Span) -> StoredLapse | None:
        start, end = span
        during = _STORED.where(_lapses.checkpoint == checkpoint, _lapses.due_at < end, _lapses.end > start)
        return next(iter(self._read(during.order_by(_lapses.start.desc()).limit(1))), None)

    def overlapping(self, span: Span) -> list[StoredLapse]:
        start, end = span
        return self._read(_STORED.where(_lapses.end > start, _lapses.start < end))

    def overlapping_at(self, checkpoints: Collection[str], span: Span) -> list[StoredLapse]:
        start, end = span
        these = _lapses.checkpoint.in_(checkpoints)
        return self._read(_STORED.where(these, _lapses.end > start, _lapses.start < end))

    def ending_after(self, at: int, of: Collection[str]) -> list[StoredLapse]:
        # Filtering by checkpoint in SQL would make SQLite read each one's whole history.
        wanted = set(of)
        rows = self._execute(
            select(_lapses.checkpoint, _lapses.data, _lapses.settled).where(_lapses.end > at)
        )
        return [StoredLapse(decode(Lapse, row.data), row.settled) for row in rows if row.checkpoint in wanted]

    def falling_due(
        self, span: Span, *, checkpoint: str | None, after: tuple[int, str] | None, limit: int
    ) -> list[StoredLapse]:
        """The lapses due in a span, by due time and checkpoint.

        `after` is that pair for the last one read.
        """
        start, end = span
        query = _STORED.where(_lapses.due_at >= start, _lapses.due_at < end)
        if checkpoint:
            query = query.where(_lapses.checkpoint == checkpoint)
        if after:
            query = query.where(tuple_(_lapses.due_at, _lapses.checkpoint) > after)
        return self._read(query.order_by(_lapses.due_at, _lapses.checkpoint).limit(limit))

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_lapses.end < horizons.history)

    def redate(self, correction: ClockCorrection) -> None:
        """Moves nothing. Lapses follow from visits, and their monitor works them out again."""

    def evidence_needed_from(self, history_horizon: int) -> int:
        """The start of any lapse that reaches past the horizon, since it may be worked out again."""
        reaching = (_lapses.start < history_horizon, _lapses.end >= history_horizon)
        return self._execute(select(func.min(_lapses.start)).where(*reaching)).scalar() or history_horizon

    def _read(self, query: Select[Any, Any]) -> list[StoredLapse]:
        return [StoredLapse(decode(Lapse, row.data), row.settled) for row in self._execute(query)]


class ExcuseStore(Store):
    table = EXCUSES

    def add(self, lapse: Lapse, deed: Excuse | TakingBack) -> None:
        self._add(lapse.checkpoint, lapse.start, lapse.end, deed)

    def add_for_round(self, round: Round, deed: Excuse | TakingBack) -> None:
        """Its id stands in for a checkpoint's, which can never have a full stop in it."""
        self._add(round.id, round.opens_at, round.closes_at, deed)

    def rounds_excused(self, route: str) -> set[str]:
        """The ids of all of a route's rounds that have ever had an excuse."""
        its_rounds = _excuses.checkpoint.between(f"{route}.", f"{route}/")  # "/" follows "."
        return set(self._execute(select(_excuses.checkpoint).where(its_rounds)).scalars())

    def of_round(self, round_id: str) -> list[Excuse]:
        return self.within(round_id, FOREVER, 0)

    def _add(self, about: str, start: int, end: int | None, deed: Excuse | TakingBack) -> None:
        self._put(
            number=None,
            checkpoint=about,
            start=start,
            end=end,
            author=deed.author,
            author_id=deed.author_id,
            reason=deed.reason if isinstance(deed, Excuse) else None,
            at=deed.at,
        )

    def covering(self, checkpoint: str, gap: Gap) -> list[Excuse]:
        """A gap's excuses, oldest first. Each part of a lapse that a late visit splits has all of them."""
        return [] if gap.end is None else self.within(checkpoint, gap.start, gap.end)

    def within(self, about: str, start: int, end: int) -> list[Excuse]:
        """The excuses about a checkpoint or a round that start by `start`, and last until `end`."""
        rows = self._execute(_COVERING, {"checkpoint": about, "start": start, "end": end})
        return excuses_after(
            TakingBack(author, author_id, at) if reason is None else Excuse(author, reason, at, author_id)
            for author, reason, at, author_id in rows
        )

    def redate(self, correction: ClockCorrection) -> None:
        since = correction.unchanged_until
        rows = self._execute(select(self.table).where(_excuses.at > since)).mappings().all()
        for row in rows:
            start, end = moved_subject((row["start"], row["end"]), correction)
            self._put(**{**row, "start": start, "end": end, "at": correction(row["at"])})
        # A lapse from before the clock went wrong is not worked out again, but holds a copy of its excuses.
        lapses = self._ledger[LapseStore]
        for span in merge([(row["start"], row["end"]) for row in rows]):
            for stored in lapses.overlapping(span):
                lapse = stored.lapse
                if lapse.end is not None and lapse.end <= since:
                    excuses = self.covering(lapse.checkpoint, gap_of(lapse))
                    lapses.put(with_excuses(lapse, excuses), stored.settled)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_excuses.end < horizons.evidence)
