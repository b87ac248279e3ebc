"""Deletes what is past keeping, a little at a time, so that judging never waits long."""

from collections.abc import Iterator
from dataclasses import replace

from watchclock_shared.time.durations import DAY

from .context import Context
from .rules.retention import horizon
from .store.ledger import Ledger

KEEP_FEED = 30 * DAY
_EPOCHS_KEPT = 20
_CHECKPOINTS_AT_ONCE = 100


def prune(context: Context) -> Iterator[None]:
    """Commit at each yield."""
    ledger = context.ledger
    settings = context.site.settings
    head = ledger.head
    recent_epochs = dict(list(head.confirmed.items())[-_EPOCHS_KEPT:])
    ledger.head = replace(head, confirmed=recent_epochs)
    outages = ledger.stretches.outages_latest_first()
    history_horizon = horizon(settings.keep_history, outages, context.now)
    events_horizon = horizon(settings.keep_events, outages, context.now)
    feed_horizon = horizon(KEEP_FEED, outages, context.now)

    if history_horizon > max(head.kept_since, head.began_at):
        ledger.head = replace(ledger.head, kept_since=history_horizon)
        yield from _prune_history(ledger, history_horizon)
    while ledger.events.prune_some(events_horizon) or ledger.set_aside.prune_some(events_horizon):
        yield
    while last_pruned := ledger.feed.prune_some(feed_horizon, ledger.head.published):
        ledger.head = replace(ledger.head, feed_pruned_to=last_pruned)
        yield
    _prune_sources(ledger, events_horizon)
    context.forget_site_files_before(events_horizon)


def _prune_history(ledger: Ledger, before: int) -> Iterator[None]:
    for count, checkpoint in enumerate(list(ledger.schedules.all), 1):
        ledger.visits.prune(checkpoint, before)
        if count % _CHECKPOINTS_AT_ONCE == 0:
            yield
    ledger.rounds.prune(before)
    # A lapse that reaches past the horizon may be worked out again, and then needs its evidence.
    oldest_lapse = ledger.lapses.prune(before)
    # A round's verdict is worked out whenever it is read, from evidence that starts before it opens.
    early = max((plan.longest_early for plan in ledger.plans.all.values()), default=0)
    evidence_needed_since = min(oldest_lapse, before - early)
    ledger.stretches.prune(evidence_needed_since)
    ledger.mutes.prune(evidence_needed_since)
    ledger.excuses.prune(evidence_needed_since)
    ledger.alerts.prune(before)
    ledger.shifts.prune(evidence_needed_since)
    ledger.reasons.prune(evidence_needed_since)
    ledger.sent_reports.prune(before)
    while ledger.entries.prune_some(before):
        yield
    while ledger.actions.prune_some(before) or ledger.answers.prune_some(before):
        yield


def _prune_sources(ledger: Ledger, before: int) -> None:
    for key, source in list(ledger.sources.all.items()):
        if source.last_at < before:
            ledger.sources.remove(key)
