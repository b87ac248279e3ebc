"""What the timer remembers of watchers."""

from watchclock_timer.engine.ledger.store import StateStore

from .rules import WatcherState


class WatcherStates(StateStore[WatcherState]):
    """What each watcher last said, by its id."""

    kind = "watcher"
