"""Deletes what is past keeping, a little at a time, so that judging never waits long."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from watchclock_shared.time.durations import DAY
from watchclock_shared.time.spans import Span

from .context import Context
from .ledger.store import Horizons, Store

KEEP_FEED = 30 * DAY
_EPOCHS_KEPT = 20
_LONG_WEEKEND = 3 * DAY
_TIME_TO_NOTICE = 7 * DAY


def prune(context: Context, stores: Sequence[type[Store]]) -> Iterator[object]:
    """Has each store prune itself. Commit at each yield."""
    ledger = context.ledger
    settings = context.site.settings
    head = ledger.head
    ledger.head = replace(head, confirmed=dict(list(head.confirmed.items())[-_EPOCHS_KEPT:]))
    outages = ledger.stretches.outages_latest_first()
    history = horizon(settings.keep_history, outages, context.now)
    if history > max(head.kept_since, head.began_at):
        ledger.head = replace(ledger.head, kept_since=history)
    else:
        history = 0
    horizons = Horizons(
        history=history,
        evidence=min(ledger[store].evidence_needed_from(history) for store in stores),
        events=horizon(settings.keep_events, outages, context.now),
        feed=horizon(KEEP_FEED, outages, context.now),
    )
    for store in stores:
        yield from ledger[store].prune(horizons)


def horizon(keep: int, outages: Sequence[Span], now: int) -> int:
    """The time before which something that is kept for `keep` is old enough to delete.

    `outages` are ingest's, latest first. An outage's length is only the computer's word, and a clock that is
    a year ahead must not cost a year of history. So one counts only if it is short, and nobody has corrected
    the clock in the week since.
    """
    oldest = now - keep
    for start, end in outages:
        if end <= oldest:
            break
        if end - start > _LONG_WEEKEND or now - end < _TIME_TO_NOTICE:
            oldest -= end - start
    return oldest
