"""Tells when too few are signed on during staffed hours."""

from collections.abc import Iterable
from dataclasses import replace

from watchclock_shared.features.shifts.alerts import Unstaffed
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine import alerts
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Resolve, Restate, Wait
from watchclock_timer.engine.ledger.ledger import Ledger, uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import BLIND_CAUSES, DUTY_HOURS, WHOLE_SITE
from watchclock_timer.engine.vitals import Vitals
from watchclock_timer.features.checkpoints.rules.sight import PHONES
from watchclock_timer.features.site_file.rules import RETURN_WITHIN
from watchclock_timer.features.site_file.store import site_history

from . import rules
from .hours import StaffingTerms
from .store import Rotas, ShiftStore, StaffingHistory


class Staffing(Monitor):
    """Tells when too few are signed on during `[site] staffed`.

    A sign-on is a command, so unlike a visit it cannot wait in the spool. The 15 minutes therefore start
    afresh after any time in which the timer was out of reach.
    """

    name = "staffed hours"
    shifts = uses(ShiftStore)

    def configure(self, since: int) -> None:
        site = self.context.site
        rota = self.ledger[Rotas].latest
        staffed = site.settings.staffed.as_text if site.settings.staffed else ()
        history = self.ledger[StaffingHistory]
        # Before there was a history, the rota knew that these hours had held at least that long.
        is_upgrading = staffed == rota.staffed and not history.all
        terms = StaffingTerms.of(site, min(rota.counts_from, since) if is_upgrading else since)
        history.note(terms, unset=StaffingTerms(since=0))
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
        decision = rules.unstaffed(_situation(context), context.now)
        self.carry_out("unstaffed", subject, decision)
        if not isinstance(decision, Wait):
            self.wake(subject, context.now + 1)  # to learn what to wait for next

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
        if len(self.shifts.on_duty()) < rules.guards_needed(context.site, at):
            start = rules.staffed_since(context.site, at)
            same_stretch_since = max(start, self.shifts.last_end(), at - RETURN_WITHIN)
            alerts.reinstate(context, ["unstaffed"], context.site.id, same_stretch_since, at)


def staffing_changed(context: Context, now: int) -> None:
    """Has staffing judged again. A sign-on changes the alert at once, even while judged time stands still."""
    decision = rules.unstaffed(_situation(context), context.now)
    if isinstance(decision, Resolve | Restate):
        alerts.carry_out(context, "unstaffed", context.site.id, decision, max(now, context.now))
    context.wake(Staffing.name, context.site.id)


def out_of_reach(ledger: Ledger, span: Span) -> list[Span]:
    """When nobody could sign on, or the hours were not known."""
    return [
        (stretch.start, stretch.end)
        for stretch in ledger.stretches.during(span, [WHOLE_SITE, PHONES, DUTY_HOURS])
        if stretch.cause in (*BLIND_CAUSES, "clock", "tunnel") and stretch.end - stretch.start > rules.BRIEF
    ]


def _situation(context: Context) -> rules.Situation:
    ledger = context.ledger
    lately = (context.now - rules.GRACE, FOREVER)
    obstacles = [end for _, end in out_of_reach(ledger, lately)]
    alert = ledger.alerts.standing("unstaffed").get(context.site.id)
    return rules.Situation(
        site=context.site,
        shifts=ledger[ShiftStore].during(lately),
        possible_since=max(ledger[Rotas].latest.counts_from, ledger.head.began_at, *obstacles),
        told=alert.facts if alert and isinstance(alert.facts, Unstaffed) else None,
    )
