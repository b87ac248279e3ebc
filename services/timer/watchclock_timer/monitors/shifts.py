"""Signs off those who will not do it themselves."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.actions import StoredAction
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor, Vitals
from watchclock_timer.rules.shifts import forgotten_at
from watchclock_timer.store.people import People
from watchclock_timer.store.shifts import Rotas, ShiftStore

from .staffing import staffing_changed

_EVERYONE = "everyone"


class Shifts(Monitor):
    """Few are signed on at once, so they are all one subject."""

    name = "shifts"
    shifts = uses(ShiftStore)

    def configure(self, since: int) -> None:
        rota = self.ledger[Rotas].latest
        starts = tuple(sorted(self.context.site.settings.shifts))
        if starts != rota.starts:
            edited_at = since if rota.starts else 0
            self.ledger[Rotas].change(replace(rota, starts=starts, starts_edited_at=edited_at))

    def subjects(self) -> Iterable[str]:
        return [_EVERYONE]

    def judge(self, subject: str) -> None:
        context = self.context
        for shift in self.shifts.on_duty():
            if end_if_forgotten(context, shift, context.now).end is None:
                self.wake(subject, _forgotten_at(context, shift))

    def check(self, vitals: Vitals) -> None:
        for shift in self.shifts.on_duty():
            person = self.ledger[People].get(shift.by_id)
            if person and person.removed:
                end_unasked(self.context, shift, "removed", vitals.now)

    def redated(self, correction: ClockCorrection) -> None:
        """A clock that jumped ahead signed people off too soon. Judging ends again those who did forget."""
        shifts = self.shifts
        for each in shifts.during((correction.unchanged_until - 1, FOREVER)):
            if each.ended == "forgot" and each == shifts.latest_of(each.by_id):
                shifts.undo_forgetting(each)


def shifts_changed(context: Context, now: int) -> None:
    context.wake(Shifts.name, _EVERYONE)
    staffing_changed(context, now)


def end_if_forgotten(context: Context, shift: GuardShift, now: int) -> GuardShift:
    due = _forgotten_at(context, shift)
    if shift.end is not None or now < due:
        return shift
    return end_unasked(context, shift, "forgot", due)


def end_unasked(
    context: Context, shift: GuardShift, ending: Literal["forgot", "removed"], at: int
) -> GuardShift:
    at = max(at, shift.start)
    ended = replace(shift, end=at, ended=ending)
    context.ledger[ShiftStore].put(ended)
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
    staffing_changed(context, at)
    return ended


def _forgotten_at(context: Context, shift: GuardShift) -> int:
    return forgotten_at(shift.start, context.site, context.ledger[Rotas].latest.starts_edited_at)
