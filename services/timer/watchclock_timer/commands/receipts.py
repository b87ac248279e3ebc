"""The notifier's receipts, which say who has been told of what."""

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Receipt, RecordReceipts
from watchclock_timer.engine.alerts import save, save_quietly
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.actions import Answer, StoredAction
from watchclock_timer.rules.acknowledging import with_receipt


def record_receipts(context: Context, message: RecordReceipts, now: int) -> None:
    """Notes who has been told of what, once for each of the notifier's receipts."""
    for receipt in message.receipts:
        if context.ledger.answers.get(receipt.id) is None:
            context.ledger.answers.add(receipt.id, Answer(), now)
            _record(context, receipt, now)


def _record(context: Context, receipt: Receipt, now: int) -> None:
    try:
        alert = context.ledger.alerts.get(receipt.alert)
    except Refusal:
        return  # the alert opened after the backup that this ledger was restored from
    action = StoredAction(
        by_person=False,
        at=receipt.at,
        author=receipt.target,
        author_id=f"target:{receipt.target}",
        kind=receipt.outcome,
        about=alert.title,
        text=receipt.error,
        alert=alert.id,
    )
    context.ledger.actions.add(action)
    changed = with_receipt(alert, receipt)
    if changed and receipt.outcome == "told" and changed.status != "resolved":
        save(context, changed, "update", now)
    elif changed:
        save_quietly(context, changed)
