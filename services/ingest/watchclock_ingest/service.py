"""Ingest, apart from its HTTP front."""

from watchclock_shared.features.devices.messages import AskTraffic
from watchclock_shared.messages.status import IngestStatus
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import SECOND

from .feature import Connect, Context, Spawn, accepts_connection
from .features import FEATURES
from .forwarder import Forwarder
from .pictures import PicturePruner


class Ingest(Context):
    """The service that must always listen.

    The features' handlers and workers put records in the `Spool`, and the `Forwarder` takes them to the
    timer. It judges nothing, so it carries on while the others are down.
    """

    def __init__(self, host: Host, connect: Connect = accepts_connection, spawn: Spawn | None = None) -> None:
        super().__init__(host, connect, spawn)
        self._forwarder = Forwarder(host, self.spool)
        self.workers = [make(self) for feature in FEATURES for make in feature.workers]
        self._picture_pruner = PicturePruner(host, self.pictures)
        self._second = Every(host.clock, SECOND)
        self._status_time = Every(host.clock, 5 * SECOND)
        self._status: IngestStatus | None = None
        host.rpc.answer(
            AskTraffic, lambda ask: self.traffic.summary(host.site, ask.devices), host.lane("chores")
        )

    def tick(self) -> int:
        """Returns the milliseconds until it should be called again."""
        for worker in self.workers:
            worker.tick()
        if self._second.due():
            for worker in self.workers:
                worker.each_second()
            self.spool.commit()
            self._report_status()
            self._picture_pruner.tick()
        return min(self._forwarder.tick(), SECOND)

    def close(self) -> None:
        for worker in self.workers:
            worker.close()
        self.spool.close()

    def _report_status(self) -> None:
        status = IngestStatus(
            replies=dict(self.traffic.replies),
            backlog=self.spool.backlog,
            storing=self.spool.storing,
        )
        if self._status_time.due() or status != self._status:
            self._status = status
            self.host.rpc.tell("web", status)
