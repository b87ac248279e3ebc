"""What the wall tells a guard of a route: which round to walk, where to go next, and how urgent that is."""

from collections.abc import Collection, Iterable, Sequence

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.features.wall.messages import Pace, RouteCard, Stop
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.timetable import Slot
from watchclock_timer.features.checkpoints.rules.alerts import due_soon_from
from watchclock_timer.features.rounds.rules.counts import Counted
from watchclock_timer.features.rounds.rules.progress import has_begun, is_over, lets_off

_MOST_PRESSING_FIRST: list[Pace] = ["past_due", "due_soon", "open", "waiting", "muted"]


def round_to_show(rounds: Sequence[Counted], stops: Collection[Stop], now: int) -> Counted | None:
    """The round to walk now.

    A point that is let off or removed, or that we cannot see, keeps the first of "three a night" unfinished
    all night, and must not hide the second.
    """
    unfinished = [each for each in rounds if has_begun(each, now) and not is_over(each, now)]
    for each in unfinished:
        due = each.expected.slot.due
        out_of_reach = [
            stop.checkpoint for stop in stops if stop.blind or stop.is_removed or lets_off(stop.mute, due)
        ]
        if set(each.expected.terms.checkpoints).difference(each.times, out_of_reach):
            return each
    return next((each for each in reversed(unfinished) if each.times), next(iter(unfinished), None))


def too_soon_until(earlier: Iterable[Counted], apart: int, now: int) -> dict[str, int]:
    """For each point at which a visit would not count yet, when it would. `earlier` are in order."""
    last_counted: dict[str, int] = {}
    for each in earlier:
        last_counted |= each.times
    return {checkpoint: at + apart for checkpoint, at in last_counted.items() if at + apart > now}


def is_wanted(stop: Stop) -> bool:
    """Whether someone should still go there."""
    return stop.verdict not in ("visited", "excused") and not stop.is_let_off and not stop.is_removed


def next_stop(stops: Iterable[Stop], *, in_order: bool) -> Stop | None:
    """One that we cannot see is passed over, or it would stay "next" after the guard had been there."""
    seen = [stop for stop in stops if is_wanted(stop) and not stop.blind]
    if in_order:
        return next(iter(seen), None)
    return min(seen, key=lambda stop: (stop.counts_from or 0, stop.mute is not None), default=None)


def pace_of(unfinished: Slot | None, *, is_muted: bool, now: int) -> Pace:
    if is_muted:
        return "muted"
    if unfinished is None:
        return "waiting"
    if now > unfinished.due:
        return "past_due"
    allowed = unfinished.due - unfinished.opens
    return "due_soon" if now >= due_soon_from(unfinished.due, allowed) else "open"


def urgency(pace: Pace, *, due_at: int | None, next_opens_at: int | None) -> tuple[int, int]:
    """The most pressing route sorts first."""
    next_time = next_opens_at if pace in ("waiting", "muted") else due_at
    return (_MOST_PRESSING_FIRST.index(pace), next_time or FOREVER)


def route_to_follow(cards: Iterable[RouteCard], by_threshold: CheckpointView | None) -> RouteCard | None:
    """The route to walk next, unless `by_threshold`, a checkpoint with a countdown, cannot wait."""
    walkable = (card for card in cards if card.next and not card.next.counts_from)
    card = next(walkable, None)
    if card and card.round and by_threshold and by_threshold.state != "ok":
        return card if card.round.due_at <= (by_threshold.due_at or 0) else None
    return card
