"""Scripts that report everything that is wrong now, and webhooks that tell of some of it."""

from watchclock_shared.features.watchers.messages import AskWatchers
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query
from watchclock_timer.monitors.watchers import Watchers
from watchclock_timer.queries.current import page_of_watchers
from watchclock_timer.store.watchers import WatcherStates

FEATURE = Feature(
    stores=[WatcherStates], monitors=[Watchers], queries=[Query("quick", AskWatchers, page_of_watchers)]
)
