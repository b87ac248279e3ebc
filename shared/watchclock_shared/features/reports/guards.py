"""What the patrol report says of who did what."""

from dataclasses import dataclass, field

from watchclock_shared.features.rounds.messages import Flag, RoundVerdict
from watchclock_shared.messages.wire import Instant
from watchclock_shared.vocabulary import How


@dataclass(slots=True)
class GuardName:
    guard: str  # his id, which outlasts any name
    name: str  # his present one, or his last


@dataclass(slots=True, kw_only=True)
class GuardFigures:
    """What one person did. It has no count of misses, since a visit that nobody made has no name on it.

    `rounds_walked` were done and name nobody else. `rounds_shared` were done with someone else.
    `round_points` counts his visits in all rounds, done or not. "I'm OK" is in `ok_calls`, not in `visits`.
    """

    guard: str
    name: str
    visits: int = 0
    ok_calls: int = 0
    rounds_walked: int = 0
    rounds_shared: int = 0
    round_points: int = 0
    late_scans: int = 0
    verdicts_changed: int = 0
    unread_photos: int = 0
    actions: int = 0
    scans_by_photo: int = 0
    scans_by_link: int = 0
    by_checkpoint: dict[str, int] = field(default_factory=dict)  # his visits and `ok_calls`


@dataclass(frozen=True, slots=True, kw_only=True)
class LateScan:
    """A visit that arrived over 2 minutes after the time which it claims, or whose time is uncertain."""

    checkpoint: str
    at: Instant
    received_at: Instant
    how: How
    by: str | None
    by_id: str | None
    sent_by: str | None
    time_uncertain: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangedVerdict:
    """A round, or a checkpoint's gap, whose verdict would have been `without` but for its late `scans`.

    Both verdicts are from before any excuse. For a gap, `verdict` is null if no lapse is left. If the two are
    the same, it is a round's `flags` that would have been `flags_without`.
    """

    name: str  # of the route or the checkpoint
    round: str | None
    checkpoint: str | None
    due_at: Instant
    verdict: RoundVerdict | None
    without: RoundVerdict
    scans: list[LateScan]
    flags: list[Flag] = field(default_factory=list)
    flags_without: list[Flag] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class GuardRound:
    """A round that counts a visit of one guard's. `visited` is by anyone, and `his` is his part of that."""

    id: str
    name: str
    opens_at: Instant
    due_at: Instant
    verdict: RoundVerdict | None
    points: int
    visited: int
    his: int
    others: list[str]
