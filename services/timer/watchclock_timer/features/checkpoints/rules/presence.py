"""A source that says once that someone has come, and once that he has left, vouches for the time between.

An episode runs from an active event to its inactive one. A lost message must hide nothing, so whatever part
of an episode we cannot vouch for is doubtful, and the post's clock runs through it.
"""

from watchclock_shared.messages.evidence import Visit
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import HOUR
from watchclock_shared.vocabulary import Cause, fold
from watchclock_timer.features.devices.rules.clocks import TOLERANCE

from .schedule import Terms
from .sight import Sight
from .visits import CheckpointState, Episode

LONGEST_STAY = 4 * HOUR
_MOMENTARY_KINDS = ("input", "access")
_MAY_HAVE_LOST_A_MESSAGE: tuple[Cause, ...] = ("unreadable", "fault")


def can_last(event: Event, terms: Terms) -> bool:
    """Whether an event can begin or end a stay. `terms` are those of the checkpoint where it took place."""
    return terms.kind.is_manned and event.kind not in _MOMENTARY_KINDS and event.paired is not False


def episode_key(event: Event, via: str | None) -> str:
    return f"{via or ''}/{fold(event.kind)}"


def is_present_here(state: CheckpointState, now: int) -> bool:
    """Whether the post is held by its own source, and not merely by one that covers it."""
    is_held = any(key.startswith("/") and each.stage == "held" for key, each in state.episodes.items())
    return is_held and (state.present_until or 0) > now


def in_order(event: Event, at: int, last: Episode | None) -> int:
    """Where the order is sure, it outranks the times, which may be from several cameras' frames or clocks."""
    return max(at, last.latest_at) if last and event.paired else at


def after_active(last: Episode | None, event: int, at: int, threshold: int, is_paired: bool) -> Episode:
    if is_paired:
        return Episode(event, at, "held")
    if last is None:
        return Episode(event, at, "open")
    if last.stage == "paired":
        return Episode(event, at, "held")
    # Repeats that are further apart than the threshold could not keep a post in order, so that was no
    # repeat, but an episode whose end was lost. The same goes for a source that is known to send pairs.
    is_a_repeat = last.stage != "held" and at - last.active_at <= threshold
    return Episode(event, at, "repeating" if is_a_repeat else "open")


def vouched_until(sight: Sight, visit: Visit) -> int:
    """How much of an episode counts as presence: until its end could first have gone unheard."""
    start, end = sight.span
    causes = (*_MAY_HAVE_LOST_A_MESSAGE, "cover") if visit.via is not None else _MAY_HAVE_LOST_A_MESSAGE
    unheard = [*sight.blind, *(stretch for stretch in sight.doubtful if stretch.cause in causes)]
    if visit.received_at - visit.at <= TOLERANCE:
        # An event is dated a moment before it arrives, and so within any trouble that its arrival ended.
        unheard = [stretch for stretch in unheard if stretch.end > visit.received_at]
    return min(end, start + LONGEST_STAY, *(stretch.start for stretch in unheard))


def can_still_end(key: str, before: Terms, after: Terms) -> bool:
    """Whether an episode that began under one set of terms can be ended under the other."""
    via, _, kind = key.partition("/")
    if via:
        return via in after.covered_by and set(before.covers) <= set(after.covers)
    same_place = before.device == after.device and before.sources == after.sources
    return same_place and after.kind.is_manned and kind in after.kinds
