"""Mutes and breaks."""

from collections.abc import Callable
from dataclasses import asdict

from sqlalchemy import bindparam, delete, select

from watchclock_shared.messages.evidence import Mute
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span

from . import tables
from .base import Store

_mutes = tables.mutes.c
_DURING = select(tables.mutes).where(_mutes.end > bindparam("start"), _mutes.start < bindparam("end"))
_OF_CHECKPOINT = _DURING.where(_mutes.checkpoint == bindparam("checkpoint"))


class MuteStore(Store):
    table = tables.mutes

    def put(self, mute: Mute) -> None:
        """It replaces the checkpoint's mute with the same start, which is how one is ended early."""
        self._put(**asdict(mute))

    def during(self, span: Span, checkpoint: str | None = None) -> list[Mute]:
        start, end = span
        query = _DURING if checkpoint is None else _OF_CHECKPOINT
        rows = self._execute(query, {"start": start, "end": end, "checkpoint": checkpoint})
        return [Mute(**row) for row in rows.mappings()]

    def muted_until(self, checkpoint: str, now: int) -> int | None:
        in_force = self.during((now, now + 1), checkpoint)
        return in_force[0].end if in_force else None

    def move(self, ending_after: int, moved: Callable[[Mute], Mute]) -> dict[Mute, Mute]:
        """Gives what became of each."""
        before = sorted(self.during((ending_after, FOREVER)), key=lambda mute: mute.start)
        self._execute(delete(self.table).where(_mutes.end > ending_after))
        changes = {mute: moved(mute) for mute in before}
        for mute in changes.values():
            self.put(mute)
        return changes

    def prune(self, horizon: int) -> None:
        self._execute(delete(self.table).where(_mutes.end < horizon))
