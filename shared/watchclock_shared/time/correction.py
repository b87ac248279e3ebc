"""Moving the times that were recorded while the computer's clock was wrong."""

from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from typing import Annotated, Any, TypeVar, cast, get_args, get_type_hints

from .durations import FOREVER

T = TypeVar("T")
IS_A_TIME = object()
Stamp = Annotated[int, IS_A_TIME]
"""A stored field that holds an instant, as opposed to a duration or a count. A `ClockCorrection` moves it."""


@dataclass(frozen=True, slots=True)
class ClockCorrection:
    """Times from `since` to `until` move `by` that much. The order of times never changes.

    Other times stay, unless the moved stretch now covers them, and then they go to its nearer end. That
    happens only to a time inside an outage that has turned out to be shorter than it looked.
    """

    since: int
    by: int
    until: int = FOREVER
    latest: int = FOREVER
    """No time is left later than this."""

    @property
    def unchanged_until(self) -> int:
        return min(self.since - 1, self.since + self.by, self.latest)

    def moves(self, at: int) -> bool:
        return self.since <= at <= self.until

    def __call__(self, at: int) -> int:
        if at == FOREVER:
            return at
        if at < self.since:
            moved = min(at, self.since + self.by)
        elif at <= self.until:
            moved = at + self.by
        else:
            moved = max(at, self.until + self.by)
        return min(moved, self.latest)

    def applied_to(self, value: T) -> T:
        """The value with every `Stamp` and `Instant` in it moved, however deep."""
        return cast(T, self._field(value, is_a_time=False))

    def _field(self, value: Any, is_a_time: bool) -> Any:
        if is_dataclass(value):
            changes = {
                name: self._field(getattr(value, name), holds_times)
                for name, holds_times in _fields(cast(Any, type(value)))
            }
            return replace(cast(Any, value), **changes)
        if isinstance(value, tuple):
            return tuple(self._field(each, is_a_time) for each in value)
        if isinstance(value, dict):
            return {key: self._field(each, is_a_time) for key, each in value.items()}
        return self(value) if is_a_time and isinstance(value, int) else value


@cache
def _fields(shape: Any) -> list[tuple[str, bool]]:
    hints = get_type_hints(shape, include_extras=True)
    return [(field.name, _holds_times(hints[field.name])) for field in fields(shape)]


def _holds_times(hint: object) -> bool:
    return hint is IS_A_TIME or any(map(_holds_times, get_args(hint)))
