"""The files by which the services at each end learn of the tunnel, and where its sockets are."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from watchclock_shared.features.control_room.link import TunnelOffer
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.storage.files import write_whole

from .site import own_host

if TYPE_CHECKING:
    from watchclock_shared.site.model import Site

PAGES_SOCKET = ".pages"
"""The control room's own pages, for Caddy."""


def socket_folder(data: Path) -> Path:
    """All that Caddy sees of a control room's data. A socket that is no site's starts with a dot."""
    return data / "tunnels"


class _Note:
    filename: ClassVar[str]

    @classmethod
    def read(cls, data: Path) -> Self | None:
        try:
            return decode(cls, (data / cls.filename).read_bytes())
        except (OSError, ValueError):
            return None  # its writer makes it again

    def write(self, data: Path) -> None:
        write_whole(data / self.filename, encode(self))


@dataclass(frozen=True)
class GatewayNote(_Note):
    """What a control room's gateway last listened with."""

    filename: ClassVar[str] = "gateway.json"
    port: int
    host_key: str


@dataclass(frozen=True)
class TunnelNote(_Note):
    """The last offer that worked for a site, and the host of the control room that made it."""

    filename: ClassVar[str] = "tunnel.json"
    room: str
    offer: TunnelOffer


def offer_for(site_id: str, room: "Site", gateway: GatewayNote) -> TunnelOffer | None:
    if room.tunnels is None:
        return None
    return TunnelOffer(
        url=room.tunnels.address_of(site_id),
        host=room.tunnels.host or own_host(room) or room.tunnels.domain,
        port=gateway.port,
        host_key=gateway.host_key,
    )


def proven_offer(site: "Site", data: Path) -> TunnelOffer | None:
    """None until the site has once reached itself by it, so that no label is printed with a dead address."""
    note = TunnelNote.read(data)
    return note.offer if note and site.tunnel and note.room == site.tunnel.host else None
