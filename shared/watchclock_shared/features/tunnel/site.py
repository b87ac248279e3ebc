"""`[tunnels]` in a control room's site file, and the checks for both ends."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from watchclock_shared.errors import BadValue
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.site.mistakes import Mistake, mistake_at
from watchclock_shared.site.tables import Lowered, Table

if TYPE_CHECKING:
    from watchclock_shared.site.model import Site

_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_LONGEST_DOMAIN = 189  # with a site's id before it, it is still a host's name


def _host_name(typed: str) -> str:
    name = typed.removesuffix(".")
    if len(name) > _LONGEST_DOMAIN or not re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", name):
        raise BadValue('must be a name like "sites.example.com", with no https://, * or port', typed)
    return name


HostName = Annotated[str, Lowered, AfterValidator(_host_name)]


class Tunnels(Table):
    """`[tunnels]`: each watched site may have an address under `domain`. Sites dial `host` for it."""

    domain: HostName
    """A site's address is its id here, and then this. Under Compose, `WATCHCLOCK_DOMAIN` writes it."""
    host: HostName | None = None
    """Where sites dial the gateway, or else the host of the `url` in `[site]`."""

    def address_of(self, site_id: str) -> str:
        return f"https://{site_id}.{self.domain}"


def own_host(site: "Site") -> str | None:
    """The name of the control room's own pages."""
    return urlsplit(site.settings.url or "").hostname


def mistakes_in_tunnels(tunnels: Tunnels, site: "Site") -> Iterator[Mistake]:
    if (own_host(site) or "").endswith(f".{tunnels.domain}"):
        yield mistake_at(
            "domain",
            "every name under it is a site's, so the url in [site] cannot be one of them",
            in_a_form=f"Every name under {tunnels.domain} is a site's, so these pages need another.",
        )
    for number, watched in enumerate(site.watched_sites, 1):
        if not re.fullmatch(_LABEL, watched.id):
            unfit = "ends in a hyphen or has 64 characters, so it cannot start an address"
            yield mistake_at("domain", f"the id of [[watched_site]] number {number} {unfit}")


def mistakes_in_control_room(room: ControlRoom, site: "Site") -> Iterator[Mistake]:
    if room.tunnel and room is not site.tunnel:
        yield mistake_at(
            "tunnel",
            "a site has one HTTPS address; keep tunnel = true for only one control room",
            in_a_form="Only one control room can give this site its HTTPS address.",
        )
