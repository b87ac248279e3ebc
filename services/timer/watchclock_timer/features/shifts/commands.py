"""Signing on, accepting the handover, and signing off."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.shifts.messages import (
    AcceptedHandover,
    GuardShift,
    SignOff,
    SignOffOther,
    SignOn,
    StayOn,
)
from watchclock_shared.messages.question import Command
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import DAY
from watchclock_timer.engine.alerts import save
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context

from .monitor import SignedOff, end_if_forgotten, end_unasked, shifts_changed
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
        ended = replace(shift, end=max(now, shift.start), ended="signed_off")
        context.ledger[ShiftStore].put(_with_note(ended, command.note, now) if command.note else ended)
        record_action(context, command, "signed_off", now, text=command.note)
        shifts_changed(context, now)
    elif command.note:
        _add_late_note(context, shift, command, command.note, now)
    context.announce(SignedOff(_id_of(command), now))


def stay_on(context: Context, command: StayOn, now: int) -> None:
    """Puts it into History. Like anything else that he does, it has already kept him on duty."""
    shift = _numbered(context, command.shift, now)
    if shift.by_id != command.author_id:
        raise Refusal(later("Only {name} can say that", name=shift.by), 409)
    if shift.end is not None:
        raise Refusal(later("That shift has already ended; sign on again"), 409)
    record_action(context, command, "stayed_on", now - command.age)


def sign_off_other(context: Context, command: SignOffOther, now: int) -> None:
    shift = _numbered(context, command.shift, now)
    if shift.end is None:
        ended = replace(shift, end=max(now, shift.start), ended="by_supervisor", ended_by=command.author)
        context.ledger[ShiftStore].put(ended)
        record_action(context, command, "signed_off_other", now, about=shift.by)
        context.announce(SignedOff(shift.by_id, now))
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
        raise Refusal(later("You are not signed on, so there is no shift to leave that note with"), 409)
    if shift.note == note or (shift.note or "").endswith(f"\n{note}"):
        return
    context.ledger[ShiftStore].put(_with_note(shift, note, now))
    record_action(context, command, "left_note", now, text=note)


def _with_note(shift: GuardShift, note: str, now: int) -> GuardShift:
    return replace(shift, note=f"{shift.note}\n{note}" if shift.note else note, noted_at=now)


def _numbered(context: Context, number: int, now: int) -> GuardShift:
    shift = context.ledger[ShiftStore].get(number)
    if shift is None:
        raise Refusal(f"There is no shift {number}", 404)
    return end_if_forgotten(context, shift, now)


def _latest_of_author(context: Context, command: Command, now: int) -> GuardShift | None:
    """The author's last shift, ended first if he forgot it while the computer was off."""
    shift = context.ledger[ShiftStore].latest_of(_id_of(command))
    return end_if_forgotten(context, shift, now) if shift else None


def _id_of(command: Command) -> str:
    if command.author_id is None:
        raise Refusal("Only a person or a key can sign on or off", 403)
    return command.author_id
