"""What every format is handed, and what it gives back."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from watchclock_shared.features.devices.site import Mapping

from .memory import Memory

LARGEST_BODY = 16 * 2**20
MOST_ITEMS = 10_000
DEEPEST = 64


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
    """With no sightings, the request was a heartbeat."""

    sightings: list[Sighting] = field(default_factory=list)
    time: int | None = None  # what the device's clock said, if a heartbeat told
    restored: list[str] = field(default_factory=list)  # sources whose video a heartbeat says is back


@dataclass(frozen=True, slots=True)
class Format:
    """`read` raises `Refusal` for a request that it cannot read: 413 if over a limit, else 400."""

    read: Callable[[Request], Reading]
    reply: bytes = b'{"ok":true}'
    fixed_paths: tuple[str, ...] = ()  # prefixes of paths that the installer cannot change
    replies_by_path: tuple[tuple[str, bytes], ...] = ()  # prefixes of paths that wait for another reply

    def reply_to(self, path: str) -> bytes:
        for prefix, reply in self.replies_by_path:
            if path.startswith(prefix):
                return reply
        return self.reply
