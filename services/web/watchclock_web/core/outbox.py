"""Stores what phones send, for ingest to take."""

import itertools
import logging
from contextlib import suppress

from pydantic import ValidationError

from watchclock_shared.errors import Refusal
from watchclock_shared.features.panic.messages import PanicWaiting
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import FromPhone, LookInInbox
from watchclock_shared.features.tunnel.records import TunnelState
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.inbox import Inbox
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import SECOND

log = logging.getLogger("web")


class Outbox:
    """The web service's end of the inbox. It needs neither the broker nor any other service."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._inbox = Inbox(host.data)
        self._run = host.rpc.new_id()
        self._numbers = itertools.count()
        self._is_unbroken = False

    def store(self, record: FromPhone | TunnelState) -> None:
        """Returns once it is on the disk, so a request must call it on another thread."""
        record.stored_at = self._host.clock.wall()
        name = f"{record.stored_at:015d}-{self._run}-{next(self._numbers):09d}-{record.type}"
        try:
            self._inbox.put(name, encode(record))
        except OSError as error:
            self._is_unbroken = False
            log.error("Cannot store what a phone sent: %s", error.strerror)
            raise Refusal(later("Watchclock cannot store this now; send it again later"), 503) from None
        self._host.rpc.tell("ingest", LookInInbox())

    def tick(self) -> None:
        self._pass_on_panics()
        self._give_sign()

    def _pass_on_panics(self) -> None:
        """Sends the timer each panic that is still in the inbox, since that cannot wait for ingest.

        The timer knows one that it has had.
        """
        for path in self._inbox.waiting("-panic"):
            with suppress(OSError, ValidationError):  # ingest has taken it, or will set it aside
                panic = decode(Panic, path.read_bytes())
                panic.at = self._host.clock.wall()
                self._host.rpc.tell("timer", PanicWaiting(panic))

    def _give_sign(self) -> None:
        """Shows ingest that scans can be stored. While it does not, checkpoints with tags are blind."""
        if not self._host.site.uses_phones:
            return
        try:
            if not self._is_unbroken:
                self._inbox.begin_stretch(self._host.rpc.new_id())
                self._is_unbroken = True
            self._inbox.touch(self._host.clock.running() // SECOND)
        except OSError:
            self._is_unbroken = False
