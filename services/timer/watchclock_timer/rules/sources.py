"""The running account of where events come from, which the Setup page shows."""

from watchclock_shared.frozen import replace
from watchclock_shared.time.durations import SECOND

from .states import SourceState

_ONE_OCCURRENCE = 5 * SECOND
"""Events closer together than this are one occurrence repeating, and say nothing of the usual interval."""
_INTERVALS_KEPT = 5
_KINDS_KEPT = 30


def after_event(state: SourceState, kind: str, now: int) -> SourceState:
    intervals = state.intervals
    if now - state.last_at > _ONE_OCCURRENCE:
        intervals = (*intervals, now - state.last_at)[-_INTERVALS_KEPT:]
    kinds = state.kinds
    if kind not in kinds:
        # The oldest make room, so that a device which makes up kinds cannot hide a new one.
        kinds = dict([*kinds.items(), (kind, now)][-_KINDS_KEPT:])
    return replace(state, kind=kind, last_at=now, count=state.count + 1, intervals=intervals, kinds=kinds)
