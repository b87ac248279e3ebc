"""When a press of the panic button is news, and when its alert ends."""

from dataclasses import replace

from watchclock_shared.features.panic.alerts import PanicPressed, Whereabouts
from watchclock_shared.messages.alerts import Alert
from watchclock_timer.engine.decisions import Join, Open, Resolve, Restate, Wait
from watchclock_timer.features.alarms.rules import CRITICAL_MERGE


def opening(press: PanicPressed, standing: Alert | None) -> Open | Join:
    """Opens an alert for a press, unless it follows an unanswered one closely and so joins that."""
    merges_until = press.arrived_at + CRITICAL_MERGE
    if standing and standing.acked_at is None and press.arrived_at <= (standing.merges_until or 0):
        return Join(merges_until, severity="critical")
    # If no supervisor answered the older alert, a newer one must not put off its escalation.
    escalate_from = standing.escalate_from if standing and standing.escalates else None
    return Open(
        press,
        since=press.pressed_at,
        replaces="superseded",
        escalate_from=escalate_from,
        merges_until=merges_until,
    )


def restating(alert: Alert, last_point: str | None, last_seen_at: int | None) -> Restate | Wait:
    """His phone may send the panic ahead of the scans that were waiting, and he may move on after it."""
    facts = alert.facts
    if not isinstance(facts, PanicPressed) or facts.last_seen_at == last_seen_at:
        return Wait("it still says where he was last")
    moved = replace(facts, last_point_name=last_point, last_seen_at=last_seen_at)
    return Restate(moved, since=alert.since, is_news=True)


def locating(alert: Alert, found: Whereabouts) -> Restate | None:
    """Gives the alert his phone's position, unless it has a later one."""
    facts = alert.facts
    if not isinstance(facts, PanicPressed) or (facts.whereabouts and facts.whereabouts.at >= found.at):
        return None
    return Restate(replace(facts, whereabouts=found), since=alert.since, is_news=True)


def ending(alert: Alert) -> Resolve | Wait:
    """Ends it once a supervisor has acknowledged. No scan does, since he may have been made to send one."""
    if alert.escalates:
        return Wait("no supervisor has acknowledged it")
    return Resolve("handled")
