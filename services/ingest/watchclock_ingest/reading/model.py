"""What every format is handed, and what it gives back."""

import threading
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from watchclock_shared.features.devices.site import Mapping
from watchclock_shared.time.durations import MINUTE

_MOST_KEPT = 1000
_MOST_WITH_ONE_ID = 8
_PICTURE_FOLLOWS_WITHIN = 10 * MINUTE

LARGEST_BODY = 16 * 2**20
MOST_ITEMS = 10_000
DEEPEST = 64

MOST_REMEMBERED = 10_000
K = TypeVar("K")
T = TypeVar("T")


class Earlier(NamedTuple):
    """An active event, by the fields that the timer compares to tell that another is a repeat of it."""

    source: str
    kind: str
    time: int | None
    arrival: int
    from_picture: bool


class Memory:
    """What one device said a moment ago, for messages that make sense only beside an earlier one.

    It is not stored: after a restart the time away is blind anyway. Several threads may use it at once.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._events: dict[str, list[Earlier]] = {}  # by the device's id for them, the latest last
        self._targets: dict[tuple[str, str], set[str]] = {}  # by source and kind

    def note(self, event_id: str, event: Earlier) -> None:
        with self._lock:
            same_id = self._events.get(event_id, [])
            others = [each for each in same_id if (each.source, each.kind) != (event.source, event.kind)]
            remember(self._events, event_id, [*others, event][-_MOST_WITH_ONE_ID:], _MOST_KEPT)

    def events_with(self, event_id: str, now: int) -> list[Earlier]:
        """The recent events with that id. A device that has restarted may use an id again."""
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
                before = self._targets.get((source, kind), set())
                remember(self._targets, (source, kind), before | found, _MOST_KEPT)
            else:
                # The last event's end was lost. This one's end must not say that someone stayed till then.
                self._targets.pop((source, kind), None)
        return sorted(found)


@dataclass(slots=True)
class Request:
    """A whole request, as the device sent it."""

    path: str
    query: bytes
    content_type: str
    body: bytes
    zone: ZoneInfo
    arrival: int
    mapping: Mapping | None = None
    memory: Memory = field(default_factory=Memory, compare=False)  # the same for all of a device's requests
    named_sources: Container[str] = ()  # the device's sources that the site file names, folded


@dataclass(slots=True)
class Sighting:
    """An event as read, with its picture still in hand."""

    source: str
    kind: str
    active: bool = True
    time: int | None = None
    id: str | None = None
    picture: bytes | None = None
    paired: bool | None = None  # see `Event`
    by: str | None = None
    badge: str | None = None
    # Saving the picture sets these two, and lets go of its content.
    had_picture: bool = False
    picture_name: str | None = None


@dataclass(slots=True)
class Reading:
    """What a format found in a request. With no sightings, the request was a heartbeat."""

    sightings: list[Sighting] = field(default_factory=list)
    time: int | None = None  # what the device's clock said, if a heartbeat told
    restored: list[str] = field(default_factory=list)  # sources whose video a heartbeat says is back


@dataclass(frozen=True, slots=True)
class Format:
    """One make of device: how its requests are read, and answered.

    `read` raises `Refusal` for a request that it cannot read: 413 if over a limit, else 400.
    """

    read: Callable[[Request], Reading]
    reply: bytes = b'{"ok":true}'
    fixed_paths: tuple[str, ...] = ()  # prefixes of paths that the installer cannot change
    replies_by_path: tuple[tuple[str, bytes], ...] = ()  # prefixes of paths that wait for another reply

    def reply_to(self, path: str) -> bytes:
        for prefix, reply in self.replies_by_path:
            if path.startswith(prefix):
                return reply
        return self.reply


def remember(known: dict[K, T], key: K, value: T, most: int = MOST_REMEMBERED) -> None:
    """Stores a value and, when full, forgets the oldest, so that invented names cannot use up our memory."""
    known.pop(key, None)
    known[key] = value
    if len(known) > most:
        del known[next(iter(known))]
