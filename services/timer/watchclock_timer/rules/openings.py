"""Whether a route has just opened a round that someone should now set out on."""

from collections.abc import Callable, Sequence

from watchclock_shared.features.rounds.messages import JUST_OPENED, Opening, route_key
from watchclock_shared.messages.evidence import Mute

from .round_counts import Counted


def opening_of(
    rounds: Sequence[Counted], mutes: Sequence[Mute], name_of: Callable[[str], str], now: int
) -> Opening | None:
    """`rounds` are one route's, in the order in which they fall due. `mutes` are all that have not ended."""
    opens_at = max((at for each in rounds if (at := each.expected.slot.opens) <= now), default=None)
    if opens_at is None or now - opens_at > JUST_OPENED:
        return None
    opened = [each for each in rounds if each.expected.slot.opens == opens_at]
    to_walk = [each for each in opened if now < each.expected.slot.due and _points_left(each, mutes)]
    if not to_walk:
        return None
    first = to_walk[0].expected
    if any(mute.checkpoint == route_key(first.route) for mute in mutes):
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
    excused = {mute.checkpoint for mute in mutes if mute.end > expected.slot.due}
    visits = zip(expected.terms.checkpoints, counted.count.times, strict=True)
    return [checkpoint for checkpoint, at in visits if at is None and checkpoint not in excused]
