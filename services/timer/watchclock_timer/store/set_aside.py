"""Records that could not be applied."""

from dataclasses import dataclass

from sqlalchemy import delete, func, select

from watchclock_shared.time.correction import ClockCorrection

from . import tables
from .base import Store

_set_aside = tables.set_aside.c


@dataclass(frozen=True, slots=True)
class SetAside:
    number: int
    part: str  # the part of the timer that failed on it
    at: int
    body: str  # for a monitor, an `Arrival` as JSON; otherwise the record as ingest sent it


class SetAsideStore(Store):
    table = tables.set_aside

    def add(self, part: str, at: int, body: str) -> None:
        self._put(number=None, part=part, at=at, body=body)

    def remove(self, number: int) -> None:
        self._execute(delete(self.table).where(_set_aside.number == number))

    def last_number(self) -> int:
        return self._execute(select(func.max(_set_aside.number))).scalar() or 0

    def numbered(self, after: int, up_to: int, limit: int) -> list[SetAside]:
        query = select(self.table).where(_set_aside.number > after, _set_aside.number <= up_to)
        rows = self._execute(query.order_by(_set_aside.number).limit(limit))
        return [SetAside(**row) for row in rows.mappings()]

    def holds_any_for(self, part: str) -> bool:
        query = select(_set_aside.number).where(_set_aside.part == part).limit(1)
        return self._execute(query).first() is not None

    def shift_times(self, correction: ClockCorrection) -> None:
        self._shift_column(_set_aside.at, correction)

    def prune_some(self, horizon: int) -> bool:
        """Whether it found any to delete."""
        return self._prune_oldest(_set_aside.at < horizon) is not None
