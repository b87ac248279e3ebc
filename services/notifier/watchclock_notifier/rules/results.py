"""What trying a push does to a notice, and which results the ledger is told of."""

from dataclasses import replace

from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.messages.alerts import Alert, ReceiptOutcome

from .model import Notice, PushItem, PushKind, is_own

_SUCCESSES: dict[PushKind, ReceiptOutcome] = {
    "first": "told",
    "reminder": "reminded",
    "clear": "told_clear",
    "withdrawal": "told_withdrawn",
}


def after_start(notice: Notice) -> Notice:
    """Counts a first push as it starts, since a crash in mid-send leaves one that may have arrived."""
    if notice.told_at is None:
        return replace(notice, unanswered=notice.unanswered + 1)
    return notice


def after_result(notice: Notice, item: PushItem, result: PushResult, longest_retry: int, now: int) -> Notice:
    """The notice once a push has come back.

    `item` has the alert as it stood when the push was worded, which is all that the target knows.
    """
    if result.error is None:
        return replace(
            without_failures(notice),
            told_at=now,
            knows_over=item.alert.status == "resolved",
            knows_withdrawn=item.kind == "withdrawal",
        )
    if notice.told_at is None and not result.uncertain:
        notice = replace(notice, unanswered=max(notice.unanswered - 1, 0))
    # A pause longer than any retry was time switched off, or a leap of the clock. That must not count
    # as trying, or a computer that was off for a weekend would give up at its first failure.
    since_last_failure = max(min(now - (notice.failed_at or now), longest_retry), 0)
    return replace(notice, failed_at=now, retried_for=notice.retried_for + since_last_failure)


def after_outdated_result(notice: Notice, result: PushResult) -> Notice:
    """The notice after a push that was on its way when the severity rose.

    The news of the rise is still owed.
    """
    if result.error is None:
        return replace(notice, told_before_rise=True)
    if notice.told_at is None and not result.uncertain:
        return replace(notice, unanswered=max(notice.unanswered - 1, 0))
    return notice


def receipt_time(alert: Alert, outdated: bool, now: int) -> int:
    """The time to put on a receipt.

    The timer takes a target for told of a rise only if the receipt is dated at the rise or after it.
    """
    if alert.raised_at is None:
        return now
    return min(now, alert.raised_at - 1) if outdated else max(now, alert.raised_at)


def without_failures(notice: Notice) -> Notice:
    return replace(notice, failed_at=None, retried_for=0)


def outcome_to_record(
    item: PushItem, result: PushResult, before: Notice, after: Notice
) -> ReceiptOutcome | None:
    """What the ledger is to be told of a push, if anything.

    Of a run of failures only the first and the last are recorded, or retries would fill the story.
    """
    if is_own(item.alert):
        return None
    if result.error is None:
        return _SUCCESSES[item.kind]
    if after.gave_up:
        return "gave_up"
    if before.failed_at is None:
        return "failed"
    return None
