"""What the timer remembers of its own faults: records that it set aside, and steps that are failing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Column, Index, Integer, Table, Text, delete, func, select

from watchclock_shared.time.correction import ClockCorrection, Stamp

from .store import Horizons, StateStore, Store, metadata

Step = Literal["configure", "begin", "judge", "check", "redated"]

# Records that could not be applied.
SET_ASIDE = Table(
    "set_aside",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("part", Text, nullable=False),
    Column("at", Integer, nullable=False),
    Column("body", Text, nullable=False),
    Index("set_aside_by_part", "part"),
)
_set_aside = SET_ASIDE.c


@dataclass(frozen=True)
class FailingStep:
    """Something that the judge does by itself, and that raised an exception the last time it ran."""

    part: str  # the monitor's name
    step: Step
    subject: str
    since: Stamp


@dataclass(frozen=True)
class LastingDoubt:
    """Time is doubtful for `owner`, a device or the whole site, until `part` of the timer works again."""

    part: str
    owner: str


@dataclass(frozen=True, slots=True)
class SetAside:
    number: int
    part: str  # the part of the timer that failed on it
    at: int
    body: str  # for a monitor, an `Arrival` as JSON; otherwise the record as ingest sent it


class SetAsideStore(Store):
    table = SET_ASIDE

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

    def redate(self, correction: ClockCorrection) -> None:
        self._redate_column(_set_aside.at, correction)

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_oldest(_set_aside.at < horizons.events)


class FailingSteps(StateStore[FailingStep]):
    kind = "failing"


class LastingDoubts(StateStore[LastingDoubt]):
    kind = "doubt"
