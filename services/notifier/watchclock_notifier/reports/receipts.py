"""Gets word of each sent report into the ledger, however long the timer is away."""

import logging

from watchclock_notifier.asker import Asker
from watchclock_shared.features.sent_reports.messages import RecordSentReports, ReportReceipt
from watchclock_shared.messages.question import Done
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.files import write_whole

from .errands import signed

FILENAME = "reports-sent.json"
_KEPT = 500
log = logging.getLogger("notifier")


class Receipts:
    """The latest receipts, in a file that neither a restore nor the loss of deliveries.db touches.

    They are all handed in again at each start, which is how a restored ledger learns what went after
    its backup.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._path = host.data / FILENAME
        self._recording: Asker[Done] = Asker(host)
        try:
            self._latest = decode(list[ReportReceipt], self._path.read_bytes())
        except (OSError, ValueError):
            self._latest = []
        self._unrecorded = list(self._latest)
        self._handed_in = 0  # how many of those were in the latest command

    @property
    def all_recorded(self) -> bool:
        return not self._unrecorded

    def add(self, receipt: ReportReceipt) -> None:
        self._unrecorded.append(receipt)
        self._latest = [*self._latest, receipt][-_KEPT:]
        try:
            write_whole(self._path, encode(self._latest, list[ReportReceipt]))
        except OSError as error:
            log.warning("Cannot write %s: %s", FILENAME, error.strerror)

    def tick(self) -> None:
        if self._recording.take_answer():
            del self._unrecorded[: self._handed_in]
        if self._unrecorded and not self._recording.busy:
            self._handed_in = len(self._unrecorded)
            self._recording.ask(RecordSentReports(self._unrecorded, **signed(self._host)))
