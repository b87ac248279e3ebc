"""Mutes and breaks."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text, bindparam, delete, select

from watchclock_shared.messages.evidence import Mute
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.ledger.store import Horizons, Store, metadata
from watchclock_timer.features.checkpoints.rules.mutes import moved_mute

MUTES = Table(
    "mutes",
    metadata,
    Column("checkpoint", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("is_break", Boolean, nullable=False),
    Column("author_id", Text),
    Index("mutes_by_checkpoint", "checkpoint", "end"),
    Index("mutes_by_end", "end"),
)
_mutes = MUTES.c
_DURING = select(MUTES).where(_mutes.end > bindparam("start"), _mutes.start < bindparam("end"))
_OF_CHECKPOINT = _DURING.where(_mutes.checkpoint == bindparam("checkpoint"))


class MuteStore(Store):
    table = MUTES

    def put(self, mute: Mute) -> None:
        """Stores a mute in the place of any with the same start, which is how one is ended early."""
        self._put(**asdict(mute))

    def during(self, span: Span, checkpoint: str | None = None) -> list[Mute]:
        start, end = span
        query = _DURING if checkpoint is None else _OF_CHECKPOINT
        rows = self._execute(query, {"start": start, "end": end, "checkpoint": checkpoint})
        return [Mute(**row) for row in rows.mappings()]

    def muted_until(self, checkpoint: str, now: int) -> int | None:
        in_force = self.during((now, now + 1), checkpoint)
        return in_force[0].end if in_force else None

    def latest(self, checkpoint: str) -> Mute | None:
        """The last to start, which may have ended."""
        theirs = select(self.table).where(_mutes.checkpoint == checkpoint)
        row = self._execute(theirs.order_by(_mutes.start.desc()).limit(1)).mappings().first()
        return Mute(**row) if row else None

    def redate(self, correction: ClockCorrection) -> None:
        """Moves each mute, and the end of it that an alert holds. Actions must not have moved yet."""
        since = correction.unchanged_until
        # An action at a mute's very end shows that someone ended it.
        ended_early = self._ledger.actions.times_of(["muted", "unmuted", "ended_break"], since)
        before = sorted(self.during((since, FOREVER)), key=lambda mute: mute.start)
        self._execute(delete(self.table).where(_mutes.end > since))
        ends = {}
        for mute in before:
            moved = moved_mute(mute, correction, was_ended_early=mute.end in ended_early)
            ends[mute.end] = moved.end
            self.put(moved)
        for alert in self._ledger.alerts.changed_after(since):
            if alert.muted_until in ends:
                self._ledger.alerts.put(replace(alert, muted_until=ends[alert.muted_until]))

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_mutes.end < horizons.evidence)
