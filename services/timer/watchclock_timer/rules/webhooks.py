"""What a webhook from Alertmanager or Grafana changes. It tells of some alerts, and nothing of the rest."""

from dataclasses import replace
from typing import NamedTuple

from watchclock_shared.features.watchers.records import AlertGroup, Condition, GroupedAlert
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_timer.engine.decisions import Open, Resolve, Restate, Wait

from .states import Firing
from .watchers import facts_of, reconcile

LATE_RETRIES_WITHIN = 2 * MINUTE
"""For this long after an alert's end, word that it is firing is taken for a retry that was overtaken. It
cannot be longer: when Prometheus is cut off for a while, an alert ends and comes back with its old start."""
TEST_STANDS_FOR = 5 * MINUTE
"""Grafana never resolves its test notification."""
ABANDONED_AFTER = 7 * DAY
"""No end is sent for an alert that is silenced, or if `send_resolved` is off. One that still fires is
repeated every 4 hours by default."""


class Change(NamedTuple):
    decision: Open | Restate | Resolve | Wait
    firing: Firing | None  # what to remember of this key from now on


def hear(
    sent: GroupedAlert, group: str, known: Firing | None, standing: Alert | None, watcher_name: str, now: int
) -> Change:
    """For one alert in a webhook that arrived at `now`."""
    if known and now < known.heard_at:
        return Change(Wait("a later webhook has been judged already"), known)
    if not sent.firing:
        return _hear_end(sent, group, known, now)
    heard = Firing(group=group, started=sent.started, heard_at=now, is_test=sent.is_test)
    if known and _is_late_retry(sent, known, now):
        return Change(Wait("it is a late retry of an alert that has ended"), known)
    if known is None or standing is None:
        return Change(reconcile(sent.condition, standing, watcher_name, is_seed=False, now=now), heard)
    if _is_before(sent.started, known.started):
        return Change(Wait("it speaks of an earlier start"), replace(known, heard_at=now))
    if _is_before(known.started, sent.started):
        return Change(_fired_again(sent, standing, watcher_name, now), heard)
    return Change(reconcile(sent.condition, standing, watcher_name, is_seed=False, now=now), heard)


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


def with_no_word(known: Firing, standing: Alert | None, now: int) -> Change:
    """What the passing of time does to a key."""
    if standing is None:
        forget_at = known.heard_at + LATE_RETRIES_WITHIN + 1
        if now < forget_at:
            return Change(Wait("a retry may still come", until=forget_at), known)
        return Change(Wait("it is over"), None)
    ends_at = known.heard_at + (TEST_STANDS_FOR if known.is_test else ABANDONED_AFTER)
    if now < ends_at:
        return Change(Wait("it may still be firing", until=ends_at), known)
    if standing.acked_at is None and not known.is_test:
        # The sender may have died with the problem still there, so somebody must have seen the alert.
        return Change(Wait("nobody has acknowledged it", until=now + HOUR), known)
    return Change(Resolve("gone"), None)


def _hear_end(sent: GroupedAlert, group: str, known: Firing | None, now: int) -> Change:
    if known and _is_before(sent.started, known.started) and not _is_before(known.started, sent.ended):
        return Change(Wait("it is a late retry of an earlier end"), known)
    if sent.started is None:
        return Change(Resolve("gone"), None)  # with no start, a late retry could not be recognised
    started = max(sent.started, (known and known.started) or 0)
    return Change(Resolve("gone"), Firing(group=group, started=started, heard_at=now, ended=True))


def _is_late_retry(sent: GroupedAlert, known: Firing, now: int) -> bool:
    has_just_ended = known.ended and now - known.heard_at <= LATE_RETRIES_WITHIN
    return has_just_ended and sent.started is not None and not _is_before(known.started, sent.started)


def _fired_again(sent: GroupedAlert, standing: Alert, watcher_name: str, now: int) -> Open:
    """It ended without our being told, and has come back. That is a new alert, and is pushed."""
    return Open(
        facts_of(sent.condition, watcher_name),
        since=now,
        severity=sent.condition.severity,
        replaces="superseded",
        escalate_from=standing.escalate_from if standing.acked_at is None else None,
    )


def _is_before(one: int | None, other: int | None) -> bool:
    """For times by the sender's clock, which are compared only with each other and may be missing."""
    return one is not None and other is not None and one < other
