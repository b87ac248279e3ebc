"""An input that is held down, or taped down, is one visit however often its device repeats it."""

from watchclock_shared.messages.evidence import Stretch
from watchclock_shared.time.durations import SECOND

_REPEATS_WITHIN = 5 * SECOND
_BRIEF = 30 * SECOND


def is_still_held(pressed_at: int, at: int, threshold: int) -> bool:
    """Whether an event at `at` goes on from the input's last one, there having been no release between.

    Both are the times that count, not the arrivals, so a flushed buffer of real presses is not one long one.
    Repeats may overtake each other on the way, so `at` may be the earlier.
    """
    return abs(at - pressed_at) <= min(_REPEATS_WITHIN, threshold // 5)


def is_only_a_long_press(stretch: Stretch, threshold: int) -> bool:
    """A double tap or a firm thumb is no reason to tell anyone that the input may be stuck."""
    return stretch.cause == "held" and stretch.end - stretch.start < min(_BRIEF, threshold // 2)
