"""Signs off those who will not do it themselves."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.commands import Acted
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.actions import StoredAction
from watchclock_timer.engine.ledger.ledger import Ledger, uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.vitals import Vitals
from watchclock_timer.features.people.store import People

from .rules import LastActive, forgotten_at, with_deed
from .staffing import staffing_changed
from .store import Activity, Rotas, ShiftStore

_EVERYONE = "everyone"


class SignedOff(NamedTuple):
    """A notice that someone is known to have gone off duty. Forgetting to sign off is not that."""

    author_id: str
    at: int


class Shifts(Monitor):
    """Signs off those who forgot to, or whose account is gone. Few are on at once, so all are one subject."""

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
        activity = self.ledger[Activity]
        for shift in self.shifts.on_duty():
            activity.put(shift.by_id, activity.get(shift.by_id) or LastActive())
            if end_if_forgotten(context, shift, context.now).end is None:
                self.wake(subject, signed_off_at(self.ledger, context.site, shift))

    def check(self, vitals: Vitals) -> None:
        for shift in self.shifts.on_duty():
            person = self.ledger[People].get(shift.by_id)
            if person and person.removed:
                end_unasked(self.context, shift, "removed", vitals.now)
                self.context.announce(SignedOff(shift.by_id, vitals.now))

    def redated(self, correction: ClockCorrection) -> None:
        """A clock that jumped ahead signed people off too soon. Judging ends again those who did forget."""
        shifts = self.shifts
        for each in shifts.during((correction.unchanged_until - 1, FOREVER)):
            if each.ended == "forgot" and each == shifts.latest_of(each.by_id):
                shifts.undo_forgetting(each)


def keep_on_duty(context: Context, acted: Acted) -> None:
    """Puts off signing someone off, or undoes it if what he did in time has only now got through."""
    ledger = context.ledger
    last = ledger[Activity].get(acted.id)
    shift = ledger[ShiftStore].latest_of(acted.id) if last and acted.at > last.at else None
    if last is None or shift is None or shift.ended not in (None, "forgot"):
        return
    edited_at = ledger[Rotas].latest.starts_edited_at
    kept = with_deed(last, acted.at, lambda at: forgotten_at(shift.start, at, context.site, edited_at))
    if kept != last:
        ledger[Activity].put(acted.id, kept)
    if shift.end is not None and kept.at > last.at:
        end_if_forgotten(context, ledger[ShiftStore].undo_forgetting(shift), context.now)
        shifts_changed(context, context.now)


def shifts_changed(context: Context, now: int) -> None:
    context.wake(Shifts.name, _EVERYONE)
    staffing_changed(context, now)


def end_if_forgotten(context: Context, shift: GuardShift, now: int) -> GuardShift:
    due = signed_off_at(context.ledger, context.site, shift)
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


def signed_off_at(ledger: Ledger, site: Site, shift: GuardShift) -> int:
    """When that shift ends as forgotten, unless something more is done in its guard's name."""
    last = ledger[Activity].get(shift.by_id) or LastActive()
    return forgotten_at(shift.start, last.at, site, ledger[Rotas].latest.starts_edited_at)
