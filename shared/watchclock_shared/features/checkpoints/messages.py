"""Checkpoints and their visits as the API shows them, and the commands and questions about them."""

from dataclasses import dataclass

from watchclock_shared.messages.evidence import Lapse, Mute, Position
from watchclock_shared.messages.question import Command, Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.vocabulary import BlindCause, How, State, VisitProof

from .kinds import CHECKPOINT_KINDS, CheckpointKind, CheckpointRule


@dataclass(slots=True)
class CheckpointView:
    """How a checkpoint stands.

    `due_at` is when its clock passes the threshold; it is null off duty and while we are blind. A welfare
    check's clock never pauses, so it is never `blind`.
    """

    id: str
    name: str
    rule: CheckpointRule
    device: str | None
    state: State
    threshold_seconds: int | None  # null for one that is only on routes
    last_seen_at: Instant | None
    due_at: Instant | None
    quiet_since: Instant | None
    next_duty_at: Instant | None
    blind: BlindCause | None
    alert: str | None
    failed: bool
    mute: Mute | None
    break_seconds: int | None
    break_allowed: bool
    present: bool = False  # someone has come to this post, and its source has not yet said that he has left
    area: str | None = None
    last_seen_by: str | None = None
    last_received_at: Instant | None = None  # only if the last visit arrived late
    held_by: str | None = None  # the guard whose welfare check this is, now that he has answered it
    held_by_id: str | None = None

    @property
    def kind(self) -> CheckpointKind:
        return CHECKPOINT_KINDS[self.rule]


@dataclass
class AskCheckpoints(Question[Page[CheckpointView]], Paging):
    pass


@dataclass
class AskLapses(Question[Page[Lapse]], Paging):
    start: int | None = None
    end: int | None = None
    checkpoint: str | None = None


@dataclass
class AskMutes(Question[dict[str, Mute]]):
    """Those in force, by checkpoint. A route's is asked for, and given, by its `route_key`."""

    checkpoints: list[str]


@dataclass
class MuteFor(Command):
    checkpoint: str
    duration: int
    reason: str


@dataclass
class TakeBreak(Command):
    checkpoint: str


@dataclass
class Unmute(Command):
    checkpoint: str


@dataclass
class ExcuseLapse(Command):
    lapse: str
    reason: str


@dataclass
class TakeBackExcuse(Command):
    """Every excuse that stands for the lapse, so that its first verdict counts again."""

    lapse: str


@dataclass(frozen=True, slots=True, kw_only=True)
class VisitView:
    """One visit.

    `at` is the time that counts. `via` names the covering checkpoint where it really took place. `until` is
    the end of a visit that has a length, or the present while someone is still there. `by` is its maker's
    name at the time. `sent_by` is whoever else was signed in on the phone that sent it. `proof` is null for
    what is no visit to a place, and for a scan from before proof was kept. With `time_uncertain`, the phone's
    clocks disagreed, and `at` is the likeliest time between its last contact and `received_at`. It is `far`
    if its `position` was well away from the checkpoint's place, by `far_metres`. No report has a `position`.
    """

    checkpoint: str
    at: Instant
    received_at: Instant
    device_time: Instant | None
    until: Instant | None
    via: str | None
    by: str | None
    by_id: str | None
    how: How
    sent_by: str | None
    proof: VisitProof | None = None
    time_uncertain: bool = False
    position: Position | None = None
    far: bool = False
    far_metres: int | None = None
