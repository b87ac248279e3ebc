"""Sounds the drill, and notes what is needed to judge the answer fairly."""

from dataclasses import replace

from watchclock_shared.features.drills.records import DrillAlarm
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.durations import SECOND
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Resolve
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.vitals import Vitals

from . import rules
from .rules import Attendance, Setting
from .store import SUBJECT, Attendances, DrillTimes, drill_alerts

_NOTED_EVERY = 30 * SECOND


class Drills(Monitor):
    name = "the daily drill"
    hears = (DrillAlarm,)
    times = uses(DrillTimes)
    attendances = uses(Attendances)

    def configure(self, since: int) -> None:
        site = self.context.site
        wanted = Setting(since=since, time=site.settings.drill, zone=site.zone.key)
        self.times.note(wanted, unset=replace(wanted, time=None))
        has_just_started = self.context.perhaps_edited_since is not None
        if has_just_started and (standing := self._standing()):
            alert, so_far = standing
            away = (*so_far.away, (so_far.last_there_at, since))
            self.attendances.put(alert.id, Attendance(last_there_at=since, away=away))
        if wanted.time is None:
            self.carry_out("drill", SUBJECT, Resolve("removed"), since)

    def hear(self, arrival: Arrival) -> None:
        # It is dated by when it reaches the wall, or a timer that was down would make the guard look slow.
        now = max(arrival.at, self.context.clock.now())
        for setting in self.times.in_order()[-1:]:
            decision = rules.opening(setting, drill_alerts(self.ledger, most=5), arrival.at, now)
            self.carry_out("drill", SUBJECT, decision, now)

    def check(self, vitals: Vitals) -> None:
        """Notes that the timer is there while a drill waits, so that a restart knows how long it was away."""
        if standing := self._standing():
            alert, so_far = standing
            if vitals.now - so_far.last_there_at >= _NOTED_EVERY:
                self.attendances.put(alert.id, replace(so_far, last_there_at=vitals.now))

    def _standing(self) -> tuple[Alert, Attendance] | None:
        alert = self.ledger.alerts.standing("drill").get(SUBJECT)
        if alert is None:
            return None
        return alert, self.attendances.get(alert.id) or Attendance(last_there_at=alert.opened_at)
