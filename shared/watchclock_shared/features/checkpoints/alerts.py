"""What the alerts of checkpoints and jobs know and say."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.labels import say_causes
from watchclock_shared.text.sentence import Sentence
from watchclock_shared.text.times import say_duration, say_when
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import Cause

from .kinds import CheckpointRule


@dataclass(frozen=True, slots=True)
class _OverdueWords:
    blaming: str
    neutral: str
    detail: str
    urging: str = ""  # it comes first, since a push that is too long loses its end


_OVERDUE: dict[CheckpointRule, _OverdueWords] = {
    "patrol": _OverdueWords(
        "Patrol not done", "Patrol not confirmed", "No check-in for {quiet}, {circumstances}."
    ),
    "post": _OverdueWords(
        "Guard absent from post", "Presence not confirmed", "Nobody seen for {quiet}, {circumstances}."
    ),
    "job": _OverdueWords("Job went quiet", "Job not confirmed", "No success for {quiet}, {circumstances}."),
    "welfare": _OverdueWords(
        "Welfare check missed",
        "Welfare check not confirmed",
        "No word for {quiet}, {circumstances}.",
        urging="Someone must go and look. ",
    ),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckpointOverdue(Facts):
    """Nobody has been seen at a checkpoint since `quiet_since`. The sums run until `as_of`."""

    checkpoint_name: str
    rule: CheckpointRule
    quiet_since: Instant
    as_of: Instant
    last_seen_at: Instant | None = None
    unconfirmed: bool
    blind_seconds: int
    blind_causes: tuple[Cause, ...]
    doubtful_seconds: int
    doubtful_causes: tuple[Cause, ...]
    is_still_blind: bool = False  # and so that sum goes on growing with the gap
    is_still_doubtful: bool = False
    mute_ended_at: Instant | None = None
    mute_was_break: bool
    backdated_arrival_at: Instant | None = None  # a check-in came then, but was dated before the gap
    backdated_by_seconds: int = 0
    last_seen_by: str | None = None  # this and the next two are only for a welfare check
    last_point_name: str | None = None
    last_point_at: Instant | None = None  # only if he has been heard from since he was there
    type: Literal["checkpoint_overdue"] = "checkpoint_overdue"

    def words(self, zone: tzinfo, now: int) -> Words:
        phrases = _OVERDUE[self.rule]
        what = phrases.neutral if self.unconfirmed else phrases.blaming
        return Words(f"{what}: {self.checkpoint_name}", str(self.detail(zone, now, now)), self.last_seen_at)

    def is_unconfirmed(self) -> bool:
        return self.unconfirmed

    def stated_at(self, ended_at: int) -> int:
        return self.as_of  # a check-in that arrived late ended the gap before it ended the alert

    def detail(self, zone: tzinfo, now: int, quiet_until: int, is_over: bool = False) -> Sentence:
        """Its detail, in which a page may put a running count in the place of `quiet`."""
        phrases = _OVERDUE[self.rule]
        return Sentence(
            phrases.detail if is_over else phrases.urging + phrases.detail,
            quiet=say_duration(quiet_until - self.quiet_since),
            circumstances="; ".join(self._circumstances(zone, now, max(quiet_until - self.as_of, 0))),
        )

    def _circumstances(self, zone: tzinfo, now: int, since_stated: int) -> Iterator[str]:
        if self.last_seen_at:
            seen = f"last heard from {self.last_seen_by}" if self.last_seen_by else "last seen"
            place = f" at {self.last_point_name}" if self.last_point_name and not self.last_point_at else ""
            yield f"{seen}{place} {say_when(self.last_seen_at, zone, now)}"
            if self.last_point_at:
                yield f"last seen at {self.last_point_name} {say_when(self.last_point_at, zone, now)}"
        else:
            yield "with no earlier visit on record"
        if self.blind_causes:
            blind = say_duration(self.blind_seconds * SECOND + since_stated * self.is_still_blind)
            yield f"we were blind for {blind} of that ({say_causes(self.blind_causes)})"
        if self.doubtful_causes:
            doubtful = say_duration(self.doubtful_seconds * SECOND + since_stated * self.is_still_doubtful)
            yield f"we cannot be sure of {doubtful} ({say_causes(self.doubtful_causes)})"
        if self.backdated_arrival_at:
            arrived = say_when(self.backdated_arrival_at, zone, now)
            earlier = say_duration(self.backdated_by_seconds * SECOND)
            yield (
                f"a check-in arrived {arrived} but was dated {earlier} earlier, "
                "so the device's clock may be slow"
            )
        if self.mute_ended_at:
            mute = "break" if self.mute_was_break else "mute"
            yield f"its {mute} ended {say_when(self.mute_ended_at, zone, now)}"


@dataclass(frozen=True, slots=True, kw_only=True)
class JobFailed(Facts):
    """A job said that it had failed."""

    job_name: str
    failed_at: Instant
    exit_status: int | None = None
    last_success_at: Instant | None = None
    type: Literal["job_failed"] = "job_failed"

    def words(self, zone: tzinfo, now: int) -> Words:
        how = f"exited with status {self.exit_status}" if self.exit_status else "reported a failure"
        last = "it has not succeeded yet"
        if self.last_success_at:
            last = f"its last success was {say_when(self.last_success_at, zone, now)}"
        detail = f"It {how} {say_when(self.failed_at, zone, now)}; {last}."
        return Words(f"Job failed: {self.job_name}", detail, self.failed_at)
