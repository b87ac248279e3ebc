"""`[[control_room]]` in the site file."""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from watchclock_shared.errors import BadValue
from watchclock_shared.site.tables import Entry, Lowered, WebAddress
from watchclock_shared.vocabulary import ROLES, Role, Severity

ONLY_HTTPS = "must start with https://, since plain HTTP is allowed only to a private address"
NO_OFFER = "That control room gives no HTTPS addresses, since its gateway has not been started"


def _sites_address(url: str) -> str:
    parts = urlsplit(url)
    if not re.search(r"/sites/[\w.~-]+/?$", parts.path) or parts.query or parts.fragment:
        raise BadValue("must end in /sites/ and a token; copy it whole from the control room's Setup page")
    is_public = False
    with suppress(ValueError):  # a host's name is looked up at each call
        is_public = ip_address(parts.hostname or "").is_global
    if parts.scheme == "http" and is_public:
        raise BadValue(ONLY_HTTPS)
    return url.rstrip("/")


SitesAddress = Annotated[WebAddress, AfterValidator(_sites_address)]


class ControlRoom(Entry):
    """`[[control_room]]`: a Watchclock that this one reports to. Its operators get at most that `role`.

    With `tunnel`, it gives this site an HTTPS address. Admins work through that only with `remote_admin`.
    """

    url: SitesAddress = Field(repr=False)
    """This site's address, from the control room's Setup page."""
    min_severity: Annotated[Severity, Lowered] = "warning"
    """Milder alerts are not sent."""
    role: Annotated[Literal["viewer", "guard", "supervisor", "admin"], Lowered] = "supervisor"
    """The most that its operators count as here. With `viewer` they can only watch."""
    tunnel: bool = False
    """Whether it gives this site an HTTPS address. Only one control room can."""
    remote_admin: bool = False
    """Whether admins can work through that address."""

    @property
    def token(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def role_for(self, his_own: str) -> Role:
        """The lower of an operator's role and the link's. One that we do not know may only watch."""
        his: Role = next((each for each in ROLES if each == his_own), "viewer")
        return min(his, self.role, key=ROLES.index)

    @property
    def authors_start_with(self) -> str:
        """How the `author_id` of each of its operators starts, in this site's record."""
        return f"control_room:{self.id}/"
