"""Signing on, accepting the handover, and signing off."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.shifts.messages import (
    AcceptedHandover,
    GuardShift,
    SignOff,
    SignOffOther,
    SignOn,
)
from watchclock_shared.messages.question import Command
from watchclock_shared.time.durations import DAY
from watchclock_timer.engine.alerts import save
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context

from .monitor import end_if_forgotten, end_unasked, shifts_changed
from .rules import is_back_for_another, taken_over
from .store import ShiftStore


def sign_on(context: Context, command: SignOn, now: int) -> None:
    shifts = context.ledger[ShiftStore]
    shift = _latest_of_author(context, command, now)
    if shift and shift.end is None and is_back_for_another(shift.start, now, context.site):
        shift = end_unasked(context, shift, "forgot", now)
    if shift is None or shift.end is not None:
        shift = GuardShift(number=shifts.next_number(), by=command.author, by_id=_id_of(command), start=now)
        shifts.put(shift)
        record_action(context, command, "signed_on", now)
        shifts_changed(context, now)
    if command.handover:
        _accept(context, shift, command, command.handover, now)


def sign_off(context: Context, command: SignOff, now: int) -> None:
    shift = _latest_of_author(context, command, now)
    if shift and shift.end is None:
        ended = replace(shift, end=max(now, shift.start), ended="signed_off", note=command.note)
        context.ledger[ShiftStore].put(ended)
        record_action(context, command, "signed_off", now, text=command.note)
        shifts_changed(context, now)
    elif command.note:
        _add_late_note(context, shift, command, command.note, now)


def sign_off_other(context: Context, command: SignOffOther, now: int) -> None:
    shift = context.ledger[ShiftStore].get(command.shift)
    if shift is None:
        raise Refusal(f"There is no shift {command.shift}", 404)
    if end_if_forgotten(context, shift, now).end is None:
        ended = replace(shift, end=max(now, shift.start), ended="by_supervisor", ended_by=command.author)
        context.ledger[ShiftStore].put(ended)
        record_action(context, command, "signed_off_other", now, about=shift.by)
        shifts_changed(context, now)


def _accept(context: Context, shift: GuardShift, command: SignOn, shown: AcceptedHandover, now: int) -> None:
    cleared = [context.ledger.alerts.get(alert_id) for alert_id in dict.fromkeys(shown.cleared)]
    taken = [seen for alert in cleared if (seen := taken_over(alert, command, now))]
    if shift.handover is not None and not taken:
        return
    context.ledger[ShiftStore].put(replace(shift, handover=shift.handover or shown.summary.text()))
    record_action(context, command, "accepted_handover", now, particulars=shown.summary)
    for alert in taken:
        save(context, alert, "ack", now)
        record_action(context, command, "acknowledged", now, about=alert.title, alert=alert)


def _add_late_note(context: Context, shift: GuardShift | None, command: SignOff, note: str, now: int) -> None:
    """Adds a note to a shift that has ended, since its guard may have been signed off while typing."""
    if shift is None or now - (shift.end or now) > DAY:
        raise Refusal("You are not signed on, so there is no shift to leave that note with", 409)
    if shift.note == note or (shift.note or "").endswith(f"\n{note}"):
        return
    context.ledger[ShiftStore].put(replace(shift, note=f"{shift.note}\n{note}" if shift.note else note))
    record_action(context, command, "left_note", now, text=note)


def _latest_of_author(context: Context, command: Command, now: int) -> GuardShift | None:
    """The author's last shift, ended first if he forgot it while the computer was off."""
    shift = context.ledger[ShiftStore].latest_of(_id_of(command))
    return end_if_forgotten(context, shift, now) if shift else None


def _id_of(command: Command) -> str:
    if command.author_id is None:
        raise Refusal("Only a person or a key can sign on or off", 403)
    return command.author_id
