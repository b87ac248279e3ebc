"""Notes when each `[[report]]` comes into the site file, and when it leaves."""

from watchclock_timer.engine.monitor import Monitor

from .rules import when_in_site_file, when_not_in_site_file
from .store import ReportStates


class ReportsListed(Monitor):
    """Notes when each `[[report]]` is added and removed.

    Its first period is the one in which it was added.
    """

    name = "reports that send themselves"

    def configure(self, since: int) -> None:
        listed = self.context.site.report
        states = self.ledger[ReportStates]
        for name in listed:
            states.put(name, when_in_site_file(states.get(name), since))
        for name in states.all.keys() - listed.keys():
            states.put(name, when_not_in_site_file(states[name], since))
