"""Which visit each round counts at each point, and the flags that follow from those alone."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from watchclock_shared.features.rounds.messages import Flag
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.features.checkpoints.rules.visits import Maker, Seen

from .timetable import Expected


@dataclass(frozen=True, slots=True)
class Share:
    """The points of a round that one person visited. A name is stored once, however long the route is."""

    by: Maker
    points: tuple[int, ...]  # their places in the round, from 0


@dataclass(frozen=True, slots=True)
class Count:
    """The visits that a round counts. Nothing that we later learn of an outage or a mute can change it."""

    times: tuple[int | None, ...]  # for each of the round's checkpoints, in their order
    flags: tuple[Flag, ...] = ()
    arrived_late: dict[str, int] = field(default_factory=dict)  # when, by checkpoint
    shares: tuple[Share, ...] = ()


@dataclass(frozen=True, slots=True)
class Counted:
    expected: Expected
    count: Count

    @property
    def is_done(self) -> bool:
        return None not in self.count.times

    @property
    def times(self) -> dict[str, int]:
        """When each checkpoint was visited, for those that were."""
        pairs = zip(self.expected.terms.checkpoints, self.count.times, strict=True)
        return {checkpoint: at for checkpoint, at in pairs if at is not None}

    @property
    def makers(self) -> dict[str, Maker]:
        """Who visited each checkpoint, for those whose visit names someone."""
        checkpoints = self.expected.terms.checkpoints
        return {checkpoints[place]: share.by for share in self.count.shares for place in share.points}


def count_rounds(
    rounds: Iterable[Expected], visits: Mapping[str, Sequence[Seen]], earlier: Iterable[Counted]
) -> Iterator[Counted]:
    """Gives each round its visits. The rounds, `earlier` and each point's visits are all in order."""
    last_counted: dict[str, int] = {}
    for each in earlier:
        last_counted |= each.times
    for expected in rounds:
        apart = expected.terms.timetable.apart
        candidates = [
            _between(
                visits.get(checkpoint, ()),
                max(expected.counts_from, last_counted.get(checkpoint, -FOREVER) + apart),
                expected.slot.closes,
            )
            for checkpoint in expected.terms.checkpoints
        ]
        counted = Counted(expected, _count(expected, candidates))
        last_counted |= counted.times
        yield counted


def _between(visits: Sequence[Seen], first: int, last: int) -> Sequence[Seen]:
    """The visits from `first` to `last`, both included."""
    return visits[bisect_left(visits, (first,)) : bisect_right(visits, (last, FOREVER))]


def _count(expected: Expected, candidates: list[Sequence[Seen]]) -> Count:
    terms = expected.terms
    earliest = {name: could[0] for name, could in zip(terms.checkpoints, candidates, strict=True) if could}
    times = [visit.at for visit in earliest.values()]
    is_done = len(times) == len(terms.checkpoints)
    flags: list[Flag] = []
    if times and max(times) > expected.slot.due:
        flags.append("late")
    if is_done and terms.shortest and max(times) - min(times) < terms.shortest:
        flags.append("too_fast")
    if is_done and terms.in_order and not _hold_a_walk_in_order(candidates):
        flags.append("out_of_order")
    return Count(
        times=tuple(could[0].at if could else None for could in candidates),
        flags=tuple(flags),
        arrived_late={name: visit.received_at for name, visit in earliest.items() if visit.is_sent_late},
        shares=_shares(candidates),
    )


def _shares(candidates: list[Sequence[Seen]]) -> tuple[Share, ...]:
    places: dict[Maker, list[int]] = defaultdict(list)
    for place, could in enumerate(candidates):
        if could and could[0].by:
            places[could[0].by].append(place)
    return tuple(Share(maker, tuple(points)) for maker, points in places.items())


def _hold_a_walk_in_order(candidates: list[Sequence[Seen]]) -> bool:
    """Whether some of the visits are in the route's order. Passing the last gate on the way is no offence."""
    reached_at = -FOREVER
    for visits in candidates:
        later = _between(visits, reached_at, FOREVER)
        if not later:
            return False
        reached_at = later[0].at
    return True
