"""What the timer remembers of devices and their sources."""

from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import Horizons, StateStore
from watchclock_timer.rules.states import DeviceState, SourceState


class DeviceStates(StateStore[DeviceState]):
    """What we know of each device's health, by its id."""

    kind = "device"


class SourceStates(StateStore[SourceState]):
    """Each place that events have come from, by its device and folded source."""

    kind = "source"

    def is_expired(self, state: SourceState, horizons: Horizons) -> bool:
        return state.last_at < horizons.events


def times_are_trusted(ledger: Ledger, device: str) -> bool:
    """Whether the times that a device gives can be compared with ours."""
    state = ledger[DeviceStates].get(device)
    return not ledger.head.clock.lead and not (state and state.clock_wrong)
