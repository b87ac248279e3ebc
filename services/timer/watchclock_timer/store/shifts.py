"""Who was signed on."""

from dataclasses import asdict, replace

from sqlalchemy import Select, delete, func, insert, select

from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.rules.shifts import Rota

from . import tables
from .base import Store

_shifts = tables.shifts.c
_actions = tables.actions.c
_ROTA = select(tables.states.c.data).where(tables.states.c.kind == "rota")
_IN_ORDER = select(tables.shifts).order_by(_shifts.number)


class ShiftStore(Store):
    """Shifts are numbered in the order of signing on, and every list is in that order."""

    table = tables.shifts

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
        theirs = select(tables.shifts).where(_shifts.by_id == author_id)
        return next(iter(self._read(theirs.order_by(_shifts.number.desc()).limit(1))), None)

    def last_end(self) -> int:
        """It is 0 if no shift has ended."""
        return self._execute(select(func.max(_shifts.end)).where(_shifts.end < FOREVER)).scalar() or 0

    def undo_forgetting(self, shift: GuardShift) -> None:
        """It is running again, and History no longer says that its guard forgot."""
        said = (_actions.by_person, _actions.at == shift.end, _actions.author_id == shift.by_id)
        self._execute(delete(tables.actions).where(*said, _actions.kind == "forgot_to_sign_off"))
        self.put(replace(shift, end=None, ended=None))

    def rota(self) -> Rota:
        stored = self._execute(_ROTA).scalar()
        return decode(Rota, stored) if stored else Rota()

    def put_rota(self, rota: Rota) -> None:
        row = {"kind": "rota", "id": "", "data": encode(rota).decode()}
        self._execute(insert(tables.states).prefix_with("OR REPLACE"), row)

    def shift_times(self, correction: ClockCorrection) -> None:
        self.put_rota(correction.applied_to(self.rota()))
        self._shift_column(_shifts.start, correction)
        self._shift_column(_shifts.end, correction)

    def prune(self, horizon: int) -> None:
        self._execute(delete(tables.shifts).where(_shifts.end < horizon))

    def _read(self, query: Select[*tuple[object, ...]]) -> list[GuardShift]:
        rows = self._execute(query).mappings()
        stored = [GuardShift(**row) for row in rows]
        return [replace(shift, end=None) if shift.end == FOREVER else shift for shift in stored]
