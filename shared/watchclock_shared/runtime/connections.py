"""A port's open connections. When they fill it, those that keep us waiting make room for new ones."""

from collections import Counter
from contextlib import suppress
from socket import socket as PlainSocket
from time import monotonic
from typing import Any, Literal

from gevent import socket
from gevent.event import Event

_GRACE_SECONDS = 0.25  # a working client needs a moment between connecting and sending
_SLOWEST_BYTES_A_SECOND = 4096
_LARGEST_READ = 128 * 1024  # gunicorn would read a mebibyte ahead on every connection
_DROPPED_AT_ONCE = 16


class Connection(socket.socket):  # type: ignore[misc]
    """A client's socket, which knows whether the client is keeping us waiting, and since when."""

    def __init__(self, accepted: Any, address: str) -> None:
        super().__init__(accepted.family, accepted.type, accepted.proto, accepted.detach())
        self.address = address
        self.waiting_to: Literal["read", "write"] | None = None
        self.slow_since = monotonic()
        self.dropped = False

    def recv(self, size: int, flags: int = 0) -> bytes:
        self.waiting_to = "read"
        try:
            received: bytes = super().recv(min(size, _LARGEST_READ), flags)
        finally:
            self.waiting_to = None
        # Each byte earns only a little time, so a sender that trickles counts as stalled too.
        earned_seconds = len(received) / _SLOWEST_BYTES_A_SECOND
        self.slow_since = min(self.slow_since + earned_seconds, monotonic())
        return received

    def send(self, *arguments: Any, **options: Any) -> int:
        """Sends, and notes that we are waiting to. `sendall` and `sendfile` come through here too."""
        self.waiting_to = "write"
        self.slow_since = monotonic()
        try:
            sent: int = super().send(*arguments, **options)
        finally:
            self.waiting_to = None
        return sent

    def drop(self) -> None:
        """Ends the wait. A request that has arrived in this very moment is still read and answered."""
        self.dropped = True
        # Through a plain socket, since gevent's own `shutdown` would raise an error in whoever is waiting.
        plain = PlainSocket(self.family, self.type, self.proto, self.fileno())
        with suppress(OSError):
            plain.shutdown(socket.SHUT_RD if self.waiting_to == "read" else socket.SHUT_RDWR)
        plain.detach()


class Connections:
    """Keeps their number within `most`. One whose request we are working on is never dropped."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._open: set[Connection] = set()
        self._one_closed = Event()

    def admit(self, connection: Connection) -> None:
        """Returns once there is room for it."""
        while len(self._open) >= self._most:
            self.drop_stalled()
            self._one_closed.clear()
            self._one_closed.wait(0.02)
        connection.slow_since = monotonic()  # the wait for room was not the client's doing
        self._open.add(connection)

    def release(self, connection: Connection) -> None:
        connection.close()
        self._open.discard(connection)
        self._one_closed.set()

    def drop_stalled(self) -> None:
        """Those of the address that holds the most go first, so that one bad sender displaces only itself."""
        held = Counter(each.address for each in self._open)
        most_held = max(held.values(), default=0)
        waiting = [each for each in self._open if each.waiting_to]
        # While the crowd's connections are too new to drop, a slow device elsewhere must not go instead.
        in_crowd = [each for each in waiting if held[each.address] * 2 > most_held]
        overdue_at = monotonic() - _GRACE_SECONDS
        stalled = [each for each in in_crowd or waiting if each.slow_since < overdue_at]
        stalled.sort(key=lambda each: (each.dropped, each.slow_since))
        for connection in stalled[:_DROPPED_AT_ONCE]:
            connection.drop()
