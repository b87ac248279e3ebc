"""Questions about alerts, and the numbered feed of changes to them."""

from watchclock_shared.features.alerts.messages import AskCritical, Critical
from watchclock_timer.engine.queries import Snapshot


def critical(snapshot: Snapshot, _ask: AskCritical) -> Critical:
    return Critical(*snapshot.ledger.alerts.most_urgent("critical", snapshot.now, limit=1))
