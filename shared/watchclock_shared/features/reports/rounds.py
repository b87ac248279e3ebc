"""What the patrol report says of routes and their rounds."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.features.rounds.messages import Flag, RoundVerdict
from watchclock_shared.messages.evidence import Excuse, From, GuardReason, To
from watchclock_shared.messages.wire import Instant

Cell = Literal["visited", "missed", "unverified", "excused", "open", "absent"]
"""A point's verdict. An `open` one can still be reached in time, and an `absent` one was not on the route."""


@dataclass(slots=True)
class PointCounts:
    """The visits that rounds asked for. What is left of a round that was excused counts as excused."""

    expected: int = 0
    visited: int = 0
    missed: int = 0
    unverified: int = 0
    excused: int = 0


@dataclass(slots=True, kw_only=True)
class RouteFigures:
    """One route's counts, or the total. `rounds` is the sum of the four verdicts.

    `open` rounds can still be walked in time, and are in no other count. The last three count flags.
    """

    route: str
    name: str
    rounds: int
    done: int
    missed: int
    unverified: int
    excused: int
    open: int
    points: PointCounts
    late: int
    too_fast: int
    out_of_order: int


@dataclass(slots=True)
class RoundsWhileOff:
    """Rounds that passed inside an outage of over a day. They are in every count, and not listed singly."""

    start: From
    end: To
    rounds: int


@dataclass(slots=True)
class GridPoint:
    checkpoint: str
    name: str


@dataclass(slots=True, kw_only=True)
class GridRound:
    """One row of a grid.

    `cells` and `visited_at` have one entry for each of the grid's points. So have `by` and `received_at`,
    unless the round names nobody and nothing came late. `received_at` is for a visit that arrived late, or
    whose checkpoint is in `time_uncertain`.
    """

    id: str
    opens_at: Instant
    due_at: Instant
    verdict: RoundVerdict | None
    first_verdict: RoundVerdict | None
    flags: list[Flag]
    cells: list[Cell]
    visited_at: list[Instant | None]
    by: list[str | None] = field(default_factory=list)
    received_at: list[Instant | None] = field(default_factory=list)
    time_uncertain: list[str] = field(default_factory=list)
    reasons: list[GuardReason] = field(default_factory=list)
    on_duty: list[str] = field(default_factory=list)
    excuse: Excuse | None = None  # of an excused round: a supervisor's, or else the mute's author and reason

    @property
    def walkers(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.by)))


@dataclass(slots=True, kw_only=True)
class Grid:
    """One route's rounds, oldest first, against its points. `left_out` counts earlier ones with no room."""

    route: str
    name: str
    points: list[GridPoint]
    rounds: list[GridRound]
    left_out: int


@dataclass(slots=True)
class RouteMute:
    """A mute of a whole route. It excuses each of its rounds that falls due meanwhile."""

    route: str
    start: From
    end: To
    author: str
    reason: str
    author_id: str | None = None
