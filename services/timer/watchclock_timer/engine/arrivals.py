"""A record as the monitors get it."""

from dataclasses import dataclass, replace

from watchclock_shared.features import AnyRecord
from watchclock_shared.messages.records import Event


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
        """When Watchclock first had it. For what a phone sent, that is before ingest did."""
        return self.at - self.record.waited

    @property
    def happened_at(self) -> int:
        return self.received_at - self.record.age

    def possible_times(self) -> set[int]:
        """When it arrived and happened, and any earlier time that one of its events claims."""
        claimed = (new.event.time for new in self.events)
        return {
            self.at,
            self.happened_at,
            *(time for time in claimed if time is not None and 0 < time < self.at),
        }

    def made_stale(self, at: int) -> "Arrival":
        """The same arrival for a second try. `at` is when it arrived, as the ledger now dates that."""
        return replace(self, at=at, stale=True)
