"""Excuses. They are kept apart from lapses, which late evidence can replace."""

from collections.abc import Callable
from dataclasses import asdict

from sqlalchemy import bindparam, delete, select

from watchclock_shared.messages.evidence import Excuse, Lapse
from watchclock_shared.time.shift import Shift
from watchclock_shared.time.spans import Span

from ..rules.schedule import Gap
from . import tables
from .base import Store

_excuses = tables.excuses.c
_COVERING = (
    select(_excuses.author, _excuses.reason, _excuses.at, _excuses.author_id)
    .where(_excuses.checkpoint == bindparam("checkpoint"))
    .where(_excuses.start <= bindparam("start"), _excuses.end >= bindparam("end"))
    .order_by(_excuses.at.desc())
)


class ExcuseStore(Store):
    table = tables.excuses

    def add(self, lapse: Lapse, excuse: Excuse) -> None:
        self._put(checkpoint=lapse.checkpoint, start=lapse.start, end=lapse.end, **asdict(excuse))

    def covering(self, checkpoint: str, gap: Gap) -> Excuse | None:
        """A late visit that splits an excused lapse leaves its parts excused."""
        if gap.end is None:
            return None
        found = self._execute(_COVERING, {"checkpoint": checkpoint, "start": gap.start, "end": gap.end})
        row = found.mappings().first()
        return Excuse(**row) if row else None

    def move(self, shift: Shift, moved: Callable[[Span], Span]) -> None:
        given_since = _excuses.at > shift.unchanged_until
        rows = self._execute(select(self.table).where(given_since)).mappings().all()
        self._execute(delete(self.table).where(given_since))
        for row in rows:
            start, end = moved((row["start"], row["end"]))
            self._put(**{**row, "start": start, "end": end, "at": shift(row["at"])})

    def prune(self, horizon: int) -> None:
        self._execute(delete(self.table).where(_excuses.end < horizon))
