"""Routes and their rounds as the API shows them, and the commands and questions about them."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.features import TRAITS
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Excuse, GuardReason, Mute, Stretch
from watchclock_shared.messages.question import Command, Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import How, VisitProof

RoundVerdict = Literal["done", "missed", "unverified", "excused"]
PointVerdict = Literal["visited", "missed", "unverified", "excused"]
GRAVEST_FIRST: tuple[RoundVerdict, ...] = ("missed", "unverified", "excused", "done")
Flag = Literal["late", "too_fast", "out_of_order"]
Proof = Literal["watched", "neighbours", "too_brief"]
"""Why a point is missed: we watched it throughout, or between the visits on either side of it, or nobody
could have walked the round in the time that we did not watch."""
RouteState = Literal["waiting", "open", "overdue", "cannot_tell", "muted"]

JUST_OPENED = 5 * MINUTE
"""A prompt that came any later would read as if another round had opened."""


def route_key(route: str) -> str:
    """What stands in for a checkpoint's id in a route's mutes and actions. No id has a colon."""
    return f"route:{route}"


def route_in(key: str) -> str | None:
    """The route in a `route_key`, or None if it is a checkpoint's id."""
    return key.partition(":")[2] or None


def mute_key(alert: Alert) -> str | None:
    """Whose mute holds this alert up, if anything's can."""
    if alert.rule == "round":
        return route_key(alert.subject)
    return alert.subject if TRAITS[alert.rule].about_checkpoint else None


def route_of(round_id: str) -> str:
    return round_id.partition(".")[0]


def opening_in(round_id: str) -> int:
    """When the round with this id opened."""
    return int(round_id.split(".")[1])


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundPoint:
    """One checkpoint in one round. `verdict` is null while it can still be reached in time.

    `by` is who made the visit, under his name at the time. `received_at` is there only for a visit that
    arrived over 2 minutes late, or whose time is uncertain. From `proof` on it is evidence, for a point that
    was not visited. `mute` is in force when the round is due, and excuses it. `earlier_mute` ends too soon.
    """

    checkpoint: str
    name: str
    verdict: PointVerdict | None
    visited_at: Instant | None = None
    by: str | None = None
    by_id: str | None = None
    how: How | None = None
    sent_by: str | None = None
    received_at: Instant | None = None
    visit_proof: VisitProof | None = None
    time_uncertain: bool = False
    far_metres: int | None = None  # only if the scan is flagged as far from the point
    proof: Proof | None = None
    blind: list[Stretch] = field(default_factory=list)
    doubtful: list[Stretch] = field(default_factory=list)
    mute: Mute | None = None
    earlier_mute: Mute | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Round:
    """One walk that a route's timetable asks for. `verdict` is null while it can still be walked in time.

    A visit counts from `counts_from` until `closes_at`. `first_verdict` is the one before any excuse.
    `on_duty` names all who were signed on between its opening and its due time, whoever walked it.
    """

    id: str
    route: str
    name: str
    counts_from: Instant
    opens_at: Instant
    due_at: Instant
    closes_at: Instant
    shortest_seconds: int | None
    verdict: RoundVerdict | None
    first_verdict: RoundVerdict | None
    flags: list[Flag]
    points: list[RoundPoint]
    excuse: Excuse | None = None
    excuses: list[Excuse] = field(default_factory=list)
    reasons: list[GuardReason] = field(default_factory=list)
    on_duty: list[str] = field(default_factory=list)

    @property
    def visited(self) -> int:
        return sum(point.verdict == "visited" for point in self.points)


@dataclass(frozen=True, slots=True, kw_only=True)
class Progress:
    """How far a round has got. `next` is the checkpoint to walk to."""

    id: str
    opens_at: Instant
    due_at: Instant
    closes_at: Instant
    verdict: RoundVerdict | None
    visited: int
    total: int
    next: str | None
    points: list[RoundPoint]


@dataclass(frozen=True, slots=True, kw_only=True)
class RouteView:
    """How a route stands.

    `round` is the one to be walked now, and `last_round` the latest that is done or has closed. `settled`
    counts the rounds that have closed, by the verdict that each had then.
    """

    id: str
    name: str
    state: RouteState
    checkpoints: list[str]
    next_opens_at: Instant | None
    round: Progress | None
    last_round: Progress | None
    alert: str | None
    mute: Mute | None
    settled: dict[RoundVerdict, int]


@dataclass
class AskRoutes(Question[Page[RouteView]], Paging):
    pass


@dataclass
class AskRounds(Question[Page[Round]], Paging):
    """Those that opened in a period, oldest first."""

    route: str | None = None
    start: int | None = None
    end: int | None = None


@dataclass
class AskRound(Question[Round]):
    round: str


@dataclass
class MuteRoute(Command):
    route: str
    duration: int
    reason: str


@dataclass
class UnmuteRoute(Command):
    route: str


@dataclass
class ExcuseRound(Command):
    round: str
    reason: str


@dataclass
class TakeBackRoundExcuse(Command):
    round: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Opening:
    """What is left to walk of the rounds that one route opened at one instant.

    `points_left` and `next_name` are of the first of those rounds, and `due_at` is of the last.
    """

    route: str
    name: str
    opens_at: int
    due_at: int
    rounds: int
    apart: int
    points: int
    points_left: int
    next_name: str


@dataclass(frozen=True, slots=True)
class Openings:
    """One for each route at most. `next_at` is when any route next opens a round."""

    items: list[Opening]
    next_at: int | None


@dataclass
class AskOpenings(Question[Openings]):
    """The rounds that have just opened, but for any that is muted, due, or has nothing left to walk."""
