"""A record as the monitors get it."""

from dataclasses import dataclass, replace

from watchclock_shared.features import AnyRecord
from watchclock_shared.features.devices.records import Heard, Link, Probed
from watchclock_shared.features.phones.records import FromPhone
from watchclock_shared.messages.records import Event
from watchclock_shared.time.durations import MINUTE


@dataclass(frozen=True, slots=True)
class NewEvent:
    number: int  # the ledger's own
    event: Event


@dataclass(frozen=True, slots=True)
class Arrival:
    """A record whose events have been stored. It rests in the ledger as JSON if a monitor fails on it."""

    record: AnyRecord
    at: int
    events: tuple[NewEvent, ...] = ()
    repeats: tuple[Event, ...] = ()  # its events that the ledger already had
    stale: bool = False
    """It was set aside and is being tried again, so newer records have been applied before it."""

    @property
    def received_at(self) -> int:
        """What a phone sent had been stored by the web service before ingest had it."""
        return self.at - self.record.waited if isinstance(self.record, FromPhone) else self.at

    @property
    def happened_at(self) -> int:
        return self.received_at - self.record.age if isinstance(self.record, FromPhone) else self.at

    def devices_heard(self) -> list[str]:
        """Those of which it may be a sign of life."""
        if isinstance(self.record, Probed):
            return self.record.devices
        return [self.record.device] if isinstance(self.record, Heard | Link) else []

    def possible_times(self) -> set[int]:
        """When it arrived, and any earlier time that one of its events claims."""
        if isinstance(self.record, FromPhone):
            return {self.at, self.happened_at}
        claimed = (new.event.time for new in self.events)
        return {self.at, *(time for time in claimed if time is not None and 0 < time < self.at)}

    def made_stale(self, at: int) -> "Arrival":
        """`at` is when it arrived, as the ledger now dates that."""
        return replace(self, at=at, stale=True)


def is_repeat(event: Event, twin_arrived_at: int, now: int) -> bool:
    """For an event that matches a stored one. With no time of its own, its id may simply be reused."""
    return event.time is not None or now - twin_arrived_at <= MINUTE
