"""Questions to ingest, on how a device that is unsupervised could be supervised."""

from dataclasses import dataclass
from typing import Literal

from .question import Question

USUAL_PORTS = (80, 443, 554, 8000, 8080, 37777)
"""The web pages of cameras and boxes, their video, and Hikvision's and Dahua's own. The first is best."""
NoProbe = Literal["unheard", "proxy", "gateway", "shared"]
"""Why the address that a device sends from is not known to be its own."""


@dataclass(kw_only=True)
class SupervisionOffer:
    device: str
    address: str | None  # where its last request came from
    no_probe: NoProbe | None
    is_this_computer: bool
    heartbeat: int | None  # how often it sends one, if it does so steadily


@dataclass
class AskSupervisionOffers(Question[list[SupervisionOffer]]):
    """For each unsupervised device."""


@dataclass
class ProbeTrial:
    address: str
    port: int | None  # the best of those that answered


@dataclass
class TryProbe(Question[ProbeTrial]):
    """It names no address, so that nobody can have ingest connect to anything but a device."""

    device: str
    port: int | None = None  # None is for `USUAL_PORTS`
