"""Lets in whoever holds a token, and tells the timer when it is a device that was turned away."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from werkzeug import Request as HttpRequest

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.messages.records import Record

from . import refusals
from .attribution import sender_of
from .formats.model import Request
from .limits import RateLimit
from .senders import Senders
from .service import Ingest
from .shared_addresses import has_proxy_headers

Holder = TypeVar("Holder", Device, Checkpoint, Watcher)


class Admission:
    """Every path shares one, so that a sender has one rate limit and one known address."""

    def __init__(self, ingest: Ingest, store: Callable[[Record], None]) -> None:
        self._host = ingest.host
        self._traffic = ingest.traffic
        self._limit = RateLimit()
        self.senders = Senders(ingest.host)
        self.refusals = refusals.Refusals(store, ingest.host.clock.running)

    def holder(self, token: str, sort: type[Holder], http: HttpRequest) -> Holder:
        """Whose token this is. Refuses one of another sort, and one that is over its rate limit."""
        holder = self._host.site.holder.get(token)
        if not isinstance(holder, sort):
            self.note_wrong_token(http)
            # A job's or a watcher's token on the wrong path is no device's doing, wherever it came from.
            if not isinstance(holder, Checkpoint | Watcher):
                self.note_refusal(
                    http, refusals.WRONG_PATH if isinstance(holder, Device) else refusals.WRONG_TOKEN
                )
            raise Refusal("Unknown token for this path; copy the address from the Setup page", 401)
        self.admit(holder, http.remote_addr or "", has_proxy_headers(http.environ))
        return holder

    def admit(self, holder: Device | Checkpoint | Watcher, address: str, by_proxy: bool = False) -> None:
        self.senders.note(holder, address, by_proxy)
        try:
            self._limit.admit((type(holder), holder.id), self._host.clock.running())
        except Refusal as refusal:
            if isinstance(holder, Device):
                self.store_refusal(holder, address, str(refusal))
            raise

    def note_refusal(self, http: HttpRequest, cause: str, on_no_path: bool = False) -> None:
        """Tells the timer that a request was refused, if it is clear which device sent it."""
        if device := sender_of(http, self.senders, on_no_path):
            self.store_refusal(device, http.remote_addr or "", cause)

    def store_refusal(self, device: Device, address: str, cause: str) -> None:
        # The Setup page is shown none of the request, since a token that we do not know cannot be hidden.
        blank = Request("/", b"", "", b"", self._host.site.zone, self._host.clock.now())
        self._traffic.note(device.id, blank, address, Refusal(cause))
        with suppress(Refusal):  # time when the spool cannot store is blind, so nobody is blamed for it
            self.refusals.store(device.id, cause)

    def note_wrong_token(self, http: HttpRequest) -> None:
        self._traffic.wrong_token(http.remote_addr or "", self._host.clock.now())
