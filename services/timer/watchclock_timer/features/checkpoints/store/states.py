"""Each checkpoint's terms and state, and the evidence that its verdicts rest on."""

from dataclasses import replace

from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import StateStore, TermsStore
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.checkpoints.rules.matching import VisitIndex
from watchclock_timer.features.checkpoints.rules.schedule import Schedule, moved_schedule
from watchclock_timer.features.checkpoints.rules.sight import (
    Evidence,
    Sight,
    every_owner_for,
    since_last_signs,
)
from watchclock_timer.features.checkpoints.rules.visits import CheckpointState
from watchclock_timer.features.devices.store import DeviceStates

from .mutes import MuteStore


class Schedules(TermsStore[Schedule]):
    """Each checkpoint's terms over time, by its id. One that has left the site file stays."""

    kind = "schedule"
    is_shared_with_readers = True

    def index(self, now: int, at: int = FOREVER) -> VisitIndex:
        """Which checkpoints listen to what, at the time being judged or at an earlier time `at`."""
        at = min(at, now)
        index: VisitIndex | None = self._derived.get(VisitIndex)
        if index is None or not index.since <= at < index.expires:
            index = VisitIndex(self.all, at)
            if at == now:
                self._derived[VisitIndex] = index
        return index

    def redate(self, correction: ClockCorrection) -> None:
        for name, schedule in list(self.all.items()):
            self.put(name, moved_schedule(schedule, correction))

    def latest_own_time(self) -> int:
        return max((schedule.latest.since for schedule in self.all.values()), default=0)


class CheckpointStates(StateStore[CheckpointState]):
    """How each checkpoint stands, by its id."""

    kind = "checkpoint"

    def redate(self, correction: ClockCorrection) -> None:
        """Moves each state's times, but takes its mute from the mutes, which move in their own way."""
        for name, state in list(self.all.items()):
            has_moved = state.mute and state.mute.end > correction.unchanged_until
            mute = self._ledger[MuteStore].latest(name) if has_moved else state.mute
            self.put(name, replace(correction.applied_to(state), mute=mute))


def sight_of(ledger: Ledger, checkpoint: str, span: Span) -> Sight:
    """What we could see of one checkpoint. For many at once, `evidence_during` reads less."""
    schedule = ledger[Schedules][checkpoint]
    unwatched = unwatched_during(ledger, span, every_owner_for(checkpoint, schedule))
    return Evidence(unwatched, ledger[MuteStore].during(span, checkpoint)).sight(checkpoint, schedule, span)


def unwatched_during(ledger: Ledger, span: Span, owners: set[str]) -> list[Unwatched]:
    """The time that those owners did not watch, with that since each device's last sign."""
    devices = {name: state for name in owners if (state := ledger[DeviceStates].get(name))}
    return [*ledger.stretches.during(span, sorted(owners)), *since_last_signs(devices)]


def evidence_during(ledger: Ledger, span: Span) -> Evidence:
    """All the site's unwatched time and mutes."""
    unwatched = [*ledger.stretches.during(span), *since_last_signs(ledger[DeviceStates].all)]
    return Evidence(unwatched, ledger[MuteStore].during(span))


def visit_index(context: Context, at: int = FOREVER) -> VisitIndex:
    """Which checkpoints listen to what. `at` is for a record that is older than the time being judged."""
    return context.ledger[Schedules].index(context.now, at)
