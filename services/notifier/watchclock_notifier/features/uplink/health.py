"""Whether reports get through to a control room."""

import logging

from watchclock_notifier.asker import Asker
from watchclock_shared.features.uplink.messages import NoteLink
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.messages.question import Done
from watchclock_shared.messages.status import TargetStatus
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import MINUTE

log = logging.getLogger("notifier")
UNREACHABLE_AFTER = 2 * MINUTE


class Health:
    """Tells the timer once they have not for two minutes, and once they do."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._name: str | None = None
        self._error: str | None = None
        self._failing_from: int | None = None  # in running time
        self._first_reached_at: int | None = None
        self._asker: Asker[Done] = Asker(host)
        self._sent: tuple[str | None] | None = None
        self._has_arrived = False
        self._repeat = Every(host.clock, MINUTE)

    def fail(self, room: ControlRoom, error: str) -> None:
        if self._failing_from is None:
            log.warning("The control room %s is out of reach: %s", room.id, error)
            self._failing_from = self._host.clock.running()
        self._error = error

    def succeed(self, room: ControlRoom, name: str) -> None:
        if self._error:
            log.info("The control room %s is in reach again", room.id)
        self._name = name
        self._error = self._failing_from = None
        self._first_reached_at = self._first_reached_at or self._host.clock.now()

    def status(self, room: ControlRoom) -> TargetStatus:
        return TargetStatus(room.id, error=self._error, delivered_at=self._first_reached_at)

    def tick(self, room: ControlRoom) -> None:
        self._has_arrived |= self._asker.take_answer() is not None
        failing_for = 0 if self._failing_from is None else self._host.clock.running() - self._failing_from
        is_known = failing_for >= UNREACHABLE_AFTER if self._error else self._first_reached_at is not None
        # A message may be overtaken by the one before it, so the last is said again now and then.
        is_owed = self._sent != (self._error,) or not self._has_arrived or self._repeat.wait() <= 0
        if is_known and is_owed and not self._asker.busy:
            self._sent, self._has_arrived = (self._error,), False
            self._repeat.restart()
            self._asker.ask(
                NoteLink(room.id, room.name or self._name or room.label, self._error, failing_for)
            )
