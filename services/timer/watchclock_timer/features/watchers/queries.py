"""How watchers stand now."""

from collections import Counter
from collections.abc import Collection
from functools import partial

from watchclock_shared.features.watchers.messages import AskWatchers, WatcherView
from watchclock_shared.messages.question import Page
from watchclock_timer.engine.queries import Snapshot, page_of_ids

from .store import WatcherStates


def page_of_watchers(snapshot: Snapshot, ask: AskWatchers) -> Page[WatcherView]:
    return page_of_ids(snapshot.site.watcher, ask, partial(watcher_views, snapshot))


def watcher_views(snapshot: Snapshot, names: Collection[str]) -> list[WatcherView]:
    if not names:
        return []
    ledger = snapshot.ledger
    silent = ledger.alerts.standing_subjects("watcher_silent")
    conditions = Counter(subject.partition("/")[0] for subject in ledger.alerts.standing_subjects("signal"))
    return [
        WatcherView(
            id=name,
            name=snapshot.site.watcher[name].label,
            silent=name in silent,
            last_report_at=state.last_arrival,
            conditions=conditions[name],
        )
        for name in names
        if (state := ledger[WatcherStates].get(name))
    ]
