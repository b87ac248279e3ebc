"""`[[watched_site]]` in the site file."""

from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from watchclock_shared.errors import BadValue
from watchclock_shared.site.tables import Duration, DutyHours, Entry, Token
from watchclock_shared.time.durations import DAY, SECOND
from watchclock_shared.time.duty import Duty

if TYPE_CHECKING:
    from watchclock_shared.site.model import Site


def _longer_than_its_pauses(duration: int) -> int:
    if duration < 5 * SECOND:
        raise BadValue('must be at least "5s", since a site reports every 3 seconds')
    return duration


class WatchedSite(Entry):
    """`[[watched_site]]`: another Watchclock, which reports to this one. Its `duty` is in its own zone."""

    token: Token | None = Field(None, repr=False)
    """Required. It reports to `/sites/<token>`."""
    silent_after: Annotated[Duration, AfterValidator(_longer_than_its_pauses)] = 45 * SECOND
    """At least `5s`. Unless this is written, a site that has never reported has a day to join."""
    duty: DutyHours = Duty()
    """When its silence counts, in its own zone."""

    @property
    def time_to_join(self) -> int:
        """How long it may go unheard at first. Someone has to take its address to it."""
        return self.silent_after if "silent_after" in self.model_fields_set else DAY


def sites_address(site: "Site", ingest: str, token: str) -> str:
    """Where a watched site reports. Behind HTTPS, one address serves both the pages and the reports."""
    url = site.settings.url or ""
    return f"{url.rstrip('/') if url.lower().startswith('https:') else ingest}/sites/{token}"
