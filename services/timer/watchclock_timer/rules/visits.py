"""What a visit, or a job's failure, does to a checkpoint's state."""

from typing import NamedTuple

from watchclock_shared.features.checkpoints.words import was_sent_late
from watchclock_shared.frozen import replace
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.vocabulary import How

from .device_clocks import TOLERANCE
from .schedule import Schedule
from .states import Backdated, CheckpointState, JobFailure, LastVisit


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
    waited = 0 if visit.how == "device" else visit.received_at - visit.at
    return LastVisit(by=visit.by, via=visit.via, waited=waited)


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


class Seen(NamedTuple):
    """A visit, as far as a round cares."""

    at: int
    received_at: int
    by: Maker | None = None

    @property
    def is_late_scan(self) -> bool:
        return self.by is not None and was_sent_late(self.by.how, self.at, self.received_at)
