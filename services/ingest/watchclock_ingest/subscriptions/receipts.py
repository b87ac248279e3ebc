"""Puts one subscriber's records in the spool, and waits until they are on disk."""

import threading
from concurrent.futures import Future, wait

from watchclock_ingest.spool import Spool
from watchclock_shared.features.devices.records import Heard, Link
from watchclock_shared.messages.records import Record
from watchclock_shared.runtime.host import Host

_SECONDS_BETWEEN_TRIES = 1


class Receipts:
    """For the subscriber's own thread."""

    def __init__(self, host: Host, spool: Spool, stopping: threading.Event) -> None:
        self._host = host
        self._spool = spool
        self._stopping = stopping
        self._waiting: list[tuple[Record, int, Future[None]]] = []  # each with when it was heard

    def store(self, record: Record) -> None:
        committed = self._spool.append(record)
        # A sign of life is soon said again, so it waits for ingest's commit of each second, which
        # all the devices' signs then share.
        is_sign = isinstance(record, Link) and not record.trouble and not record.source
        if not is_sign:
            self._waiting.append((record, self._host.clock.now(), committed))

    def secure(self) -> bool:
        """True once all is on disk. False if we were stopped before the spool could take it.

        A failed write is tried again, since a message at QoS 0 will never come a second time.
        """
        while self._waiting:
            self._host.post(self._spool.commit)
            wait({committed for _, _, committed in self._waiting})
            failed = [(record, at) for record, at, committed in self._waiting if committed.exception()]
            self._waiting = []
            if failed and self._stopping.wait(_SECONDS_BETWEEN_TRIES):
                return False
            for record, at in failed:
                _date(record, at)
                self.store(record)
        return True


def _date(record: Record, heard_at: int) -> None:
    """The spool stamps a record afresh each time, which would make an old press look new."""
    if isinstance(record, Heard):
        record.time = None
        for event in record.events:
            if event.time is None:
                event.time = heard_at
