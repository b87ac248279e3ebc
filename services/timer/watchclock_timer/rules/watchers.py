"""What a watcher's report changes, and when a watcher counts as stopped."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from watchclock_shared.features.watchers.alerts import ConditionReported, WatcherSilent
from watchclock_shared.features.watchers.records import Condition
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.instants import with_repeated_hour
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.decisions import Open, Resolve, Restate, Wait

from .silence import silent_from
from .site_terms import WatcherTerms
from .states import Firing, WatcherState


def after_report(state: WatcherState, claimed: int | None, arrival: int) -> WatcherState | None:
    """None if the report is older than the last one, and so changes nothing."""
    # A report dated in the future would shut out every one until then.
    time = arrival if claimed is None else min(claimed, arrival)
    if time < state.last_time:
        return None
    return replace(state, last_arrival=arrival, last_time=time, sends_webhooks=False, firings={})


def after_webhook(state: WatcherState, firings: dict[str, Firing], arrival: int) -> WatcherState:
    last_arrival = max(state.last_arrival or 0, arrival)
    return replace(state, last_arrival=last_arrival, sends_webhooks=True, firings=firings)


def facts_of(condition: Condition, watcher_name: str) -> ConditionReported:
    return ConditionReported(
        watcher_name=watcher_name, key=condition.key, title=condition.title, detail=condition.detail
    )


def reconcile(
    condition: Condition | None, standing: Alert | None, watcher_name: str, is_seed: bool, now: int
) -> Open | Restate | Resolve | Wait:
    """For one key. `condition` is None if the report does not list it."""
    if condition is None:
        return Resolve("gone")
    facts = facts_of(condition, watcher_name)
    if standing is None:
        return Open(facts, since=now, severity=condition.severity, seeded=is_seed)
    known = standing.facts
    severity_changed = standing.severity != condition.severity
    if facts == known and not severity_changed:
        return Wait("it is already known")
    # A detail such as "expires in 12 days" changes daily, and is not news.
    if facts.title is not None:
        retitled = facts.title != standing.title
    elif isinstance(known, ConditionReported):
        retitled = known.title is not None or known.watcher_name != watcher_name
    else:
        retitled = False
    return Restate(facts, standing.since, is_news=severity_changed or retitled, severity=condition.severity)


def silence(
    state: WatcherState, terms: WatcherTerms, not_listening: list[Span], zone: ZoneInfo, now: int
) -> Open | Resolve | Wait:
    """Alertmanager and Grafana send nothing while all is well, so their quiet is no fault unless asked.

    A watcher that has never sent anything may be of either sort, and is taken for a script. That is right
    for a webhook too, since nothing has yet shown that its address works.
    """
    if state.sends_webhooks and not terms.silent_after_is_written:
        return Resolve("removed")  # one can stand only if `silent_after` has just left the site file
    deadline = silent_from(
        state.quiet_since,
        allowed=with_repeated_hour(terms.silent_after, state.quiet_since, zone),
        hours=[Duty()],
        zone=zone,
        not_listening=not_listening,
    )
    if deadline > now:
        return Wait("it has not been quiet for too long", until=deadline)
    facts = WatcherSilent(watcher_name=terms.name, last_report_at=state.last_arrival)
    return Open(facts, since=state.quiet_since)


def after_return(state: WatcherState, removed_at: int, now: int) -> WatcherState:
    """Its reports were refused while it was out of the site file, so that time is not held against it."""
    return replace(state, since=min(state.quiet_since + now - removed_at, now), removed_at=None)
