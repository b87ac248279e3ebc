"""Scripts and webhooks that report problems of their own."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import ConditionReported, WatcherSilent
from .records import WatcherReport, WatcherWebhook

FEATURE = Feature(
    rules={
        "signal": Traits(
            label=later("Watcher's report"),
            severity_varies=True,
            guard_stops_escalation=True,
            is_undated=True,
        ),
        "watcher_silent": Traits(label=later("Watcher stopped"), guard_stops_escalation=True),
    },
    facts=[ConditionReported, WatcherSilent],
    records=[WatcherReport, WatcherWebhook],
)
