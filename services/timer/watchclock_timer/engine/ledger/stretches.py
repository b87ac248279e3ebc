"""Time that was not watched."""

from collections.abc import Collection, Iterator

from sqlalchemy import Column, Index, Integer, Table, Text, bindparam, delete, func, select, update

from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import Cause
from watchclock_timer.engine.clock.moving import moved_stretch
from watchclock_timer.engine.unwatched import BLIND_CAUSES, WHOLE_SITE, Unwatched, spans_of

from .store import Horizons, Rows, Store, metadata

STRETCHES = Table(
    "stretches",
    metadata,
    Column("device", Text, nullable=False),  # its owner, which may also be the site or one checkpoint
    Column("source", Text),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("cause", Text, nullable=False),
    Index("stretches_by_device", "device", "end"),
    Index("stretches_by_end", "end"),
    Index("stretches_by_cause", "cause", "start"),
)
_stretches = STRETCHES.c
_DURING = select(STRETCHES).where(_stretches.end > bindparam("start"), _stretches.start <= bindparam("end"))
_OF_OWNERS = _DURING.where(_stretches.device.in_(bindparam("owners", expanding=True)))
_BLIND = _DURING.where(_stretches.cause.in_(BLIND_CAUSES))
_LASTING = update(STRETCHES).where(_stretches.end == FOREVER)


class StretchStore(Store):
    table = STRETCHES

    def add(self, stretch: Unwatched) -> None:
        self._put(
            device=stretch.owner,
            source=stretch.source,
            start=stretch.start,
            end=stretch.end,
            cause=stretch.cause,
        )

    def end(self, owner: str, cause: Cause, now: int, source: str | None = None) -> None:
        this = (_stretches.device == owner, _stretches.cause == cause, _stretches.source == source)
        self._execute(_LASTING.where(*this).values(end=now))

    def lengthen(self, stretch: Unwatched) -> None:
        """Adds it, as part of the like one that ends where it starts if there is one."""
        before = (_stretches.device == stretch.owner, _stretches.cause == stretch.cause)
        longer = update(self.table).where(*before, _stretches.end == stretch.start).values(end=stretch.end)
        if not self._execute(longer).rowcount:
            self.add(stretch)

    def forget_lasting(self, owner: str, cause: Cause) -> None:
        this = (_stretches.device == owner, _stretches.cause == cause, _stretches.end == FOREVER)
        self._execute(delete(self.table).where(*this))

    def end_all_of(self, owner: str, now: int) -> None:
        self._execute(_LASTING.where(_stretches.device == owner).values(end=now))

    def during(self, span: Span, owners: Collection[str] | None = None) -> list[Unwatched]:
        """The stretches that overlap the span, with any that starts at its very end."""
        start, end = span
        if owners is None:
            return _unwatched(self._execute(_DURING, {"start": start, "end": end}))
        return _unwatched(self._execute(_OF_OWNERS, {"start": start, "end": end, "owners": list(owners)}))

    def blind_since(self, start: int) -> list[Unwatched]:
        return _unwatched(self._execute(_BLIND, {"start": start, "end": FOREVER}))

    def outages(self, span: Span) -> list[Span]:
        """When ingest was not listening."""
        return spans_of(
            stretch for stretch in self.during(span, [WHOLE_SITE]) if stretch.cause in BLIND_CAUSES
        )

    def outages_latest_first(self) -> list[Span]:
        return sorted(self.outages((0, FOREVER)), reverse=True)

    def not_listening_since(self, start: int, device: str | None = None) -> list[Span]:
        """When ingest was not listening, or refused what `device` sent since it was out of the site file."""
        since = (start, FOREVER)
        away = [each for each in self.during(since, [device]) if each.cause == "removed"] if device else []
        return self.outages(since) + spans_of(away)

    def unheard_since(self, start: int, device: str) -> list[Span]:
        """When nothing at all from this device could be heard."""
        stretches = self.during((start, FOREVER), [WHOLE_SITE, device])
        return spans_of(each for each in stretches if each.cause in BLIND_CAUSES and each.source is None)

    def last_end(self, owner: str, cause: Cause, source: str) -> int:
        """When the last such stretch ended, or 0 if there has been none."""
        this = (_stretches.device == owner, _stretches.cause == cause, _stretches.source == source)
        return self._execute(select(func.max(_stretches.end)).where(*this)).scalar() or 0

    def redate(self, correction: ClockCorrection) -> None:
        before = self.during((correction.unchanged_until, FOREVER))
        self._execute(delete(self.table).where(_stretches.end > correction.unchanged_until))
        for stretch in before:
            if moved := moved_stretch(stretch, correction):
                self.add(moved)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_stretches.end < horizons.evidence)


def _unwatched(rows: Rows) -> list[Unwatched]:
    return [
        Unwatched(owner=owner, source=source, start=start, end=end, cause=cause)
        for owner, source, start, end, cause in rows
    ]
