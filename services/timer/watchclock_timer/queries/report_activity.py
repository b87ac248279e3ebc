"""Gathers the released entries for the patrol report, and what the log of a shift or a day needs."""

from dataclasses import replace

from watchclock_shared.features import CLIENTS_LOG_RULES
from watchclock_shared.features.book.messages import Entry
from watchclock_shared.features.history.messages import AlertFilter, Filter
from watchclock_shared.features.reports.messages import DailyActivity, ReleasedEntry
from watchclock_shared.features.rounds.messages import route_of
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.wire import decode
from watchclock_shared.time.durations import HOUR
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.rules.for_the_client import logged_alert, released_entry, time_on_duty
from watchclock_timer.store.shifts import ShiftStore
from watchclock_timer.store.timeline import Timeline

from .report_scope import Scope
from .timeline import search_for

LONGEST_DAY = 25 * HOUR  # when the clocks go back
MOST_ALERTS = 500


def released_entries(
    snapshot: Snapshot, period: Span, scope: Scope, route: str | None, guard: str | None
) -> list[ReleasedEntry]:
    """In the order in which they happened. `guard` is a person's id."""
    book = snapshot.ledger[EntryStore]

    def is_wanted(entry: Entry) -> bool:
        is_of_its_round = entry.round is not None and route_of(entry.round) == route
        is_here = route is None or is_of_its_round or entry.checkpoint in scope.schedules
        return is_here and guard in (None, entry.by_id)

    found = filter(is_wanted, book.during(period, released_only=True))
    return [
        released_entry(entry, is_released=lambda number: book.get(number).released)
        for entry in sorted(found, key=lambda entry: (entry.happened_at, entry.number))
    ]


def daily_activity(
    snapshot: Snapshot, period: Span, route: str | None, has_entries: bool
) -> DailyActivity | None:
    """None for a longer period, and for a site that has no use for it."""
    start, end = period
    if end - start > LONGEST_DAY:
        return None
    site = snapshot.site
    shifts = snapshot.ledger[ShiftStore].during(period)
    is_sent_daily = any(each.every in ("shift", "day") for each in site.reports)
    if not (shifts or has_entries or site.settings.staffed or is_sent_daily):
        return None
    search = search_for(snapshot, Filter(route=route, start=start, end=end), AlertFilter())
    search = replace(search, only_rules=CLIENTS_LOG_RULES)
    newest_first = Timeline(snapshot).find("alert", search, past=None, limit=MOST_ALERTS + 1)
    alerts = [decode(Alert, found.row.data) for found in reversed(newest_first[:MOST_ALERTS])]
    return DailyActivity(
        shifts=list(map(time_on_duty, shifts)),
        alerts=list(map(logged_alert, alerts)),
        has_more_alerts=len(newest_first) > MOST_ALERTS,
    )
