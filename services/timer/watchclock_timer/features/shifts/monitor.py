"""Signs off those who will not do it themselves, and tells when nobody is signed on during staffed hours."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from watchclock_shared.features.shifts.messages import GuardShift
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine import alerts
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Resolve, Wait
from watchclock_timer.engine.ledger.actions import StoredAction
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import BLIND_CAUSES, DUTY_HOURS, WHOLE_SITE
from watchclock_timer.engine.vitals import Vitals
from watchclock_timer.features.checkpoints.rules.sight import PHONES
from watchclock_timer.features.people.store import People
from watchclock_timer.features.site_file.rules import RETURN_WITHIN
from watchclock_timer.features.site_file.store import site_history

from . import rules
from .rules import forgotten_at
from .store import Rotas, ShiftStore

_EVERYONE = "everyone"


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


class Staffing(Monitor):
    """Tells when nobody is signed on during `[site] staffed`.

    A sign-on is a command, so unlike a visit it cannot wait in the spool. The 15 minutes therefore start
    afresh after any time in which the timer was out of reach.
    """

    name = "staffed hours"
    shifts = uses(ShiftStore)

    def configure(self, since: int) -> None:
        site = self.context.site
        rota = self.ledger[Rotas].latest
        staffed = site.settings.staffed.lines if site.settings.staffed else ()
        if staffed != rota.staffed:
            self.ledger[Rotas].change(replace(rota, staffed=staffed, counts_from=since))
            self._reinstate(since)
        elif since - self.context.now > rules.BRIEF or self._has_another_calendar(since):
            self._count_from(since)

    def subjects(self) -> Iterable[str]:
        return {self.context.site.id, *self.ledger.alerts.standing("unstaffed")}

    def check(self, vitals: Vitals) -> None:
        """Starts the count afresh while judged time is behind the clock, since then no command arrives
        either.
        """
        if self.context.site.settings.staffed is None:
            return
        is_behind = vitals.now - self.context.now > rules.BRIEF
        was_dated_by_a_fast_clock = self.ledger[Rotas].latest.counts_from > vitals.now + rules.BRIEF
        if is_behind or was_dated_by_a_fast_clock:
            self._count_from(vitals.now)
            self.wake(self.context.site.id)

    def redated(self, correction: ClockCorrection) -> None:
        """Starts the count afresh, since the hours were not known while the clock was wrong."""
        self._count_from(self.context.now)

    def judge(self, subject: str) -> None:
        context = self.context
        if context.site.settings.staffed is None or subject != context.site.id:
            self.carry_out("unstaffed", subject, Resolve("removed"))
            return
        decision = rules.unstaffed(self._situation(), context.now)
        self.carry_out("unstaffed", subject, decision)
        if not isinstance(decision, Wait):
            self.wake(subject, context.now + 1)  # to learn what to wait for next

    def _situation(self) -> rules.Situation:
        context = self.context
        hours = rules.staffed_hours(context.site, context.now)
        return rules.Situation(
            hours=hours,
            is_anyone_on=bool(self.shifts.on_duty()),
            last_signed_off_at=self.shifts.last_end(),
            possible_since=self._possible_since(),
            is_alerted=context.site.id in self.ledger.alerts.standing("unstaffed"),
        )

    def _possible_since(self) -> int:
        lately = (self.context.now - rules.GRACE, FOREVER)
        obstacles = [
            stretch.end
            for stretch in self.ledger.stretches.during(lately, [WHOLE_SITE, PHONES, DUTY_HOURS])
            if stretch.cause in (*BLIND_CAUSES, "clock") and stretch.end - stretch.start > rules.BRIEF
        ]
        return max(self.ledger[Rotas].latest.counts_from, self.ledger.head.began_at, *obstacles)

    def _has_another_calendar(self, since: int) -> bool:
        """Whether the zone or the holidays have changed, which can also put us in the middle of staffed
        hours.
        """
        before = site_history(self.context).at(since - 1)
        site = self.context.site
        return (before.zone, before.holidays) != (site.zone.key, site.holidays)

    def _count_from(self, at: int) -> None:
        rota = self.ledger[Rotas].latest
        if rota.staffed:
            self.ledger[Rotas].change(replace(rota, counts_from=at))

    def _reinstate(self, at: int) -> None:
        """Has the alert stand again, if `staffed` left the file only between a cut and a paste."""
        context = self.context
        start, _ = rules.staffed_hours(context.site, at)
        if start <= at and not self.shifts.on_duty():
            same_stretch_since = max(start, self.shifts.last_end(), at - RETURN_WITHIN)
            alerts.reinstate(context, ["unstaffed"], context.site.id, same_stretch_since, at)


def staffing_changed(context: Context, now: int) -> None:
    """Has staffing judged again. A sign-on ends the alert at once, even while judged time stands still."""
    if context.ledger[ShiftStore].on_duty():
        alerts.carry_out(context, "unstaffed", context.site.id, Resolve("signed_on"), now)
    context.wake(Staffing.name, context.site.id)
