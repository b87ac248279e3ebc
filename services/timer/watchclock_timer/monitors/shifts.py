"""Signs off those who will not do it themselves."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from watchclock_shared.messages.shifts import GuardShift

from ..context import Context
from ..rules.shifts import forgotten_at
from ..store.actions import StoredAction
from .base import Monitor

_EVERYONE = "everyone"


class Shifts(Monitor):
    """Few are signed on at once, so they are all one subject."""

    name = "shifts"

    def subjects(self) -> Iterable[str]:
        return [_EVERYONE]

    def judge(self, subject: str) -> None:
        context = self.context
        for shift in self.ledger.shifts.on_duty():
            end_if_forgotten(context, shift, context.now)
        if still_on := self.ledger.shifts.on_duty():
            self.wake(subject, min(forgotten_at(shift.start, context.site) for shift in still_on))


def shifts_changed(context: Context, now: int) -> None:
    context.wake(Shifts.name, _EVERYONE)


def end_if_forgotten(context: Context, shift: GuardShift, now: int) -> GuardShift:
    due = forgotten_at(shift.start, context.site)
    if shift.end is not None or now < due:
        return shift
    return end_unasked(context, shift, "forgot", due)


def end_unasked(
    context: Context, shift: GuardShift, ending: Literal["forgot", "removed"], at: int
) -> GuardShift:
    at = max(at, shift.start)
    ended = replace(shift, end=at, ended=ending)
    context.ledger.shifts.put(ended)
    action = StoredAction(
        by_person=True,
        at=at,
        author=shift.by,
        author_id=shift.by_id,
        kind="forgot_to_sign_off" if ending == "forgot" else "removed_on_duty",
        about="",
        text=None,
        alert=None,
    )
    context.ledger.actions.add(action)
    return ended
