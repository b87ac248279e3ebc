"""Which round is to be walked now, how far it has got, and the one word for how a route stands."""

from collections.abc import Sequence

from watchclock_shared.features.rounds.messages import Progress, Round, RoundPoint, RouteState
from watchclock_shared.messages.alerts import Alert

from .round_counts import Counted


def has_begun(counted: Counted, now: int) -> bool:
    """It has opened, or a guard has started it early."""
    return counted.expected.slot.opens <= now or bool(counted.times)


def to_be_walked(rounds: Sequence[Counted], now: int) -> Counted | None:
    """`rounds` are in the order in which they fall due."""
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


def _next_point(points: Sequence[RoundPoint]) -> str | None:
    """The first that is left. A guard who has passed one by is sent back to it while he is still near."""
    return next((each.checkpoint for each in points if each.verdict != "visited" and not each.mute), None)
