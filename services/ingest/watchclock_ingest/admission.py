"""Lets in whoever holds a token, and tells the timer when it is a device that was turned away."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import gevent
from werkzeug import Request as HttpRequest

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.records import Unreadable
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.messages.records import Record
from watchclock_shared.time.durations import MINUTE

from .feature import Context
from .reading.model import Request
from .senders import Sender, Senders, has_proxy_headers, sender_of

Holder = TypeVar("Holder", Device, Checkpoint, Watcher)

REQUESTS_A_MINUTE = 60_000

WRONG_TOKEN = "Its token is wrong or out of date; copy its address from the Setup page into the device"
NO_LOGIN = "It gives no token; copy its address from the Setup page, or set the token as its password"
WRONG_PATH = "It sends to a path that is not for it; copy its address from the Setup page into the device"
WRONG_METHOD = "It uses an HTTP method that carries no event; set it to GET, POST or PUT"
BROKEN = "Its request was cut off, or was not plain HTTP; check the network, and that it is set to http"
OUR_FAULT = "Watchclock failed on its request; see ingest's log"
_LOGIN_SECONDS = 3


class Admission:
    """Every path shares one, so that a sender has one rate limit and one known address."""

    def __init__(self, ingest: Context, store: Callable[[Record], None]) -> None:
        self._host = ingest.host
        self._traffic = ingest.traffic
        self._limit = RateLimit()
        self.senders = Senders(ingest.host)
        self.refusals = Refusals(store, ingest.host.clock.running)

    def holder(self, token: str, sort: type[Holder], http: HttpRequest) -> Holder:
        """Whose token this is. Refuses one of another sort, and one that is over its rate limit."""
        holder = self._host.site.holder.get(token)
        if not isinstance(holder, sort):
            self.note_wrong_token(http)
            # A job's or a watcher's token on the wrong path is no device's doing, wherever it came from.
            if not isinstance(holder, Checkpoint | Watcher):
                self.note_refusal(http, WRONG_PATH if isinstance(holder, Device) else WRONG_TOKEN)
            raise Refusal("Unknown token for this path; copy the address from the Setup page", 401)
        self.admit(holder, http.remote_addr or "", has_proxy_headers(http.environ))
        return holder

    def admit(self, holder: Sender, address: str, by_proxy: bool = False) -> None:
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


@dataclass(slots=True)
class _Minute:
    started: int
    requests: int = 0


class RateLimit:
    """Counts each sender's requests, a minute at a time, so that one runaway script cannot fill the disk."""

    def __init__(self) -> None:
        self._minutes: dict[tuple[type, str], _Minute] = {}

    def admit(self, sender: tuple[type, str], now: int) -> None:
        """Counts a request, and refuses one too many.

        `sender` is a class and an id, since a device and a watcher may have the same id.
        """
        minute = self._minutes.get(sender)
        if minute is None or now - minute.started >= MINUTE:
            minute = self._minutes[sender] = _Minute(started=now)
        minute.requests += 1
        if minute.requests > REQUESTS_A_MINUTE:
            raise Refusal(f"Over {REQUESTS_A_MINUTE:,} requests in a minute for this token; slow down", 429)


class Refusals:
    """The timer doubts a device from one `Unreadable` to its next event, so one record covers a flood."""

    def __init__(self, store: Callable[[Record], None], running: Callable[[], int]) -> None:
        self._store = store
        self._running = running
        self._stored_at: dict[str, int] = {}  # for each device that has sent no event since
        self._challenged: dict[str, gevent.Greenlet] = {}

    def store(self, device: str, cause: str) -> None:
        """Stores that a request was refused, and again each minute in case the ledger is restored."""
        now = self._running()
        if device in self._stored_at and now - self._stored_at[device] < MINUTE:
            return
        self._stored_at[device] = now
        try:
            self._store(Unreadable(device, cause))
        except Refusal:
            self._stored_at.pop(device, None)
            raise

    def note_event(self, device: str) -> None:
        """Lets the device's next refusal be stored.

        Call it just before its event is, with no wait between.
        """
        self._stored_at.pop(device, None)

    def unless_it_logs_in(self, device: str, refused: Callable[[], None]) -> None:
        """A Digest client asks first with no login. It was refused only if it does not come back with one."""

        def give_up() -> None:
            del self._challenged[device]
            refused()

        if device not in self._challenged:
            self._challenged[device] = gevent.spawn_later(_LOGIN_SECONDS, give_up)

    def note_login(self, device: str) -> None:
        if waiting := self._challenged.pop(device, None):
            waiting.kill(block=False)
