"""What the alerts of checkpoints and jobs know and say."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.labels import say_causes
from watchclock_shared.text.language import later, say
from watchclock_shared.text.sentence import semicolons, spaced, with_stop
from watchclock_shared.text.times import say_duration, say_when
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import Cause

from .kinds import CheckpointRule


@dataclass(frozen=True, slots=True)
class _OverdueWords:
    blaming: str
    neutral: str
    detail: str
    urging: str | None = None  # it comes first, since a push that is too long loses its end


_OVERDUE: dict[CheckpointRule, _OverdueWords] = {
    "patrol": _OverdueWords(
        later("Patrol not done: {place}"),
        later("Patrol not confirmed: {place}"),
        later("No check-in for {quiet}, {circumstances}."),
    ),
    "post": _OverdueWords(
        later("Guard absent from post: {place}"),
        later("Presence not confirmed: {place}"),
        later("Nobody seen for {quiet}, {circumstances}."),
    ),
    "job": _OverdueWords(
        later("Job went quiet: {place}"),
        later("Job not confirmed: {place}"),
        later("No success for {quiet}, {circumstances}."),
    ),
    "welfare": _OverdueWords(
        later("Welfare check missed: {place}"),
        later("Welfare check not confirmed: {place}"),
        later("No word for {quiet}, {circumstances}."),
        urging=later("Someone must go and look."),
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
        title = say(phrases.neutral if self.unconfirmed else phrases.blaming, place=self.checkpoint_name)
        return Words(title, self.detail(zone, now, now), self.last_seen_at)

    def is_unconfirmed(self) -> bool:
        return self.unconfirmed

    def stated_at(self, ended_at: int) -> int:
        return self.as_of  # a check-in that arrived late ended the gap before it ended the alert

    def detail(
        self, zone: tzinfo, now: int, quiet_until: int, is_over: bool = False, count: str | None = None
    ) -> str:
        """Its detail. A page can give a running `count`, as HTML, to stand for how long it has been quiet."""
        phrases = _OVERDUE[self.rule]
        said = say(
            phrases.detail,
            quiet=count or say_duration(quiet_until - self.quiet_since),
            circumstances=semicolons(*self._circumstances(zone, now, max(quiet_until - self.as_of, 0))),
        )
        return spaced(None if is_over else phrases.urging, said)

    def _circumstances(self, zone: tzinfo, now: int, since_stated: int) -> Iterator[str]:
        if self.last_seen_at:
            yield self._last_seen(say_when(self.last_seen_at, zone, now))
            if self.last_point_at:
                when = say_when(self.last_point_at, zone, now)
                yield say("last seen at {place} {when}", place=self.last_point_name, when=when)
        else:
            yield say("with no earlier visit on record")
        if self.blind_causes:
            yield say(
                "we were blind for {duration} of that ({causes})",
                duration=say_duration(self.blind_seconds * SECOND + since_stated * self.is_still_blind),
                causes=say_causes(self.blind_causes),
            )
        if self.doubtful_causes:
            yield say(
                "we cannot be sure of {duration} ({causes})",
                duration=say_duration(self.doubtful_seconds * SECOND + since_stated * self.is_still_doubtful),
                causes=say_causes(self.doubtful_causes),
            )
        if self.backdated_arrival_at:
            yield say(
                "a check-in arrived {when} but was dated {duration} earlier, "
                "so the device's clock may be slow",
                when=say_when(self.backdated_arrival_at, zone, now),
                duration=say_duration(self.backdated_by_seconds * SECOND),
            )
        if self.mute_ended_at:
            when = say_when(self.mute_ended_at, zone, now)
            yield (
                say("its break ended {when}", when=when)
                if self.mute_was_break
                else say("its mute ended {when}", when=when)
            )

    def _last_seen(self, when: str) -> str:
        name, place = self.last_seen_by, None if self.last_point_at else self.last_point_name
        if name and place:
            return say("last heard from {name} at {place} {when}", name=name, place=place, when=when)
        if name:
            return say("last heard from {name} {when}", name=name, when=when)
        if place:
            return say("last seen at {place} {when}", place=place, when=when)
        return say("last seen {when}", when=when)


@dataclass(frozen=True, slots=True, kw_only=True)
class JobFailed(Facts):
    """A job said that it had failed."""

    job_name: str
    failed_at: Instant
    exit_status: int | None = None
    last_success_at: Instant | None = None
    type: Literal["job_failed"] = "job_failed"

    def words(self, zone: tzinfo, now: int) -> Words:
        when = say_when(self.failed_at, zone, now)
        how = say("It reported a failure {when}", when=when)
        if self.exit_status:
            how = say("It exited with status {status} {when}", status=str(self.exit_status), when=when)
        last = say("it has not succeeded yet")
        if self.last_success_at:
            last = say("its last success was {when}", when=say_when(self.last_success_at, zone, now))
        title = say("Job failed: {job}", job=self.job_name)
        return Words(title, with_stop(semicolons(how, last)), self.failed_at)
