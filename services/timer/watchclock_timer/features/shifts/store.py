"""Who was signed on."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from sqlalchemy import Column, Index, Integer, Select, Table, Text, func, select

from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.ledger.store import Horizons, SettingsStore, StateStore, Store, metadata

from .hours import StaffingTerms
from .rules import LastActive, Rota

SHIFTS = Table(
    "shifts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("by", Text, nullable=False),
    Column("by_id", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("ended", Text),
    Column("ended_by", Text),
    Column("note", Text),
    Column("handover", Text),
    Column("noted_at", Integer),
    Index("shifts_by_end", "end"),
    Index("shifts_by_person", "by_id"),
)
_shifts = SHIFTS.c
_IN_ORDER = select(SHIFTS).order_by(_shifts.number)


class ShiftStore(Store):
    """Each person's times on duty. They are numbered in the order of signing on, and listed in that order."""

    table = SHIFTS

    def next_number(self) -> int:
        return (self._execute(select(func.max(_shifts.number))).scalar() or 0) + 1

    def put(self, shift: GuardShift) -> None:
        self._put(**asdict(shift) | {"end": FOREVER if shift.end is None else shift.end})

    def get(self, number: int) -> GuardShift | None:
        return next(iter(self._read(_IN_ORDER.where(_shifts.number == number))), None)

    def during(self, span: Span, after: int = 0, limit: int | None = None) -> list[GuardShift]:
        """Those that overlap the span. `after` is a shift's number."""
        start, end = span
        overlapping = _IN_ORDER.where(_shifts.end > start, _shifts.start < end)
        return self._read((overlapping.where(_shifts.number > after) if after else overlapping).limit(limit))

    def on_duty(self) -> list[GuardShift]:
        return self._read(_IN_ORDER.where(_shifts.end == FOREVER))

    def latest_of(self, author_id: str) -> GuardShift | None:
        theirs = select(SHIFTS).where(_shifts.by_id == author_id)
        return next(iter(self._read(theirs.order_by(_shifts.number.desc()).limit(1))), None)

    def last_end(self) -> int:
        """When the last shift ended, or 0 if none has."""
        return self._execute(select(func.max(_shifts.end)).where(_shifts.end < FOREVER)).scalar() or 0

    def undo_forgetting(self, shift: GuardShift) -> GuardShift:
        """Has the shift run on, and takes out of History that its guard forgot to sign off."""
        self._ledger.actions.remove("forgot_to_sign_off", shift.by_id, shift.end or 0)
        running = replace(shift, end=None, ended=None)
        self.put(running)
        return running

    def redate(self, correction: ClockCorrection) -> None:
        self._redate_column(_shifts.start, correction)
        self._redate_column(_shifts.end, correction)
        self._redate_column(_shifts.noted_at, correction)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_shifts.end < horizons.evidence)

    def _read(self, query: Select[*tuple[object, ...]]) -> list[GuardShift]:
        rows = self._execute(query).mappings()
        stored = [GuardShift(**row) for row in rows]
        return [replace(shift, end=None) if shift.end == FOREVER else shift for shift in stored]


class Rotas(StateStore[Rota]):
    """The site's one rota."""

    kind = "rota"

    @property
    def latest(self) -> Rota:
        return self.get("") or Rota()

    def change(self, rota: Rota) -> None:
        self.put("", rota)


class StaffingHistory(SettingsStore[StaffingTerms]):
    """Each change to the staffed hours, so that a report goes by what was asked for at the time."""

    kind = "staffing"


class Activity(StateStore[LastActive]):
    """When something was last done in each name, by author id. It has only those who have signed on."""

    kind = "activity"
