"""What the wall screen shows."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.features.rounds.messages import Flag, PointVerdict, RoundVerdict
from watchclock_shared.features.watchers.messages import WatcherView
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.messages.question import Question
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import BlindCause, State, Verdict

Pace = Literal["past_due", "due_soon", "open", "waiting", "muted"]
"""How a route stands for whoever walks it. It is `waiting` whenever nothing is left to walk."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Stop:
    """One point of a route. `blind` and `mute` are as things stand now, and the rest is of the open round."""

    checkpoint: str
    name: str
    blind: BlindCause | None = None
    mute: Mute | None = None
    is_let_off: bool = False  # its mute lasts until the round is due, so it need not be walked
    is_removed: bool = False  # it has left the site file since its round opened
    verdict: PointVerdict | None = None
    visited_at: int | None = None
    by: str | None = None
    received_at: int | None = None  # set only for a visit that was sent late
    counts_from: int | None = None  # set only while a visit would be too soon after the last one to count


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundSummary:
    """A round in brief. With `times`, it is the `number`th of that many in its duty window."""

    id: str
    number: int
    times: int | None
    opens_at: int
    due_at: int
    closes_at: int
    verdict: RoundVerdict | None
    flags: list[Flag]
    visited: int
    total: int


@dataclass(frozen=True, slots=True)
class LastSeen:
    name: str  # of the point
    at: int
    by: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class RouteCard:
    """One route on the wall. `next` is the stop to walk to, though not before its `counts_from`."""

    id: str
    name: str
    pace: Pace
    mute: Mute | None
    round: RoundSummary | None
    last_round: RoundSummary | None
    next_opens_at: int | None
    stops: list[Stop]
    next: Stop | None
    last_seen: LastSeen | None = None  # only between rounds, when no stop shows its visit

    @property
    def is_being_walked(self) -> bool:
        return self.pace not in ("waiting", "muted")


@dataclass(frozen=True, slots=True, kw_only=True)
class RouteCards:
    """The most pressing routes, in that order."""

    cards: list[RouteCard] = field(default_factory=list)
    left_out: int = 0
    left_out_unfinished: int = 0  # at least this many of those have a round that is still to be walked
    just_opened_at: int | None = None  # if a round of any route that is not muted opened in the last minute


@dataclass
class Strip:
    """A checkpoint's recent past."""

    duty: list[Span]
    visits: list[int]
    stays: list[Span]
    lapses: list[tuple[int, int, Verdict]]
    blind: list[Span]
    mutes: list[Span]


@dataclass(slots=True)
class Mark:
    """A checkpoint in the overview of a large site."""

    id: str
    name: str
    state: State


@dataclass
class Area:
    """The checkpoints that share an `area`, or that have none. `states` counts even those with no mark."""

    name: str | None
    states: dict[str, int]
    marks: list[Mark]


@dataclass
class Overview:
    """A site with too many checkpoints to give each a row."""

    areas: list[Area]
    areas_left_out: int
    posts_and_mutes: list[CheckpointView]  # these need a row all the same, for a button or an author


@dataclass
class Board:
    """All that the wall screen shows. The lists hold the most urgent; the counts are of everything."""

    now: int
    since: int
    watchers: list[WatcherView]
    routes: RouteCards
    checkpoints: list[CheckpointView]
    checkpoint_count: int  # of those that were asked for, without the jobs
    jobs: list[CheckpointView]
    job_count: int
    overview: Overview | None
    strips: dict[str, Strip]
    states: dict[str, int]
    walk_next: CheckpointView | None
    mutes: dict[str, Mute]  # those in force on the checkpoints and routes that the alerts below are about
    handled: list[Alert]  # those that someone has just responded to, which `acked` leaves out
    waiting: list[Alert]
    waiting_count: int
    acked: list[Alert]
    acked_count: int
    unseen: list[Alert]
    unseen_count: int
    newest_waiting: str | None


@dataclass
class AskBoard(Question[Board]):
    """Each field narrows the routes and checkpoints, and none narrows the alerts."""

    area: str | None = None
    find: str | None = None  # words of a name or an area
    route: str | None = None
