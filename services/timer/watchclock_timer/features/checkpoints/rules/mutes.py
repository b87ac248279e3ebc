"""Who may start and end a break or a mute."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.text.language import later
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import Role
from watchclock_timer.engine.double_taps import just_now

from .presence import is_present_here
from .schedule import Schedule
from .visits import CheckpointState

_ON_THE_WAY_OUT = MINUTE
"""Being seen this soon after a break starts does not count as being back from it."""


def break_end(point: Checkpoint, schedule: Schedule, state: CheckpointState, now: int) -> int | Refusal:
    """When a break that starts now would end, or why there can be none. The Break button asks this too."""
    duty = schedule.window(now)
    if point.break_ is None:
        return Refusal(later("{place} allows no breaks", place=point.label), 409)
    if duty is None:
        return Refusal(
            later("{place} is off duty, so there is nothing to take a break from", place=point.label), 409
        )
    if state.mute_at(now):
        return Refusal(later("{place} is already muted", place=point.label), 409)
    is_back = state.last_break is None or (state.seen_here or 0) > state.last_break
    if not (is_back or is_present_here(state, now)):
        return Refusal(later("Nobody has been seen at {place} since the last break", place=point.label), 409)
    _, duty_ends = duty
    return min(now + point.break_, duty_ends)


def check_may_end(mute: Mute, role: Role) -> None:
    if role == "guard" and not mute.is_break:
        raise Refusal(later("Only a supervisor can end a mute"), 403)


def repeats(wanted: Mute, in_force: Mute) -> bool:
    """Whether it is the second tap of a double tap."""
    length = wanted.end - wanted.start
    if_started_then = replace(wanted, start=in_force.start, end=in_force.start + length)
    return if_started_then == in_force and just_now(in_force.start, wanted.start)


def ended(mute: Mute, now: int) -> Mute:
    """A break that is ended as soon as it began was a slip of the finger, and is left with no length.

    It is then not used up. It must excuse nothing either, or a guard could take any number of them.
    """
    was_a_slip = mute.is_break and just_now(mute.start, now)
    return replace(mute, end=mute.start if was_a_slip else now)


def with_mute(state: CheckpointState, mute: Mute) -> CheckpointState:
    if not mute.is_break:
        return replace(state, mute=mute)
    if mute.end == mute.start:
        return replace(state, mute=mute, last_break=None)
    return replace(state, mute=mute, last_break=min(mute.end, mute.start + _ON_THE_WAY_OUT))


def moved_mute(mute: Mute, correction: ClockCorrection, was_ended_early: bool) -> Mute:
    """Re-dates a mute. One that ran its course keeps its length."""
    start = correction(mute.start)
    end = correction(mute.end) if was_ended_early else start + mute.end - mute.start
    return replace(mute, start=start, end=end)
