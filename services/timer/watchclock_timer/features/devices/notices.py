"""What the devices' monitors announce to the features after them."""

from typing import NamedTuple

from watchclock_shared.messages.records import Event
from watchclock_timer.engine.ledger.events import StoredEvent


class SightChanged(NamedTuple):
    """We have just lost or regained sight of a device, or of one folded `source` of it."""

    device: str
    source: str | None = None


class PastSightChanged(NamedTuple):
    """What we could see of one folded source has changed from a time that has already been judged."""

    device: str
    source: str
    since: int


class ClockFoundWrong(NamedTuple):
    """A device dated those events by a clock that has turned out to be wrong."""

    device: str
    events: list[StoredEvent]


class DeviceReturned(NamedTuple):
    """A device is back in the site file, soon enough to go on where it was."""

    device: str
    removed_at: int


class LossReported(NamedTuple):
    """A device has said, in a request that arrived `at` that time, that a camera has no picture."""

    device: str
    event: Event
    at: int


class RepeatsStopped(NamedTuple):
    """A device has stopped repeating that a folded source has no picture, so it is taken to be back."""

    device: str
    source: str
