"""Carries out the rules' decisions. Every change that others should hear of goes into the numbered feed."""

from collections.abc import Collection
from typing import assert_never

from watchclock_shared.features import TRAITS, Rule
from watchclock_shared.frozen import replace
from watchclock_shared.messages.alerts import Alert, Change, worded
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.messages.wire import decode, encode_for_storage
from watchclock_shared.vocabulary import SEVERITIES, Reason, Status

from .context import Context
from .decisions import FLAPPING_WINDOW, Join, Open, Resolve, Restate, is_flapping, with_reason, with_severity

FLAPPING = "faults that keep coming back"
"""The name of the monitor that ends a flapping alert."""


def carry_out(
    context: Context,
    rule: Rule,
    subject: str,
    decision: Open | Restate | Join | Resolve,
    at: int | None = None,
) -> None:
    """Makes the change to an alert that a rule decided on. It is dated `at`, or by the time being judged."""
    at = at or context.now
    if isinstance(decision, Open | Restate):
        # A value of the wrong type would be stored without complaint, and then break every later read.
        decode(type(decision.facts), encode_for_storage(decision.facts))
    standing = context.ledger.alerts.standing(rule).get(subject)
    if isinstance(decision, Open):
        if standing and standing.flapping:
            back_again = with_fault_back(context, replace(standing, facts=decision.facts), decision.since)
            _join(context, back_again, Join(standing.merges_until, standing.severity), at)
            return
        if standing and decision.replaces:
            _resolve(context, standing, decision.replaces, at)
        if standing is None or decision.replaces:
            _open(context, rule, subject, decision, at)
        return
    if standing is None:
        return
    match decision:
        case Restate():
            _restate(context, standing, decision, at)
        case Join():
            _join(context, standing, decision, at)
        case Resolve() if (
            standing.flapping and decision.reason != "removed" and not decision.even_if_flapping
        ):
            if standing.well_since is None:
                save_quietly(context, replace(standing, well_since=at))
                context.wake(FLAPPING, flapping_subject(standing))
        case Resolve():
            _resolve(context, replace(standing, facts=decision.facts or standing.facts), decision.reason, at)
        case _:
            assert_never(decision)


def withdraw(context: Context, standing: Alert, by: Visit | None) -> None:
    """Ends an alert that has turned out to be wrong. `by` is the check-in that showed it, if one did."""
    _resolve(context, standing, "withdrawn", context.now, by)


def reinstate(context: Context, rules: Collection[Rule], owner: str, removed_at: int, at: int) -> list[Alert]:
    """Has the alerts stand again that ended only because `owner`, which is back, had left the site file."""
    reinstated = []
    for removed in context.ledger.alerts.removed_since(rules, owner, removed_at):
        if removed.subject not in context.ledger.alerts.standing(removed.rule):
            status: Status = "acked" if removed.acked_at else "notified" if removed.told else "open"
            alert = replace(removed, status=status, reason=None, resolved_at=None)
            save(context, alert, "update", at)
            reinstated.append(alert)
            if alert.flapping:
                context.wake(FLAPPING, flapping_subject(alert))
    return reinstated


def with_fault_back(context: Context, alert: Alert, since: int) -> Alert:
    """The alert, knowing that its fault has come back, if it is flapping and all was well."""
    if alert.well_since is None:
        return alert
    context.wake(FLAPPING, flapping_subject(alert))
    return replace(alert, well_since=None, unwell_since=since)


def flapping_subject(alert: Alert) -> str:
    return f"{alert.rule} {alert.subject}"


def save(context: Context, alert: Alert, change: Change, at: int) -> None:
    ledger = context.ledger
    alert = worded(alert, context.site.zone, at)
    as_json = encode_for_storage(alert)
    sequence = ledger.head.next_sequence
    ledger.head = replace(ledger.head, sequence=sequence, next_sequence=sequence + 1)
    ledger.alerts.put(alert, as_json)
    entry_id = f"{context.epoch}-{sequence}"
    ledger.feed.add(sequence=sequence, entry_id=entry_id, change=change, at=at, alert_json=as_json)
    context.touch("alerts", alert.id)


def save_quietly(context: Context, alert: Alert) -> None:
    """Stores a change that is not worth an entry in the feed."""
    context.ledger.alerts.put(worded(alert, context.site.zone, context.now))
    context.touch("alerts", alert.id, urgent=False)


def new_alert(context: Context, rule: Rule, subject: str, decision: Open, at: int) -> Alert:
    """An alert with the next number, which has yet to be saved."""
    ledger = context.ledger
    ledger.head = replace(ledger.head, last_alert=ledger.head.last_alert + 1)
    flapping = decision.may_flap and is_flapping(
        ledger.alerts.opened_since(rule, subject, at - FLAPPING_WINDOW)
    )
    return Alert(
        id=f"{ledger.head.last_alert}-{context.epoch}",
        rule=rule,
        subject=subject,
        facts=decision.facts,
        title="",  # saving words it
        detail="",
        unconfirmed=decision.facts.is_unconfirmed(),
        severity=decision.severity or TRAITS[rule].severity,
        status="open",
        opened_at=at,
        since=decision.since,
        escalate_from=decision.escalate_from or at,
        picture=decision.picture,
        merges_until=decision.merges_until,
        flapping=flapping,
        unwell_since=decision.since if flapping else None,
    )


def _open(context: Context, rule: Rule, subject: str, decision: Open, at: int) -> None:
    alert = new_alert(context, rule, subject, decision, at)
    if alert.flapping:
        context.wake(FLAPPING, flapping_subject(alert))
    if decision.seeded:
        save_quietly(context, replace(alert, status="acked", seeded=True, acked_at=at, escalates=False))
    else:
        save(context, alert, "open", at)


def _restate(context: Context, alert: Alert, decision: Restate, at: int) -> None:
    restated = replace(
        with_severity(alert, decision.severity or alert.severity, at),
        facts=decision.facts,
        unconfirmed=decision.facts.is_unconfirmed(),
        since=decision.since,
    )
    if decision.is_news:
        save(context, restated, "update", at)
    else:
        save_quietly(context, restated)


def _join(context: Context, alert: Alert, decision: Join, at: int) -> None:
    alert = with_fault_back(context, alert, at)
    joined = replace(alert, count=alert.count + 1, merges_until=decision.merges_until)
    if SEVERITIES.index(decision.severity) > SEVERITIES.index(alert.severity):
        save(context, with_severity(joined, decision.severity, at), "update", at)
    else:
        save_quietly(context, joined)


def _resolve(context: Context, alert: Alert, reason: Reason, at: int, by: Visit | None = None) -> None:
    # People act by the clock, which is ahead of the time being judged while there is a backlog.
    resolved_at = max(at, alert.opened_at, alert.acked_at or 0)
    resolved = replace(alert, status="resolved", resolved_at=resolved_at)
    save(context, with_reason(resolved, reason, resolved_at, by), "resolve", resolved_at)
