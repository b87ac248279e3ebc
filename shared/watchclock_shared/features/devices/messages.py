"""Questions about devices, for the timer and for ingest."""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.messages.question import Page, Paging, Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.vocabulary import Format

USUAL_PORTS = (80, 443, 554, 8000, 8080, 37777)
"""The web pages of cameras and boxes, their video, and Hikvision's and Dahua's own. The first is best."""
NoProbe = Literal["unheard", "proxy", "gateway", "shared"]
"""Why the address that a device sends from is not known to be its own."""


@dataclass(slots=True)
class DeviceView:
    """A box, recorder or camera. A positive clock offset means that its clock is ahead.

    `unvouched` has the checkpoints behind a hub that says nothing of whether their camera or button works.
    """

    id: str
    name: str
    format: Format
    supervised: bool
    silent: bool
    last_heard_at: Instant | None
    clock_offset_seconds: float | None
    unvouched: list[str] = field(default_factory=list)


@dataclass
class AskDevices(Question[Page[DeviceView]], Paging):
    pass


@dataclass
class Source:
    """Somewhere that a device has sent events from."""

    device: str
    source: str
    kind: str
    count: int
    last_at: int
    usual_interval: int | None
    kinds: dict[str, int] = field(default_factory=dict)  # when it first sent each


@dataclass
class AskSources(Question[list[Source]]):
    pass


@dataclass
class RequestNote:
    at: int
    address: str
    outcome: Literal["read", "unreadable", "link", "link_trouble"]  # a link is the connection to a broker
    reading: str
    excerpt: str


@dataclass
class WrongToken:
    address: str
    count: int
    last_at: int


@dataclass
class Traffic:
    requests: dict[str, list[RequestNote]]  # by device, newest first
    wrong_tokens: list[WrongToken]


@dataclass
class AskTraffic(Question[Traffic]):
    """Asks ingest for the latest requests that it has had."""

    devices: list[str] | None = None  # whose requests are wanted; None is for all


@dataclass(kw_only=True)
class SupervisionOffer:
    device: str
    address: str | None  # where its last request came from
    no_probe: NoProbe | None
    is_this_computer: bool
    heartbeat: int | None  # how often it sends one, if it does so steadily


@dataclass
class AskSupervisionOffers(Question[list[SupervisionOffer]]):
    """Asks ingest how each unsupervised device could be supervised."""


@dataclass
class ProbeTrial:
    address: str
    port: int | None  # the best of those that answered


@dataclass
class TryProbe(Question[ProbeTrial]):
    """Asks ingest to connect to a device. It names no address, so that nobody can aim that elsewhere."""

    device: str
    port: int | None = None  # None is for `USUAL_PORTS`


@dataclass
class PicturesInUse:
    """What ingest needs to know before it deletes any."""

    names: list[str]  # those of standing alerts
    expired_before: int  # no wrong clock can make this too late


@dataclass
class AskPicturesInUse(Question[PicturesInUse]):
    pass
