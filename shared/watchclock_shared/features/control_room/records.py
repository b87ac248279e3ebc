"""What ingest tells the timer of the sites that report to it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from watchclock_shared.messages.records import Record


class Sign(NamedTuple):
    """How long ago a site was last heard, and last heard to be judging, if it has been since last time."""

    ago: int
    judging_ago: int | None


@dataclass(slots=True)
class SitesHeard(Record):
    """The signs of life of the last few seconds, by site. One record for all spares the disk."""

    signs: dict[str, Sign]
    at: int = 0
    type: Literal["sites_heard"] = "sites_heard"


@dataclass(slots=True)
class SiteReported(Record):
    """A site's `News`, which has been checked. It is JSON, so that only a control room loads its shapes."""

    site: str
    news: str
    at: int = 0
    type: Literal["site_reported"] = "site_reported"
