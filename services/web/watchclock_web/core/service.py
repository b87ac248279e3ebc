"""What the web service knows of the others without asking: whether they are there, and how they are."""

import time
from collections.abc import Callable
from typing import TypeVar

from watchclock_shared.bus.base import Packet
from watchclock_shared.errors import Refusal
from watchclock_shared.messages.question import Question
from watchclock_shared.messages.status import FRESH, Beat, IngestStatus, NotifierStatus
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.jobs import at_once
from watchclock_shared.runtime.server import event_for
from watchclock_shared.text.language import later
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_shared.vocabulary import SERVICES, Service

from .outbox import Outbox
from .tags import Tags
from .tunnel_health import TunnelHealth


class Web:
    """The web service's end of the bus: the latest status of each other service, and when it came.

    It listens on the bus's thread and is read by requests. Pages and the API are in `create_app`.
    `on_change` is called, on the bus's thread, whenever open screens may need drawing again.
    `on_correction` is called there when the timer has re-dated its ledger.
    """

    def __init__(self, host: Host) -> None:
        self.host = host
        self.outbox = Outbox(host)
        self.tags = Tags(host.data)
        self.tags.note(host.site, host.clock.now())
        self.tunnel = TunnelHealth(host, self.outbox)
        self.beat: Beat | None = None
        self._ingest: IngestStatus | None = None
        self._notifier: NotifierStatus | None = None
        self.on_change: Callable[[], None] = lambda: None
        self.on_correction: Callable[[ClockCorrection], None] = lambda _: None
        # These three are in running time, which no change of the computer's clock can move.
        self._started_at = host.clock.running()
        self._heard_at: dict[Service, int] = {}
        self._judged_at = -FOREVER
        host.rpc.on(Beat, self._hear_timer, at_once)
        host.rpc.on(IngestStatus, self._hear_ingest, at_once)
        host.rpc.on(NotifierStatus, self._hear_notifier, at_once)
        host.bus.subscribe(host.topics.status("+"), self._hear_will)

    def up(self, service: Service) -> bool:
        quiet = self.host.clock.running() - self._heard_at.get(service, -FOREVER)
        return service == "web" or (self.host.bus.connected and quiet < FRESH)

    @property
    def just_started(self) -> bool:
        return self.host.clock.running() - self._started_at < FRESH

    @property
    def ingest(self) -> IngestStatus | None:
        return self._ingest if self.up("ingest") else None

    @property
    def notifier(self) -> NotifierStatus | None:
        return self._notifier if self.up("notifier") else None

    @property
    def judgement_age(self) -> int:
        """How old the newest judgement is. A timer that is still catching up is not fresh either."""
        return min(self.host.clock.running() - self._judged_at, FOREVER)

    def tick(self) -> int:
        self.outbox.tick()
        if self.tunnel.tick(self.notifier):
            self.on_change()
        self.tags.note(self.host.site, self.host.clock.now())
        return SECOND

    def close(self) -> None:
        pass

    def _hear_timer(self, beat: Beat) -> None:
        before = self.beat
        self.beat = beat
        self.host.clock.follow(beat.now, beat.lead)
        self._heard_at["timer"] = self.host.clock.running()
        if beat.judged_until:
            self._judged_at = self._heard_at["timer"] - max(beat.now - beat.judged_until, 0)
        if before and beat.last_correction and beat.last_correction != before.last_correction:
            self.on_correction(beat.last_correction)
        if before is None or before.revision != beat.revision or before.problem != beat.problem:
            self.on_change()

    def _hear_ingest(self, status: IngestStatus) -> None:
        before = self._ingest
        self._ingest = status
        self._heard_at["ingest"] = self.host.clock.running()
        if before is None or before.storing != status.storing:
            self.on_change()

    def _hear_notifier(self, status: NotifierStatus) -> None:
        before = self._notifier
        self._notifier = status
        self._heard_at["notifier"] = self.host.clock.running()
        if before != status:
            self.on_change()

    def _hear_will(self, packet: Packet) -> None:
        """Notes that a service has gone.

        The broker says "offline" for a service that has gone. A retained one may be long out of date.
        """
        _, _, service = packet.topic.rpartition("/")
        if packet.payload == b"offline" and not packet.retained and service in SERVICES:
            self._heard_at.pop(service, None)
            self.on_change()


A = TypeVar("A")


def ask_service(web: Web, question: Question[A], to: Service = "timer", seconds: float = 5) -> A:
    """Asks another service, and waits for its answer.

    Refuses with 503 after `seconds`, or as soon as the service is known to be down.
    """

    def may_answer() -> bool:
        # Just after starting, we may simply not have heard from it yet.
        return web.up(to) or web.just_started

    if web.host.bus.connected and may_answer():
        future = web.host.rpc.ask(to, question)
        answered = event_for(future)
        deadline = time.monotonic() + seconds
        while not future.done() and time.monotonic() < deadline and may_answer():
            answered.wait(min(seconds, 1))
        gave_up = future.cancel()  # this fails if the answer has come
        if not gave_up:
            return future.result()
    raise Refusal(
        later("Watchclock's {service} is not answering, so this could not be confirmed", service=to), 503
    )
