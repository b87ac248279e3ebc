"""Watchclock's own health."""

from dataclasses import replace

from watchclock_shared.features.system.alerts import SystemWasOff
from watchclock_shared.messages.records import Downtime
from watchclock_shared.time.correction import ClockCorrection
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Resolve
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import BLIND_CAUSES, WHOLE_SITE
from watchclock_timer.engine.vitals import Vitals

from . import rules


class System(Monitor):
    """Tells of time switched off, an ingest that has stopped, a disk that is filling up, and no backups."""

    name = "its own health"
    hears = (Downtime,)

    def hear(self, arrival: Arrival) -> None:
        outage = arrival.record
        if isinstance(outage, Downtime) and outage.since is not None:
            facts = SystemWasOff(off_at=outage.since, back_at=outage.at, cause=outage.cause)
            self.carry_out("system_off", self.context.site.id, rules.system_off(facts))

    def redated(self, correction: ClockCorrection) -> None:
        """The outage in which the clock went wrong has turned out to be longer or shorter than it looked."""
        site_id = self.context.site.id
        alert = self.ledger.alerts.standing("system_off").get(site_id)
        if alert and isinstance(alert.facts, SystemWasOff) and not rules.is_worth_telling(alert.facts):
            self.carry_out("system_off", site_id, Resolve("withdrawn"))
        ended_at = correction(correction.since)
        for stretch in self.ledger.stretches.during((ended_at - 1, ended_at - 1), [WHOLE_SITE]):
            if stretch.cause in BLIND_CAUSES and stretch.end == ended_at:
                facts = SystemWasOff(off_at=stretch.start, back_at=stretch.end, cause=stretch.cause)
                was_told = rules.is_worth_telling(replace(facts, back_at=correction.since))
                if not was_told:
                    self.carry_out("system_off", site_id, rules.system_off(facts))

    def check(self, vitals: Vitals) -> None:
        site_id = self.context.site.id
        self.carry_out("ingest_down", site_id, rules.ingest_down(vitals, self.context.now), at=vitals.now)
        self.carry_out("disk_low", site_id, rules.disk_low(vitals), at=vitals.now)
        overdue = rules.backup_overdue(vitals, self.ledger.head.began_at)
        self.carry_out("backup_overdue", site_id, overdue, at=vitals.now)
