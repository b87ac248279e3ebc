"""What the timer remembers of drills, which are themselves kept as their alerts."""

from watchclock_shared.messages.alerts import Alert, AskAlerts
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import Horizons, SettingsStore, StateStore

from .rules import Attendance, Setting

SUBJECT = "drill"


class DrillTimes(SettingsStore[Setting]):
    """Each change to the drill's time, by its number."""

    kind = "drill"


def drill_alerts(ledger: Ledger, most: int = FOREVER) -> list[Alert]:
    """The alerts of drills that have sounded, newest first."""
    return ledger.alerts.newest_first(AskAlerts(rule="drill", subject=SUBJECT), below=None, limit=most)


class Attendances(StateStore[Attendance]):
    """By the id of a drill's alert."""

    kind = "drill attendance"

    def is_expired(self, state: Attendance, horizons: Horizons) -> bool:
        return state.last_there_at < horizons.history
