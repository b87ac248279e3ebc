"""Ingest, apart from its HTTP front."""

from watchclock_shared.features.devices.messages import AskTraffic
from watchclock_shared.messages.status import IngestStatus
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import SECOND

from .forwarder import Forwarder
from .phones import Phones
from .picture_pruner import PicturePruner
from .picture_store import PictureStore
from .prober import Connect, Prober, accepts_connection
from .spool import Spool
from .subscriptions.roster import Roster, Spawn
from .traffic import TrafficLog


class Ingest:
    """The service that must always listen. It wires its parts together and ticks them.

    The handlers, the `Prober`, `Phones` and the `Roster`'s subscribers put records in the `Spool`, and the
    `Forwarder` takes them to the timer. It judges nothing, so it carries on while the others are down.

    A subscriber needs a real thread, which `spawn` starts. A simulation gives none, and so reaches no broker.
    """

    def __init__(self, host: Host, connect: Connect = accepts_connection, spawn: Spawn | None = None) -> None:
        self.host = host
        self.connect = connect
        self.spool = Spool(host)
        self.pictures = PictureStore(host.data, host.clock.now)
        self.traffic = TrafficLog()
        self._forwarder = Forwarder(host, self.spool)
        self._prober = Prober(host, self.spool, connect)
        self._phones = Phones(host, self.spool)
        self._roster = Roster(host, self.spool, self.pictures, self.traffic, spawn)
        self._picture_pruner = PicturePruner(host, self.pictures)
        self._second = Every(host.clock, SECOND)
        self._status_time = Every(host.clock, 5 * SECOND)
        self._status: IngestStatus | None = None
        host.rpc.answer(
            AskTraffic, lambda ask: self.traffic.summary(host.site, ask.devices), host.lane("chores")
        )

    def tick(self) -> int:
        """Returns the milliseconds until it should be called again."""
        self._prober.tick()
        self._roster.tick()
        if self._second.due():
            self._phones.tick()
            self.spool.commit()
            self._report_status()
            self._picture_pruner.tick()
        return min(self._forwarder.tick(), SECOND)

    def close(self) -> None:
        self._roster.close()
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
