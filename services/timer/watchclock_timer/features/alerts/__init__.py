"""What people do about any alert, who has been told of it, and the feed that others follow."""

from watchclock_timer.engine.feature import Feature

from . import commands, queries

FEATURE = Feature(
    commands=[
        commands.acknowledge,
        commands.acknowledge_all,
        commands.add_note,
        commands.remind,
        commands.record_receipts,
    ],
    queries={
        "feed": [queries.page_of_feed, queries.standing_alerts],
        "quick": [queries.critical],
        "history": [queries.page_of_alerts],
    },
    topics=[queries.ALERT_STATE],
)
