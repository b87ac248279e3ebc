"""What is remembered of a checkpoint, and what a visit or a job's failure does to that."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from watchclock_shared.features.checkpoints.words import was_sent_late
from watchclock_shared.frozen import replace
from watchclock_shared.messages.evidence import Mute, Visit
from watchclock_shared.time.correction import Stamp
from watchclock_shared.vocabulary import How, VisitProof
from watchclock_timer.features.devices.rules.clocks import TOLERANCE

from .schedule import Schedule


@dataclass(frozen=True)
class JobFailure:
    at: Stamp
    exit_status: int | None


@dataclass(frozen=True)
class Backdated:
    """The last visit to arrive, if its device dated it well before its arrival."""

    arrived_at: Stamp
    dated: Stamp


@dataclass(frozen=True)
class LastVisit:
    """What is shown of a checkpoint's latest visit, besides its time."""

    by: str | None = None
    via: str | None = None
    waited: int = 0  # before it got through


@dataclass(frozen=True)
class Episode:
    """The latest active event of one kind at a post, and how its source has behaved."""

    event: int  # the ledger's number for it
    active_at: Stamp
    stage: Literal["open", "held", "repeating", "paired"]
    """`open` awaits its inactive event, and `held` also counts as presence meanwhile. `repeating` has had
    several active events, and `paired` has ended after just one."""
    left_at: Stamp | None = None  # once it is `paired`, the latest inactive event

    @property
    def latest_at(self) -> int:
        return self.left_at or self.active_at


@dataclass(frozen=True)
class CheckpointState:
    """Enough of a checkpoint's visits, lapses and mutes to judge a punctual visit without reading them."""

    last_seen: Stamp | None = None
    seen_here: Stamp | None = None  # like `last_seen`, but leaving out visits at covering checkpoints
    last_visit: LastVisit = LastVisit()
    lapsing_since: int | None = None  # the start of the running gap, once that gap is a lapse
    lapsed_until: int = 0  # no lapse ended later than this
    unsettled: tuple[int, ...] = ()  # starts of ended lapses whose verdict awaits a device's next sign
    failure: JobFailure | None = None
    mute: Mute | None = None  # the latest, which may have ended
    last_break: Stamp | None = None  # a visit here after this time shows that the guard is back
    backdated: Backdated | None = None
    recount_from: int | None = None  # its lapses from this time on are out of date
    pressed_at: Stamp | None = None  # its input's last active event, unless a release has come since
    present_until: Stamp | None = None  # the latest end of a visit with a length, which may be yet to come
    episodes: dict[str, Episode] = field(default_factory=dict)

    @property
    def quiet_from(self) -> int | None:
        """When the running gap starts, duty aside."""
        return max(self.last_seen or 0, self.present_until) if self.present_until else self.last_seen

    def mute_at(self, now: int) -> Mute | None:
        return self.mute if self.mute and self.mute.end > now else None


def after_visit(state: CheckpointState, visit: Visit) -> CheckpointState:
    at = visit.at
    last_seen = max(state.last_seen or 0, at)
    last_visit = _as_last_visit(visit) if at == last_seen else state.last_visit
    clock_may_be_slow = visit.how == "device" and visit.received_at - at > TOLERANCE
    backdated = Backdated(visit.received_at, at) if clock_may_be_slow else None
    if visit.via is not None:
        return replace(state, last_seen=last_seen, last_visit=last_visit, backdated=backdated)
    failed_since = state.failure is not None and state.failure.at > at
    return replace(
        state,
        last_seen=last_seen,
        last_visit=last_visit,
        backdated=backdated,
        seen_here=max(state.seen_here or 0, at),
        failure=state.failure if failed_since else None,
    )


def _as_last_visit(visit: Visit) -> LastVisit:
    return LastVisit(by=visit.by, via=visit.via, waited=visit.received_at - visit.at)


def after_failure(state: CheckpointState, failure: JobFailure) -> CheckpointState:
    """The first failure since the last success is the one that counts."""
    succeeded_since = (state.seen_here or 0) > failure.at
    return state if state.failure or succeeded_since else replace(state, failure=failure)


def is_punctual(state: CheckpointState, schedule: Schedule, at: int) -> bool:
    """Whether a visit is sure to change no lapse and no alert, so that nothing needs reading."""
    terms = schedule.latest
    gap_start = state.quiet_from or schedule.terms[0].since
    return (
        state.lapsing_since is None
        and state.failure is None
        and state.recount_from is None
        and at >= max(state.lapsed_until, terms.since)
        and at - gap_start <= terms.threshold
    )


class Maker(NamedTuple):
    """Who made a visit, and how."""

    name: str  # at the time
    id: str | None
    how: How
    sent_by: str | None
    proof: VisitProof | None = None
    time_uncertain: bool = False
    far_metres: int | None = None


class Seen(NamedTuple):
    """A visit, as far as a round cares."""

    at: int
    received_at: int
    by: Maker | None = None

    @property
    def is_sent_late(self) -> bool:
        """Whether only its sender vouches for its time: it arrived late, or its phone's clocks disagreed."""
        return was_sent_late(self.at, self.received_at) or (self.by is not None and self.by.time_uncertain)
