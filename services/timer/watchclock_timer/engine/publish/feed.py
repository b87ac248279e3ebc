"""Publishes the feed on the alert topics, at least once and in order."""

from dataclasses import dataclass
from typing import cast

from watchclock_shared.messages.alerts import EVENT_TYPE, Change
from watchclock_shared.messages.wire import encode
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.alchemy import Database
from watchclock_shared.time.durations import SECOND
from watchclock_timer.engine.ledger.ledger import Ledger

_IN_FLIGHT = 200
_RESEND_AFTER = 10 * SECOND
# Over MQTT 5, this is how a CloudEvents reader knows that the payload is the whole event.
_CONTENT_TYPE = "application/cloudevents+json; charset=utf-8"


@dataclass
class Published:
    """An echo that the timer sends itself behind the entries. When it returns, the broker has them."""

    after: int
    up_to: int


class FeedPublisher:
    """Sends a run of entries, and sends the same run again unless the broker shows that it has had them."""

    def __init__(self, host: Host, database: Database, published: int) -> None:
        self._host = host
        self._database = database
        self.published = published
        self._awaiting_echo = False
        self._resend = Every(host.clock, _RESEND_AFTER)
        host.rpc.on(Published, self._hear_echo, host.post)
        host.bus.on_connect(lambda: host.post(self._stop_waiting))

    def tick(self, last_sequence: int) -> None:
        host = self._host
        if self.published >= last_sequence or not host.bus.connected:
            return
        if self._awaiting_echo and self._resend.wait() > 0:
            return
        with self._database.read() as connection:
            entries = Ledger(connection).feed.after(self.published, _IN_FLIGHT, host.site.id)
        self._awaiting_echo = True
        self._resend.restart()
        for entry in entries:
            change = cast(Change, entry.type.removeprefix(EVENT_TYPE))
            if not host.bus.publish(host.topics.alert(change), encode(entry), content_type=_CONTENT_TYPE):
                return
        up_to = int(entries[-1].sequence) if entries else last_sequence
        host.rpc.tell("timer", Published(self.published, up_to))

    def _hear_echo(self, echo: Published) -> None:
        if echo.after == self.published:
            self.published = echo.up_to
            self._awaiting_echo = False

    def _stop_waiting(self) -> None:
        """Gives up on the echo, since one from before a reconnection will never come."""
        self._awaiting_echo = False
