"""What people do about any alert, who has been told of it, and the feed that others follow."""

from watchclock_shared.features.alerts.messages import (
    Acknowledge,
    AcknowledgeAll,
    AddNote,
    AskCritical,
    RecordReceipts,
    Remind,
)
from watchclock_shared.messages.alerts import AskAlerts, AskFeed, AskStanding
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .commands import acknowledge, acknowledge_all, add_note, record_receipts, remind
from .queries import ALERT_STATE, critical, page_of_alerts, page_of_feed, standing_alerts

FEATURE = Feature(
    commands={
        Acknowledge: acknowledge,
        AcknowledgeAll: acknowledge_all,
        AddNote: add_note,
        Remind: remind,
        RecordReceipts: record_receipts,
    },
    queries=[
        Query("feed", AskFeed, page_of_feed),
        Query("feed", AskStanding, standing_alerts),
        Query("quick", AskCritical, critical),
        Query("history", AskAlerts, page_of_alerts),
    ],
    topics=[ALERT_STATE],
)
