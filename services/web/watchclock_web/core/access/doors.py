"""The two ways in from the internet, and what is refused there.

A site's is its tunnel, and a control room's is Caddy. Each has a socket of its own, so no header can make
a request seem to have come by one. Only there is a forwarded address believed.
"""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_network
from typing import Literal
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request

from watchclock_shared.errors import Refusal
from watchclock_shared.runtime.allowance import Allowance
from watchclock_shared.text.language import later
from watchclock_web.core.context import context

from .throttle import Throttle

Door = Literal["tunnel", "caddy"]
MOST_CONNECTIONS = 96
LARGEST_FROM_A_STRANGER = 16 * 1024
_DOOR = "watchclock.door"


def through(door: Door, app: WSGIApplication) -> WSGIApplication:
    """The app, as it is served at that door."""

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        address = _network_of(environ.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip())
        environ |= {_DOOR: door, "REMOTE_ADDR": address, "wsgi.url_scheme": "https"}
        return app(environ, start_response)

    return serve


def _network_of(address: str) -> str:
    """One household has a whole /64 of IPv6, so that counts as one caller."""
    try:
        return str(ip_network((address, 64 if ":" in address else 32), strict=False).network_address)
    except ValueError:
        return ""


def door() -> Door | None:
    """By which the present request came, unless it is from our own network."""
    found: Door | None = request.environ.get(_DOOR)
    return found


def admins_may_work() -> bool:
    room = context().site.tunnel
    return door() != "tunnel" or bool(room and room.remote_admin)


def require_admins_door() -> None:
    if not admins_may_work():
        raise Refusal("This can be done only on the site's own network, unless remote_admin is on", 403)


class Strangers:
    """What those on the internet who are not signed in may cost. It is for the event loop's thread.

    None of it is shared with our own network, so they can lock nobody out there.
    """

    def __init__(self) -> None:
        self.throttle = Throttle()
        self._requests_from = lru_cache(10_000)(lambda _address: Allowance(most=200, a_second=2))
        self._hashes = Allowance(most=60, a_second=1)

    def admit(self) -> None:
        request.max_content_length = LARGEST_FROM_A_STRANGER
        too_many = later("Too many requests have come from your address; wait a minute")
        self._requests_from(request.remote_addr).spend(1, context().web.host.clock.running(), too_many)

    def pay_for_a_hash(self) -> None:
        too_many = later("Too many people are signing in just now; try again in a minute")
        self._hashes.spend(1, context().web.host.clock.running(), too_many)
