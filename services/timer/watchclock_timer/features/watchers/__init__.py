"""Scripts that report everything that is wrong now, and webhooks that tell of some of it."""

from watchclock_shared.features.watchers.messages import AskWatchers
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .monitor import Watchers
from .queries import page_of_watchers
from .store import WatcherStates

FEATURE = Feature(
    stores=[WatcherStates], monitors=[Watchers], queries=[Query("quick", AskWatchers, page_of_watchers)]
)
