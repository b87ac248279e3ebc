"""One consistent view of the ledger, for one answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.site.model import Site

from ..route_reader import RouteReader
from ..rules.lapses import gap_of, make_lapse
from ..rules.schedule import Schedule
from ..store.lapses import StoredLapse
from ..store.ledger import Ledger
from .reasons_and_duty import ReasonsAndDuty


@dataclass(kw_only=True)
class Snapshot:
    """What a query is handed. Its ledger is on a read connection, and does not change while it is open."""

    ledger: Ledger
    site: Site
    schedules: Mapping[str, Schedule]
    """The judge's own copy, since reading them all again for each query would be slow on a large site."""
    judged_until: int
    listening: bool
    clock_now: int = 0
    """Unlike `now`, it moves on while ingest is not listening."""

    @cached_property
    def now(self) -> int:
        """Pulses move the time judged without a commit, and a commit may be newer than our copy of it."""
        return max(self.judged_until, self.ledger.head.judged_until)

    @cached_property
    def route(self) -> Callable[[str], RouteReader]:
        """The same reader each time for one route, since it holds what it has read."""
        return cache(lambda name: RouteReader(self.ledger, self.schedules, name, self.now))

    @cached_property
    def reasons_and_duty(self) -> ReasonsAndDuty:
        return ReasonsAndDuty(self.ledger, self.now)

    def lapse(self, stored: StoredLapse) -> Lapse:
        return self.reasons_and_duty.added_to_lapse(self._judged(stored))

    def _judged(self, stored: StoredLapse) -> Lapse:
        """A lapse that still runs, or still awaits a sign, is judged as things stand."""
        lapse = stored.lapse
        schedule = self.schedules.get(lapse.checkpoint)
        if stored.settled or schedule is None:
            return lapse
        gap = gap_of(lapse)
        sight = self.ledger.sight(lapse.checkpoint, schedule, gap.span(self.now))
        return make_lapse(
            lapse.checkpoint,
            gap,
            sight,
            before=lapse.visit_before,
            after=lapse.visit_after,
            excuses=lapse.excuses,
        )
