"""What a script's report or a webhook changes, and when a watcher counts as stopped.

A report lists everything that is wrong now. A webhook, from Alertmanager or Grafana, tells of some alerts and
nothing of the rest.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple
from zoneinfo import ZoneInfo

from watchclock_shared.features.watchers.alerts import ConditionReported, WatcherSilent
from watchclock_shared.features.watchers.records import AlertGroup, Condition, GroupedAlert
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.text.names import isolated
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.instants import with_repeated_hour
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.decisions import Open, Resolve, Restate, Wait
from watchclock_timer.features.devices.rules.silence import silent_from
from watchclock_timer.features.site_file.rules import WatcherTerms

LATE_RETRIES_WITHIN = 2 * MINUTE
"""For this long after an alert's end, word that it is firing is taken for a retry that was overtaken. It
cannot be longer: when Prometheus is cut off for a while, an alert ends and comes back with its old start."""
TEST_STANDS_FOR = 5 * MINUTE
"""Grafana never resolves its test notification."""
ABANDONED_AFTER = 7 * DAY
"""No end is sent for an alert that is silenced, or if `send_resolved` is off. One that still fires is
repeated every 4 hours by default."""


@dataclass(frozen=True)
class Firing:
    """The last that a webhook said of one key."""

    group: str
    started: int | None  # by the sender's clock, so a correction of ours must not move it
    heard_at: Stamp
    ended: bool = False
    is_test: bool = False


@dataclass(frozen=True)
class WatcherState:
    """What a watcher last sent. `last_time` is what that claimed, and `last_arrival` is when it came."""

    since: Stamp
    last_arrival: Stamp | None = None
    last_time: Stamp = 0
    removed_at: Stamp | None = None  # when it left the site file, to which it may return
    sends_webhooks: bool = False  # the last that it sent was a webhook, and not a script's report
    firings: dict[str, Firing] = field(default_factory=dict)  # by key

    @property
    def quiet_since(self) -> int:
        return max(self.since, self.last_arrival or 0)


def after_report(state: WatcherState, claimed: int | None, arrival: int) -> WatcherState | None:
    """The state after a report, or None if that is older than the last one and so changes nothing."""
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
    """Decides what a report does to one key's alert. `condition` is None if the report does not list it."""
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
        retitled = isolated(facts.title) != standing.title
    elif isinstance(known, ConditionReported):
        retitled = known.title is not None or known.watcher_name != watcher_name
    else:
        retitled = False
    return Restate(facts, standing.since, is_news=severity_changed or retitled, severity=condition.severity)


def silence(
    state: WatcherState, terms: WatcherTerms, not_listening: list[Span], zone: ZoneInfo, now: int
) -> Open | Resolve | Wait:
    """Decides whether a watcher has stopped.

    Alertmanager and Grafana send nothing while all is well, so their quiet is no fault unless asked. A
    watcher that has never sent anything may be of either sort, and is taken for a script. That is right for a
    webhook too, since nothing has yet shown that its address works.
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
    """The state of one that is back in the site file. Its time away is not held against it."""
    return replace(state, since=min(state.quiet_since + now - removed_at, now), removed_at=None)


class KeyChange(NamedTuple):
    decision: Open | Restate | Resolve | Wait
    firing: Firing | None  # what to remember of this key from now on


def hear_webhook_alert(
    sent: GroupedAlert, group: str, known: Firing | None, standing: Alert | None, watcher_name: str, now: int
) -> KeyChange:
    """Decides what one alert in a webhook that arrived at `now` does to its key."""
    if known and now < known.heard_at:
        return KeyChange(Wait("a later webhook has been judged already"), known)
    if not sent.firing:
        return _hear_end(sent, group, known, now)
    heard = Firing(group=group, started=sent.started, heard_at=now, is_test=sent.is_test)
    if known and _is_late_retry(sent, known, now):
        return KeyChange(Wait("it is a late retry of an alert that has ended"), known)
    if known is None or standing is None:
        return KeyChange(reconcile(sent.condition, standing, watcher_name, is_seed=False, now=now), heard)
    if _is_before(sent.started, known.started):
        return KeyChange(Wait("it speaks of an earlier start"), replace(known, heard_at=now))
    if _is_before(known.started, sent.started):
        return KeyChange(_fired_again(sent, standing, watcher_name, now), heard)
    return KeyChange(reconcile(sent.condition, standing, watcher_name, is_seed=False, now=now), heard)


def alerts_in(group: AlertGroup, firings: dict[str, Firing]) -> list[GroupedAlert]:
    """Those that it names. If it has resolved as a whole, also the ends that it had no room to name."""
    if not group.rest_resolved:
        return group.alerts
    named = {alert.condition.key for alert in group.alerts}
    unnamed = [
        GroupedAlert(Condition(key), firing=False, started=known.started)
        for key, known in firings.items()
        if known.group == group.id and key not in named
    ]
    return [*group.alerts, *unnamed]


def with_no_word(known: Firing, standing: Alert | None, now: int) -> KeyChange:
    """What the passing of time does to a key."""
    if standing is None:
        forget_at = known.heard_at + LATE_RETRIES_WITHIN + 1
        if now < forget_at:
            return KeyChange(Wait("a retry may still come", until=forget_at), known)
        return KeyChange(Wait("it is over"), None)
    ends_at = known.heard_at + (TEST_STANDS_FOR if known.is_test else ABANDONED_AFTER)
    if now < ends_at:
        return KeyChange(Wait("it may still be firing", until=ends_at), known)
    if standing.acked_at is None and not known.is_test:
        # The sender may have died with the problem still there, so somebody must have seen the alert.
        return KeyChange(Wait("nobody has acknowledged it", until=now + HOUR), known)
    return KeyChange(Resolve("gone"), None)


def _hear_end(sent: GroupedAlert, group: str, known: Firing | None, now: int) -> KeyChange:
    if known and _is_before(sent.started, known.started) and not _is_before(known.started, sent.ended):
        return KeyChange(Wait("it is a late retry of an earlier end"), known)
    if sent.started is None:
        return KeyChange(Resolve("gone"), None)  # with no start, a late retry could not be recognised
    started = max(sent.started, (known and known.started) or 0)
    return KeyChange(Resolve("gone"), Firing(group=group, started=started, heard_at=now, ended=True))


def _is_late_retry(sent: GroupedAlert, known: Firing, now: int) -> bool:
    has_just_ended = known.ended and now - known.heard_at <= LATE_RETRIES_WITHIN
    return has_just_ended and sent.started is not None and not _is_before(known.started, sent.started)


def _fired_again(sent: GroupedAlert, standing: Alert, watcher_name: str, now: int) -> Open:
    """Opens a new alert for one that ended without our being told, and has come back."""
    return Open(
        facts_of(sent.condition, watcher_name),
        since=now,
        severity=sent.condition.severity,
        replaces="superseded",
        escalate_from=standing.escalate_from if standing.acked_at is None else None,
    )


def _is_before(one: int | None, other: int | None) -> bool:
    """Compares two times by the sender's clock, either of which may be missing."""
    return one is not None and other is not None and one < other
