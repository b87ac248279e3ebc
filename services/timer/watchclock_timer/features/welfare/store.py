"""Who holds each welfare check."""

from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import StateStore
from watchclock_timer.features.checkpoints.store.states import Schedules

from .rules import CheckCall, Hold, holder_at


class CheckCalls(StateStore[CheckCall]):
    """By checkpoint. It has only those that someone has answered."""

    kind = "check_call"

    def of(self, checkpoint: str) -> CheckCall:
        return self.get(checkpoint) or CheckCall()


def holder_of(ledger: Ledger, checkpoint: str, at: int) -> Hold | None:
    schedule = ledger[Schedules][checkpoint]
    if schedule.latest.removed or not schedule.latest.kind.is_a_check_call:
        return None
    standing = ledger.alerts.standing("welfare").get(checkpoint)
    return holder_at(ledger[CheckCalls].of(checkpoint), schedule, standing, at)
