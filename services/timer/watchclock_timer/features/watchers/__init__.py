"""Scripts that report everything that is wrong now, and webhooks that tell of some of it."""

from watchclock_timer.engine.feature import Feature

from . import queries
from .monitor import Watchers
from .store import WatcherStates

FEATURE = Feature(stores=[WatcherStates], monitors=[Watchers], queries={"quick": [queries.page_of_watchers]})
