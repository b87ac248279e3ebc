"""Which round is to be walked now, how far it has got, and the one word for how a route stands."""

from collections.abc import Callable, Sequence

from watchclock_shared.features.rounds.messages import (
    JUST_OPENED,
    Opening,
    Progress,
    Round,
    RoundPoint,
    RouteState,
    route_key,
)
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Mute

from .counts import Counted


def has_begun(counted: Counted, now: int) -> bool:
    """Whether it has opened, or a guard has started it early."""
    return counted.expected.slot.opens <= now or bool(counted.times)


def to_be_walked(rounds: Sequence[Counted], now: int) -> Counted | None:
    """The first that has begun and is not over. `rounds` are in the order in which they fall due."""
    return next((each for each in rounds if has_begun(each, now) and not is_over(each, now)), None)


def last_over(rounds: Sequence[Counted], now: int) -> Counted | None:
    return next((each for each in reversed(rounds) if is_over(each, now)), None)


def progress(round: Round) -> Progress:
    return Progress(
        id=round.id,
        opens_at=round.opens_at,
        due_at=round.due_at,
        closes_at=round.closes_at,
        verdict=round.verdict,
        visited=round.visited,
        total=len(round.points),
        next=_next_point(round.points),
        points=round.points,
    )


def state_of(is_open: bool, alert: Alert | None, *, is_muted: bool) -> RouteState:
    if is_muted:
        return "muted"
    if alert:
        return "cannot_tell" if alert.unconfirmed else "overdue"
    return "open" if is_open else "waiting"


def is_over(counted: Counted, now: int) -> bool:
    return counted.is_done or now > counted.expected.slot.closes


def lets_off(mute: Mute | None, due: int) -> bool:
    """Whether a mute that is in force excuses a round. One that ends before it is due does not."""
    return mute is not None and mute.end > due


def _next_point(points: Sequence[RoundPoint]) -> str | None:
    """The first that is left. A guard who has passed one by is sent back to it while he is still near."""
    return next((each.checkpoint for each in points if each.verdict != "visited" and not each.mute), None)


def opening_of(
    rounds: Sequence[Counted], mutes: Sequence[Mute], name_of: Callable[[str], str], now: int
) -> Opening | None:
    """What one route has just opened that is still to be walked, if anything. `mutes` have not ended."""
    opens_at = max((at for each in rounds if (at := each.expected.slot.opens) <= now), default=None)
    if opens_at is None or now - opens_at > JUST_OPENED:
        return None
    opened = [each for each in rounds if each.expected.slot.opens == opens_at]
    to_walk = [each for each in opened if now < each.expected.slot.due and _points_left(each, mutes)]
    if not to_walk:
        return None
    first = to_walk[0].expected
    if any(mute.checkpoint == route_key(first.route) and lets_off(mute, first.slot.due) for mute in mutes):
        return None
    left = _points_left(to_walk[0], mutes)
    return Opening(
        route=first.route,
        name=first.terms.name,
        opens_at=opens_at,
        due_at=to_walk[-1].expected.slot.due,
        rounds=len(to_walk),
        apart=first.terms.timetable.apart,
        points=len(first.terms.checkpoints),
        points_left=len(left),
        next_name=name_of(left[0]),
    )


def _points_left(counted: Counted, mutes: Sequence[Mute]) -> list[str]:
    """A point whose mute ends before the round is due must still be walked."""
    expected = counted.expected
    excused = {mute.checkpoint for mute in mutes if lets_off(mute, expected.slot.due)}
    visits = zip(expected.terms.checkpoints, counted.count.times, strict=True)
    return [checkpoint for checkpoint, at in visits if at is None and checkpoint not in excused]
