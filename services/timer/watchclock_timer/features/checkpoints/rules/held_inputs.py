"""An input that is held down, or taped down, is one visit however often its device repeats it."""

from watchclock_shared.messages.evidence import Stretch
from watchclock_shared.messages.records import Downtime
from watchclock_shared.time.durations import MINUTE, SECOND

from .schedule import Terms

_REPEATS_WITHIN = 5 * SECOND
_REPEATS_WITHIN_FOR_WELFARE = 2 * MINUTE
"""He may be lying on the button, so even slow repeats, or those after a hiccup, must not answer for him."""
_BRIEF = 30 * SECOND


def is_still_held(pressed_at: int, at: int, terms: Terms) -> bool:
    """Whether an event at `at` goes on from the input's last one, there having been no release between.

    Both are the times that count, not the arrivals, so a flushed buffer of real presses is not one long one.
    Repeats may overtake each other on the way, so `at` may be the earlier.
    """
    within = _REPEATS_WITHIN_FOR_WELFARE if terms.kind.is_a_check_call else _REPEATS_WITHIN
    return abs(at - pressed_at) <= min(within, terms.threshold // 5)


def pressed_at_after(outage: Downtime, pressed_at: int, terms: Terms) -> int | None:
    """A welfare check's input that was down when an outage began is taken to be down still at its end."""
    was_down = is_still_held(pressed_at, outage.since or outage.at, terms)
    return outage.at if was_down and terms.kind.is_a_check_call else None


def is_only_a_long_press(stretch: Stretch, threshold: int) -> bool:
    """Whether an input was held only as by a firm thumb, which is no reason to say that it may be stuck."""
    return stretch.cause == "held" and stretch.end - stretch.start < min(_BRIEF, threshold // 2)
