"""What ingest tells the timer of devices."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.messages.records import Event, Record
from watchclock_shared.vocabulary import LinkTrouble


@dataclass(slots=True)
class Heard(Record):
    """A readable request from a device. With no events it is a heartbeat."""

    device: str
    events: list[Event] = field(default_factory=list)
    time: int | None = None  # what the device's clock said
    restored: list[str] = field(default_factory=list)  # sources whose video it says is back
    still_offline: tuple[str, ...] = ()  # sources of these events that are offline all the same
    at: int = 0
    type: Literal["heard"] = "heard"


@dataclass(slots=True)
class Unreadable(Record):
    device: str
    cause: str
    at: int = 0
    type: Literal["unreadable"] = "unreadable"


@dataclass(slots=True)
class Probed(Record):
    """These devices accepted a connection."""

    devices: list[str]
    at: int = 0
    type: Literal["probed"] = "probed"


@dataclass(slots=True)
class Link(Record):
    """Whether a device that is heard over MQTT could be heard just now.

    With no trouble and no source it is a sign of life, which ingest repeats for as long as it holds. With
    trouble, we have been blind since the last such sign. With a source, it speaks only of that and of `also`.
    """

    device: str
    trouble: LinkTrouble | None = None
    source: str | None = None
    quiet_for: int | None = None  # how long before this an offline source last sent anything, if we know
    topic_unproven: bool = False  # nothing has come on its topic since ingest subscribed, so it may be wrong
    part_of: str | None = None  # the camera that has taken this source offline with it
    also: tuple[str, ...] = ()  # the other sources that went offline with it, or came back
    doubted: dict[str, int] = field(default_factory=dict)
    """With a sign of life: the checkpoints' sources that nothing vouches for, and for how long it has not."""
    at: int = 0
    type: Literal["link"] = "link"
