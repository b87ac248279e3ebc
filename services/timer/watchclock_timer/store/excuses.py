"""Excuses. They are kept apart from lapses, which late evidence can replace."""

from collections.abc import Callable

from sqlalchemy import bindparam, delete, select

from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.evidence import Excuse, Lapse
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.rules.excuses import TakingBack, excuses_after
from watchclock_timer.rules.schedule import Gap

from . import tables
from .base import Store

_excuses = tables.excuses.c
_COVERING = (
    select(_excuses.author, _excuses.reason, _excuses.at, _excuses.author_id)
    .where(_excuses.checkpoint == bindparam("checkpoint"))
    .where(_excuses.start <= bindparam("start"), _excuses.end >= bindparam("end"))
    .order_by(_excuses.number)
)


class ExcuseStore(Store):
    table = tables.excuses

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

    def move(self, correction: ClockCorrection, moved: Callable[[Span], Span]) -> list[Span]:
        """Gives the times, before the move, of the lapses that these were about."""
        given_since = _excuses.at > correction.unchanged_until
        rows = self._execute(select(self.table).where(given_since)).mappings().all()
        for row in rows:
            start, end = moved((row["start"], row["end"]))
            self._put(**{**row, "start": start, "end": end, "at": correction(row["at"])})
        return [(row["start"], row["end"]) for row in rows]

    def prune(self, horizon: int) -> None:
        self._execute(delete(self.table).where(_excuses.end < horizon))
