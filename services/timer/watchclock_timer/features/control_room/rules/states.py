"""Makes a site's word of itself safe to show."""

from dataclasses import replace
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from watchclock_shared.features.control_room.link import SiteState


@cache
def _zones() -> set[str]:
    return available_timezones()


def checked_state(state: SiteState) -> SiteState:
    """Its address becomes a link, so it must be a web page's."""
    is_a_page = (state.url or "").lower().startswith(("http://", "https://"))
    return replace(
        state,
        url=state.url if is_a_page else None,
        timezone=state.timezone if state.timezone in _zones() else "",
    )


def zone_of(reported: str | None, ours: ZoneInfo) -> ZoneInfo:
    """A site's zone, or ours until it has given one that we know."""
    return ZoneInfo(reported) if reported else ours
