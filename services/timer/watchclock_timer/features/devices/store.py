"""What the timer remembers of devices and their sources, and how each of their events is stored once."""

from watchclock_shared.features.devices.records import Heard
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine.arrivals import Arrival, NewEvent
from watchclock_timer.engine.ledger.events import fingerprint_of
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import Horizons, StateStore

from .rules.states import DeviceState, SourceState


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


def store_heard(ledger: Ledger, record: Heard, at: int) -> Arrival:
    """Stores each event of a request once, and tells those that the ledger already had apart."""
    new_events: list[NewEvent] = []
    repeats: list[Event] = []
    for event in record.events:
        fingerprint = _fingerprint(record.device, event) if event.id else None
        twin = ledger.events.latest_with(fingerprint) if fingerprint else None
        if twin and _is_repeat(event, twin.received_at, at):
            repeats.append(event)
            # Some devices send an event again once they have its picture.
            if event.picture:
                ledger.events.add_picture(twin.number, event.picture)
        else:
            new_events.append(ledger.events.store_new(record.device, event, at, fingerprint))
    return Arrival(record, at, events=tuple(new_events), repeats=tuple(repeats))


def _fingerprint(device: str, event: Event) -> bytes:
    same = (device, event.id, fold(event.source), fold(event.kind), event.active, event.time)
    # Some terminals give every event one id, and two people may badge within a second.
    holder = event.badge or event.by
    return fingerprint_of((*same, fold(holder)) if holder else same)


def _is_repeat(event: Event, twin_arrived_at: int, now: int) -> bool:
    """Whether an event that matches a stored one is that one again.

    With no time of its own, its id may be reused.
    """
    return event.time is not None or now - twin_arrived_at <= MINUTE
