"""The keys of `[site]` that say when shifts change, and how many must be on duty."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, PlainValidator

from watchclock_shared.errors import BadValue
from watchclock_shared.site.tables import Table, TimeOfDay
from watchclock_shared.time.durations import HOUR
from watchclock_shared.time.duty import Duty

MOST_GUARDS = 100
_EXAMPLE = '{ hours = "19:00-07:00", guards = 2 }'


@dataclass(frozen=True)
class StaffedHours(Duty):
    """The hours in which someone must be signed on. `guards` says how many, for each of its lines."""

    guards: tuple[int, ...] = ()

    @property
    def as_text(self) -> tuple[str, ...]:
        pairs = zip(self.lines, self.guards, strict=True)
        return tuple(line if guards == 1 else f"{line} ({guards} guards)" for line, guards in pairs)


def _staffed(value: object) -> StaffedHours:
    windows = [_window(each) for each in (value if isinstance(value, list) else [value])]
    if not windows:
        raise ValueError('list at least one window, like ["mon-fri 22:00-06:00"], or leave staffed out')
    lines, guards = zip(*windows, strict=True)
    return StaffedHours(Duty.parse(lines).lines, guards=guards)


def _window(value: object) -> tuple[str, int]:
    """A window's line and its headcount."""
    if not isinstance(value, dict):
        return str(value), 1
    keys = {key.lower(): each for key, each in value.items()}
    if not isinstance(keys.get("hours"), str) or len(keys) < len(value) or keys.keys() - {"hours", "guards"}:
        raise BadValue(f"takes only hours and guards for each window; write it like {_EXAMPLE}")
    guards = str(keys.get("guards", 1)).strip()
    if not (guards.isdecimal() and 1 <= int(guards) <= MOST_GUARDS):
        raise BadValue(f"needs a whole number of guards, from 1 to {MOST_GUARDS}")
    return keys["hours"], int(guards)


class ShiftKeys(Table):
    shifts: list[TimeOfDay] = Field([6 * HOUR, 18 * HOUR], min_length=1)
    """When shifts change, for handovers and reports."""
    staffed: Annotated[StaffedHours, PlainValidator(_staffed)] | None = None
    """Windows, as for `duty`, in which someone must be signed on. Write a headcount as `{ hours =
    "19:00-07:00", guards = 2 }`. Where windows overlap, the highest holds."""
