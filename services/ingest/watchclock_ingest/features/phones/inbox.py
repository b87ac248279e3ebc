"""Takes what phones have sent from the inbox, and says when the web service could not have stored it."""

import logging
from pathlib import Path

from pydantic import ValidationError

from watchclock_ingest.feature import Context, Worker
from watchclock_ingest.spool import BATCH_RECORDS
from watchclock_shared.features import AnyRecord
from watchclock_shared.features.phones.records import LookInInbox, WebState
from watchclock_shared.messages.records import Record
from watchclock_shared.messages.wire import adapter
from watchclock_shared.storage.inbox import Inbox, WebSign
from watchclock_shared.time.durations import SECOND

log = logging.getLogger("ingest")
WEB_DOWN_AFTER = 5 * SECOND
"""The web service gives a sign each second. This leaves room for a busy computer."""


class Phones(Worker):
    """A file leaves the inbox only once the spool has it. The timer knows one that comes twice."""

    def __init__(self, ingest: Context) -> None:
        self._host = host = ingest.host
        self._spool = ingest.spool
        self._inbox = Inbox(host.data)
        self._sign = self._inbox.sign()  # it may be long out of date, so only a change of it counts
        self._signed_at = host.clock.running()
        self._is_up: bool | None = None  # what the timer has been told
        host.rpc.on(LookInInbox, lambda _: self._take_waiting(), host.post)

    def each_second(self) -> None:
        self._watch_web()
        self._take_waiting()

    def _take_waiting(self) -> None:
        found = {path: self._read(path) for path in self._inbox.waiting()[:BATCH_RECORDS]}
        if self._store([record for record in found.values() if record]):
            for path in found:
                path.unlink(missing_ok=True)

    def _read(self, path: Path) -> Record | None:
        try:
            record: Record = adapter(AnyRecord).validate_json(path.read_bytes())
        except (OSError, ValidationError):
            kept = path.with_suffix(".unreadable")
            log.error("A file in the inbox cannot be read, and is kept as %s", kept)
            path.replace(kept)
            return None
        return record

    def _watch_web(self) -> None:
        now = self._host.clock.running()
        if not self._host.site.uses_phones:
            self._is_up = None
            self._signed_at = now
            return
        sign = self._inbox.sign()
        quiet_for = now - self._signed_at
        down_for = quiet_for + SECOND  # its last sign may have been given just after the look before
        if sign and sign != self._sign:
            # A restart may be over before it has been missed, and a scan could still have been refused.
            was_broken = self._is_up and _stretch(sign) != _stretch(self._sign)
            changes = [down_for, None] if was_broken else [] if self._is_up else [None]
            if self._store([WebState(each) for each in changes]):
                self._is_up = True
                self._sign = sign
                self._signed_at = now
        elif quiet_for > WEB_DOWN_AFTER and self._is_up is not False and self._store([WebState(down_for)]):
            self._is_up = False

    def _store(self, records: list[Record]) -> bool:
        """Whether they are all on the disk."""
        commits = {self._spool.append(record) for record in records}
        if commits:
            self._spool.commit()
        return not any(commit.exception() for commit in commits)


def _stretch(sign: WebSign | None) -> bytes | None:
    return sign[0] if sign else None
