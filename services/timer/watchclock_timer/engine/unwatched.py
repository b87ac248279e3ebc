"""Time that was not watched, which no verdict may hold against anyone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from watchclock_shared.messages.evidence import Mute, Stretch
from watchclock_shared.time.durations import DAY, FOREVER
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import BlindCause, Cause

BLIND_CAUSES: tuple[BlindCause, ...] = get_args(BlindCause)
WHOLE_SITE = ""
DUTY_HOURS = "duty:"
"""The owner of a stretch that concerns every checkpoint with duty hours."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Unwatched:
    """Time that was not watched. `end` is FOREVER while it lasts."""

    owner: str  # a device's id, WHOLE_SITE, DUTY_HOURS, PHONES or `only_checkpoint(...)`
    start: int
    end: int = FOREVER
    cause: Cause
    source: str | None = None  # folded; None is every source of the device


def spans_of(stretches: Iterable[Stretch | Mute | Unwatched]) -> list[Span]:
    return [(stretch.start, stretch.end) for stretch in stretches]


def is_long(outage: Span) -> bool:
    """Whether an outage lasted over a day. What passed inside such a one is not stored piece by piece."""
    start, end = outage
    return end - start > DAY


def outage_stands_for(duty: Span, outages: Iterable[Span]) -> bool:
    """Whether that duty passed wholly inside one long outage. A month off is not thirty missed nights."""
    duty_start, duty_end = duty
    return any(start <= duty_start and duty_end <= end for start, end in filter(is_long, outages))
