"""Acknowledging alerts, adding notes, asking for reminders, and noting who has been told."""

from typing import NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.features import TRAITS, Deed
from watchclock_shared.features.alerts.messages import (
    Acknowledge,
    AcknowledgeAll,
    AddNote,
    Receipt,
    RecordReceipts,
    Remind,
)
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.question import Command
from watchclock_timer.engine.alerts import carry_out, save, save_quietly
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Resolve
from watchclock_timer.engine.ledger.actions import Answer, StoredAction
from watchclock_timer.engine.ledger.alerts import alert_number

from .rules import acknowledged, with_note, with_receipt, with_reminders


class RespondedTo(NamedTuple):
    """A notice that someone has acknowledged an alert, or added a note to it."""

    alert: Alert
    command: Command
    note: str | None
    at: int


def acknowledge(context: Context, command: Acknowledge, now: int) -> None:
    named = [context.ledger.alerts.get(alert_id) for alert_id in dict.fromkeys(command.alerts)]
    for alert in named:
        acknowledge_one(context, alert, command, now, command.note)


def acknowledge_all(context: Context, command: AcknowledgeAll, now: int) -> None:
    newest = context.ledger.alerts.get(command.up_to)
    for alert in context.ledger.alerts.all_standing():
        if alert.acked_at is None and alert_number(alert.id) <= alert_number(newest.id):
            acknowledge_one(context, alert, command, now, command.note)


def add_note(context: Context, command: AddNote, now: int) -> None:
    alert = with_note(context.ledger.alerts.get(command.alert), command, command.note, now)
    if alert is None:
        return
    save(context, alert, "update", now)
    record_action(context, command, "noted", now, about=alert.title, alert=alert, text=command.note)
    context.announce(RespondedTo(alert, command, command.note, now))


def remind(context: Context, command: Remind, now: int) -> None:
    alert = with_reminders(context.ledger.alerts.get(command.alert), command.every, context.site.targets, now)
    if alert is None:
        return
    save(context, alert, "update", now)
    deed: Deed = "asked_for_reminders" if command.every else "stopped_reminders"
    record_action(context, command, deed, now, about=alert.title, alert=alert, duration=command.every)


def acknowledge_one(
    context: Context, before: Alert, command: Command, now: int, note: str | None = None
) -> None:
    alert = acknowledged(before, command, note, now)
    if alert is None:
        return
    save(context, alert, "ack", now)
    record_action(context, command, "acknowledged", now, about=alert.title, alert=alert, text=note)
    context.announce(RespondedTo(alert, command, note, now))
    if alert.status == "resolved":
        return
    if TRAITS[alert.rule].ends_when_acknowledged:
        carry_out(context, alert.rule, alert.subject, Resolve("handled"), now)
    # For some rules an acknowledgement is only part of what ends an alert, so their monitor looks again.
    if monitor := context.hooks.minding.get(alert.rule):
        context.wake(monitor, alert.subject)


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
