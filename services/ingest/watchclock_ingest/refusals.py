"""Tells the timer that a device's request was refused, so that no guard is blamed for what it held."""

from collections.abc import Callable

import gevent

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.records import Unreadable
from watchclock_shared.messages.records import Record
from watchclock_shared.time.durations import MINUTE

WRONG_TOKEN = "Its token is wrong or out of date; copy its address from the Setup page into the device"
NO_LOGIN = "It gives no token; copy its address from the Setup page, or set the token as its password"
WRONG_PATH = "It sends to a path that is not for it; copy its address from the Setup page into the device"
WRONG_METHOD = "It uses an HTTP method that carries no event; set it to GET, POST or PUT"
BROKEN = "Its request was cut off, or was not plain HTTP; check the network, and that it is set to http"
OUR_FAULT = "Watchclock failed on its request; see ingest's log"
_LOGIN_SECONDS = 3


class Refusals:
    """The timer doubts a device from one `Unreadable` to its next event, so one record covers a flood."""

    def __init__(self, store: Callable[[Record], None], running: Callable[[], int]) -> None:
        self._store = store
        self._running = running
        self._stored_at: dict[str, int] = {}  # for each device that has sent no event since
        self._challenged: dict[str, gevent.Greenlet] = {}

    def store(self, device: str, cause: str) -> None:
        """It is said again each minute, in case the ledger has been restored from before the first."""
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
        """Call it just before the event is stored, with no wait between, or a refusal could be missed."""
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
