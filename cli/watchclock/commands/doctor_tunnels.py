"""What `watchclock doctor` checks of tunnels, at a control room and at a site."""

import asyncio
import secrets
import socket
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from watchclock_shared.features.tunnel.notes import GatewayNote, offer_for, proven_offer, socket_folder
from watchclock_shared.features.tunnel.site import Tunnels, own_host
from watchclock_shared.features.uplink.calling import Caller
from watchclock_shared.site.model import Site
from watchclock_shared.storage.files import is_claimed

from .findings import Finding

_PATIENCE_SECONDS = 5
_SITES_TRIED = 3


def at_a_control_room(data: Path, room: Site, tunnels: Tunnels) -> Iterator[Finding]:
    gateway = GatewayNote.read(data)
    offer = gateway and offer_for("any", room, gateway)
    if not (offer and is_claimed(data, "gateway")):
        yield Finding("FAIL", "The gateway is not running. Start the tunnels profile, and read its log.")
    else:
        yield _port(offer.host, offer.port, offer.host_key)
    yield _name(f"{secrets.token_hex(4)}.{tunnels.domain}", called=f"*.{tunnels.domain}")
    url = (room.settings.url or "").rstrip("/")
    if url.lower().startswith("https://"):
        yield _name(own_host(room) or "", called=own_host(room) or "")
        yield _address(url)
    else:
        yield Finding(
            "FAIL", "The url in [site] must start with https://, or sites cannot report over the internet."
        )
    for path in sorted(socket_folder(data).glob("*.sock"))[:_SITES_TRIED]:
        yield _address(tunnels.address_of(path.stem), may_be_off=True)


def at_a_site(data: Path, site: Site) -> Iterator[Finding]:
    if offer := proven_offer(site, data):
        yield _port(offer.host, offer.port, offer.host_key)
        yield _address(offer.url)
    else:
        yield Finding("FAIL", "The tunnel has never worked. The Setup page says why.")


def _name(host: str, called: str) -> Finding:
    try:
        addresses = sorted({str(found[4][0]) for found in socket.getaddrinfo(host, 443)})
    except OSError:
        return Finding("FAIL", f"The name {called} cannot be looked up. Point it at this server in the DNS.")
    return Finding("ok", f"The name {called} leads to {', '.join(addresses)}.")


def _address(url: str, may_be_off: bool = False) -> Finding:
    with closing(Caller()) as caller:
        answer = caller.call("GET", f"{url}/here")
    if answer.status is None:
        return Finding("FAIL", f"{url} fails. {answer.failure}. Check that Caddy runs, and ports 80 and 443.")
    if answer.status == 200:
        return Finding("ok", f"{url} answers, with a good certificate.")
    words = f"{url} has a good certificate, but Watchclock does not answer there."
    return Finding("warn" if may_be_off else "FAIL", words)


def _port(host: str, port: int, host_key: str) -> Finding:
    import asyncssh

    where = f"{host}, port {port}"
    try:
        asking = asyncssh.get_server_host_key(host, port, config=None)
        found = asyncio.run(asyncio.wait_for(asking, _PATIENCE_SECONDS))
    except (OSError, asyncssh.Error):
        return Finding("FAIL", f"The gateway does not answer at {where}. Open that port in the firewall.")
    if found != asyncssh.import_public_key(host_key):
        return Finding("FAIL", f"What answers at {where} is not the gateway. Check where that port leads.")
    return Finding("ok", f"The gateway answers at {where}.")
