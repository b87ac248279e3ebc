"""How long a device or a watcher has been quiet, counting only time in which we could have heard it."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.spans import Span, beyond, length, subtract


def silent_from(
    quiet_since: int, *, allowed: int, hours: Sequence[Duty], zone: ZoneInfo, not_listening: list[Span]
) -> int:
    """When its quiet, counted within any of `hours` and while ingest listened, first passes `allowed`."""
    at = quiet_since
    while True:
        # Going through a long outage one duty window at a time would take long.
        at = max([at, *(back for off, back in not_listening if off <= at)])
        start, end = min(duty.window_from(at, zone) for duty in hours)
        if start == FOREVER:
            return FOREVER  # its only duty is on holidays, and none is left
        counted = subtract([(max(start, at), end)], not_listening)
        if too_long := beyond(counted, allowed):
            used_up_at, _ = too_long[0]
            return used_up_at + 1
        allowed -= length(counted)
        at = end
