"""What a device said a moment ago, for messages that make sense only beside an earlier one.

It is not stored. After a restart such a message is read by itself, and the time away is blind anyway.
"""

import threading
from collections.abc import Iterable
from typing import NamedTuple

from watchclock_shared.time.durations import MINUTE

_MOST_KEPT = 1000
_MOST_WITH_ONE_ID = 8
_PICTURE_FOLLOWS_WITHIN = 10 * MINUTE


class Earlier(NamedTuple):
    """An active event, by the fields that the timer compares to tell that another is a repeat of it."""

    source: str
    kind: str
    time: int | None
    arrival: int
    from_picture: bool


class Memory:
    """One for each device. Its requests may be read on several threads at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._events: dict[str, list[Earlier]] = {}  # by the device's id for them, the latest last
        self._targets: dict[tuple[str, str], set[str]] = {}  # by source and kind

    def note(self, event_id: str, event: Earlier) -> None:
        with self._lock:
            same_id = self._events.pop(event_id, [])
            others = [each for each in same_id if (each.source, each.kind) != (event.source, event.kind)]
            self._events[event_id] = [*others, event][-_MOST_WITH_ONE_ID:]
            if len(self._events) > _MOST_KEPT:
                del self._events[next(iter(self._events))]

    def events_with(self, event_id: str, now: int) -> list[Earlier]:
        """Only recent ones, since a device that has restarted may use an id again."""
        with self._lock:
            same_id = self._events.get(event_id, [])
        return [each for each in same_id if abs(now - each.arrival) <= _PICTURE_FOLLOWS_WITHIN]

    def targets(self, source: str, kind: str, active: bool, named: Iterable[str]) -> list[str]:
        """The kinds, such as `person`, that go with this event because the camera says what it saw.

        The message that ends an event seldom names them again, yet it must end them too.
        """
        found = set(named)
        with self._lock:
            if not active:
                found |= self._targets.pop((source, kind), set())
            elif found:
                self._targets.setdefault((source, kind), set()).update(found)
                if len(self._targets) > _MOST_KEPT:
                    del self._targets[next(iter(self._targets))]
            else:
                # The last event's end was lost. This one's end must not say that someone stayed till then.
                self._targets.pop((source, kind), None)
        return sorted(found)
