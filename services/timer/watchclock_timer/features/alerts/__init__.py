"""What people do about any alert, who has been told of it, and the feed that others follow."""

from watchclock_shared.features.alerts.messages import (
    Acknowledge,
    AcknowledgeAll,
    AddNote,
    AskAlerts,
    AskCritical,
    RecordReceipts,
    Remind,
)
from watchclock_shared.messages.alerts import AskFeed, AskStanding
from watchclock_timer.commands.alerts import acknowledge, acknowledge_all, add_note, remind
from watchclock_timer.commands.receipts import record_receipts
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query
from watchclock_timer.queries.feed import ALERT_STATE, page_of_feed, standing_alerts

from .queries import critical, page_of_alerts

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
