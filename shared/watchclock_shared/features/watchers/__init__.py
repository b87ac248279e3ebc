"""Scripts and webhooks that report problems of their own."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import ConditionReported, WatcherSilent
from .records import WatcherReport, WatcherWebhook

FEATURE = Feature(
    rules={
        "signal": Traits(
            label=later("Watcher's report"),
            subject="`watcher/key`",
            opens_when="A watcher reports a new condition.",
            ends_as="`gone`, `superseded`",
            severity_varies=True,
            guard_stops_escalation=True,
            is_undated=True,
        ),
        "watcher_silent": Traits(
            label=later("Watcher stopped"),
            subject="watcher",
            opens_when="It stops reporting.",
            ends_as="`heard`",
            guard_stops_escalation=True,
        ),
    },
    facts=[ConditionReported, WatcherSilent],
    records=[WatcherReport, WatcherWebhook],
)
