"""Which targets an alert goes to. Routing only ever adds targets; `owed.py` says what each is sent."""

from collections.abc import Container, Iterable
from dataclasses import replace

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.site.model import Target
from watchclock_shared.vocabulary import SEVERITIES

from .model import Delivery, Notice, is_own


def new_delivery(alert: Alert, targets: Iterable[Target], is_new: bool, now: int) -> Delivery:
    """The delivery of an alert that we have no record of.

    `is_new` if we have just read of its opening. If not, it is older than our database, or we have finished
    with it and forgotten it, and the ledger's word on who was told stands in for our own.
    """
    delivery = Delivery(alert, heard_at=now, notices=_notices_from_ledger(alert, now))
    nobody_was_told = alert.status == "open" and not alert.told
    if is_new or nobody_was_told:
        return _routed(delivery, targets)
    if alert.status == "resolved":
        return delivery
    if alert.seeded:
        # It gets no first push, but someone may yet ask to be reminded of it.
        return _routed(delivery, targets)
    # It has been told or acknowledged, so only an escalation can still be owed.
    return _routed(delivery, [target for target in targets if target.after])


def after_alert_changed(delivery: Delivery, alert: Alert, targets: Iterable[Target], now: int) -> Delivery:
    before = delivery.alert
    delivery = replace(delivery, alert=alert)
    if has_risen(before, alert):
        notices = {target: _after_rise(notice) for target, notice in delivery.notices.items()}
        return _routed(replace(delivery, heard_at=now, notices=notices), targets)
    if before.reason == "removed" and alert.reason is None:
        # Its subject is back in the site file. Whoever heard that it was over is owed its real end too.
        notices = {target: replace(notice, knows_over=False) for target, notice in delivery.notices.items()}
        return replace(delivery, notices=notices)
    if alert.reason != before.reason:
        # It has ended, or was withdrawn after it had ended. A push that says so is due from now.
        return replace(delivery, heard_at=now)
    # A target that was added since the alert opened may be the only one that can remind.
    if alert.severity != before.severity or (alert.remind_seconds and not before.remind_seconds):
        return _routed(delivery, targets)
    return delivery


def has_risen(before: Alert, after: Alert) -> bool:
    """Whether an alert has become more severe.

    A new `raised_at` is not enough, since the timer dates its alerts anew when the clock is set.
    """
    if after.raised_at is None:
        return False
    if before.raised_at is None or SEVERITIES.index(after.severity) > SEVERITIES.index(before.severity):
        return True
    # It may have fallen and risen again unseen. Only a rise clears the list of who was told.
    return after.raised_at != before.raised_at and bool(before.told) and not after.told


def with_still_owed(delivery: Delivery, still_owed: Container[str], targets: Iterable[Target]) -> Delivery:
    """Adds the targets that a lost database had yet to tell."""
    return _routed(delivery, [target for target in targets if target.id in still_owed])


def after_site_changed(delivery: Delivery, targets: Iterable[Target]) -> Delivery:
    """Adds any new target to an alert that nobody has been told of. It is not owed the whole backlog."""
    someone_was_told = any(notice.told_at for notice in delivery.notices.values())
    if delivery.alert.status == "open" and not someone_was_told:
        return _routed(delivery, targets)
    return delivery


def outlives_ledger(alert: Alert, standing_ids: Container[str]) -> bool:
    """Whether to go on delivering an alert after the ledger was replaced, as it is by a restore.

    One that stood in the old ledger, and is not in the new, would never resolve.
    """
    return alert.id in standing_ids or alert.status == "resolved" or is_own(alert)


def _after_rise(notice: Notice) -> Notice:
    was_told = notice.told_at is not None or notice.told_before_rise
    return Notice(unanswered=notice.unanswered, told_before_rise=was_told)


def _notices_from_ledger(alert: Alert, now: int) -> dict[str, Notice]:
    return {
        target: Notice(
            told_at=now,
            knows_over=alert.status == "resolved",
            knows_withdrawn=target in alert.told_withdrawn,
        )
        for target in alert.told
    }


def _routed(delivery: Delivery, targets: Iterable[Target]) -> Delivery:
    for target in targets:
        if target.takes_alert(delivery.alert) and target.id not in delivery.notices:
            delivery = delivery.with_notice(target.id, Notice())
    return delivery
