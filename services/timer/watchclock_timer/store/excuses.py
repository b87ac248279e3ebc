"""Excuses. They are kept apart from lapses, which late evidence can replace."""

from collections.abc import Iterator

from sqlalchemy import Column, Index, Integer, Table, Text, bindparam, select

from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import Excuse, Lapse
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import merge
from watchclock_timer.engine.clock.moving import moved_subject
from watchclock_timer.engine.ledger.store import Horizons, Store, metadata
from watchclock_timer.rules.excuses import TakingBack, excuses_after, with_excuses
from watchclock_timer.rules.lapses import gap_of
from watchclock_timer.rules.schedule import Gap

from .lapses import LapseStore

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


class ExcuseStore(Store):
    table = EXCUSES

    def add(self, lapse: Lapse, deed: Excuse | TakingBack) -> None:
        self._add(lapse.checkpoint, lapse.start, lapse.end, deed)

    def add_for_round(self, round: Round, deed: Excuse | TakingBack) -> None:
        """Its id stands in for a checkpoint's, which can never have a full stop in it."""
        self._add(round.id, round.opens_at, round.closes_at, deed)

    def of_round(self, round_id: str) -> list[Excuse]:
        return self._within(round_id, FOREVER, 0)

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
        """Oldest first. A late visit that splits a lapse leaves each part with the excuses of the whole."""
        return [] if gap.end is None else self._within(checkpoint, gap.start, gap.end)

    def _within(self, about: str, start: int, end: int) -> list[Excuse]:
        """Those that start by `start`, and last until `end`."""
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
