"""Sounds the drill, and remembers at what time of day it was set."""

from dataclasses import replace

from watchclock_shared.features.drills.records import DrillAlarm
from watchclock_shared.messages.alerts import Alert, AskAlerts
from watchclock_shared.time.durations import FOREVER, MINUTE
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.ledger.ledger import Ledger, uses
from watchclock_timer.engine.ledger.store import StateStore
from watchclock_timer.engine.monitor import Monitor

from . import rules
from .rules import Setting

SUBJECT = "drill"


class DrillTimes(StateStore[Setting]):
    """Each change to the drill's time, by its number. The drills themselves are kept as their alerts."""

    kind = "drill"

    def in_order(self) -> list[Setting]:
        return [self[number] for number in sorted(self.all, key=int)]


class Drills(Monitor):
    name = "the daily drill"
    hears = (DrillAlarm,)
    times = uses(DrillTimes)

    def configure(self, since: int) -> None:
        site = self.context.site
        wanted = Setting(since=since, time=site.settings.drill, zone=site.zone.key)
        earlier = self.times.in_order()
        if replace(earlier[-1], since=since) != wanted if earlier else wanted.time is not None:
            self.times.put(str(len(earlier)), wanted)

    def hear(self, arrival: Arrival) -> None:
        assert isinstance(arrival.record, DrillAlarm)
        due = round((arrival.at - arrival.record.late_by) / MINUTE) * MINUTE
        # It is dated by when it reaches the wall, or a timer that was down would make the guard look slow.
        now = max(arrival.at, self.context.clock.now())
        self.carry_out("drill", SUBJECT, rules.opening(due, drill_alerts(self.ledger, most=5), now), now)


def drill_alerts(ledger: Ledger, most: int = FOREVER) -> list[Alert]:
    """The alerts of drills that have sounded, newest first."""
    return ledger.alerts.newest_first(AskAlerts(rule="drill", subject=SUBJECT), below=None, limit=most)
