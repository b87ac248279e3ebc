"""Who made a visit that a device reported."""

from watchclock_shared.messages.evidence import Visit
from watchclock_shared.messages.records import Event

from ..context import Context


def visit_of(context: Context, event: Event, *, at: int, received_at: int, via: str | None) -> Visit:
    return Visit(at, event.time, received_at, via, by=event.by)
