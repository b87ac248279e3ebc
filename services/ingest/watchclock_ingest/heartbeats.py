"""Whether a device sends a heartbeat steadily enough to be supervised by it."""

from itertools import pairwise
from statistics import median_high

from watchclock_shared.time.durations import MINUTE, SECOND

_SLOWEST = 10 * MINUTE  # a cut cable takes three heartbeats to notice, so beyond this a probe is better


def steady_interval(arrivals: list[int], now: int) -> int | None:
    """In whole seconds. A press of a test button is also a heartbeat, so a few odd ones must not do."""
    gaps = [later - earlier for earlier, later in pairwise(arrivals)]
    if not gaps:
        return None
    usual = median_high(gaps)
    alike = [gap for gap in gaps if abs(gap - usual) <= usual / 5]
    is_steady = len(alike) >= 2 and len(alike) > len(gaps) / 2
    has_stopped = now - arrivals[-1] > 3 * usual
    interval = max(round(usual / SECOND), 1) * SECOND
    return interval if is_steady and not has_stopped and interval <= _SLOWEST else None
