"""Puts the test alarm in the spool when the drill's time comes."""

from concurrent.futures import Future

from watchclock_ingest.feature import Context, Worker
from watchclock_shared.features.drills.records import DrillAlarm
from watchclock_shared.features.drills.site import LATEST
from watchclock_shared.time.durations import MINUTE, SECOND
from watchclock_shared.time.periods import shift_at


class Bell(Worker):
    """Rings once for each time that is due. It rings again after a restart, and the timer ignores that."""

    def __init__(self, ingest: Context) -> None:
        self._ingest = ingest
        self._site = ingest.host.site
        self._rung_for: int | None = None
        self._stored: Future[None] | None = None

    def each_second(self) -> None:
        before = self._site
        site = self._site = self._ingest.host.site
        if site.settings.drill is None:
            return
        now = self._ingest.host.clock.now()
        due, _ = shift_at(now, [site.settings.drill], site.zone)
        if (before.settings.drill, before.zone) != (
            site.settings.drill,
            site.zone,
        ) and now - due > 5 * SECOND:
            self._rung_for = due  # that time had passed when it was set
        elif self._rung_for is not None and self._rung_for > now + MINUTE:
            self._rung_for = None  # it rang by a clock that was ahead, so that time is yet to come
        has_failed = self._stored and self._stored.done() and self._stored.exception()
        if now - due < LATEST and (due != self._rung_for or has_failed):
            self._rung_for = due
            self._stored = self._ingest.spool.append(DrillAlarm())
