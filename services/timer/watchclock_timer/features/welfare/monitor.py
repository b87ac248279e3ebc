"""The alerts of welfare checks. Their visits and lapses are kept like those of any other checkpoint."""

from dataclasses import replace

from watchclock_shared.features.checkpoints.alerts import CheckpointOverdue
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import Reason
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import is_long
from watchclock_timer.engine.vitals import Vitals
from watchclock_timer.features.checkpoints.monitor.lapses import OwnAlerts
from watchclock_timer.features.checkpoints.rules.alerts import Situation, restated
from watchclock_timer.features.checkpoints.rules.schedule import Gap
from watchclock_timer.features.checkpoints.rules.sight import Sight
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import CheckpointStates, Schedules, sight_of
from watchclock_timer.features.checkpoints.store.visits import VisitStore

from . import rules
from .holding import WELFARE, catch_up_with_words, takes_visit
from .store import CheckCalls, holder_of

_INBOX_EMPTIED_WITHIN = SECOND
"""He may have answered while ingest was down. That answer comes just after the record of the outage."""


class Welfare(Monitor):
    """Opens and ends the alerts of welfare checks. The checkpoints' monitor wakes it after judging one."""

    name = WELFARE
    minds_acknowledgements_of = ("welfare",)
    schedules = uses(Schedules)
    checkpoints = uses(CheckpointStates)

    def judge(self, subject: str) -> None:
        context = self.context
        catch_up_with_words(context, subject)
        _, back_at = context.outage
        if context.now < back_at + _INBOX_EMPTIED_WITHIN:
            self.wake(subject, back_at + _INBOX_EMPTIED_WITHIN)
            return
        self._open_if_missed(subject, context.now, context.now)
        self._review(subject)

    def check(self, vitals: Vitals) -> None:
        """Judges by the clock while ingest is down, since judged time then stands still."""
        context = self.context
        if vitals.ingest_overdue and context.now:
            for point in context.site.check_calls:
                self._open_if_missed(point.id, vitals.now, heard_until=context.now)

    def _open_if_missed(self, name: str, at: int, heard_until: int) -> None:
        now = self.context.now
        schedule = self.schedules[name]
        if schedule.latest.removed or not schedule.latest.kind.is_a_check_call:
            return
        standing = self.ledger.alerts.standing("welfare").get(name)
        # A duty may have ended in the outage. After days off, only one that is still running matters.
        off_at, back_at = self.context.outage
        is_just_back = now == back_at + _INBOX_EMPTIED_WITHIN and not is_long(self.context.outage)
        last_judged = off_at if is_just_back else now
        duty_start, _ = schedule.window(last_judged) or (last_judged, now)
        since = standing.since if standing else duty_start
        state = rules.with_word_ahead(self.checkpoints[name], self.ledger[CheckCalls].of(name))
        missed = rules.unanswered(schedule, state, since, at)
        if missed and rules.is_news(missed, standing):
            situation, sight = self._situation(name, missed[-1], at, heard_until)
            facts = self._facts(name, situation, sight)
            self.carry_out("welfare", name, rules.opening(facts, situation, now), at)
            self.context.touch("checkpoints", name)

    def _review(self, name: str) -> None:
        alert = self.ledger.alerts.standing("welfare").get(name)
        if alert is None:
            return
        now = self.context.now
        at = max(now, alert.opened_at)
        missed = rules.unanswered(self.schedules[name], self.checkpoints[name], alert.since, at)
        if not missed:
            return  # he has answered, and the checkpoints' monitor ends it
        situation, sight = self._situation(name, missed[0], at, heard_until=now)
        facts = self._facts(name, situation, sight)
        self.carry_out("welfare", name, restated(alert, facts, facts.quiet_since), at)
        self.carry_out("welfare", name, rules.ending(alert, missed, sight, now))
        self.context.touch("checkpoints", name)

    def _situation(self, name: str, gap: Gap, at: int, heard_until: int) -> tuple[Situation, Sight]:
        schedule = self.schedules[name]
        sight = rules.with_unheard_time(sight_of(self.ledger, name, gap.span(at)), heard_until)
        last_on_duty = at if gap.end is None else gap.end - 1
        situation = Situation(
            schedule=schedule,
            state=self.checkpoints[name],
            sight=sight,
            muted_until=self.ledger[MuteStore].muted_until(name, last_on_duty),
            listening_from=heard_until,
        )
        return situation, sight

    def _facts(self, name: str, situation: Situation, sight: Sight) -> CheckpointOverdue:
        """They say where to start looking: at his last word, or else at his last visit with this check."""
        quiet_since, _ = sight.span
        holder = holder_of(self.ledger, name, quiet_since)
        facts = rules.facts_of(situation, sight, holder)
        via = situation.state.last_visit.via
        if via and via != name:
            return replace(facts, last_point_name=self.schedules[via].latest.name)
        if holder is None:
            return facts
        place = self.ledger[VisitStore].last_place(holder.id)
        since = rules.held_since(self.ledger[CheckCalls].of(name), situation.schedule, holder)
        if place and place.checkpoint != name and place.at >= since:
            point = self.schedules[place.checkpoint].latest
            return replace(facts, last_point_name=point.name, last_point_at=place.at)
        return facts


def _is_answered(context: Context, alert: Alert) -> bool:
    ledger = context.ledger
    return rules.is_answered(
        alert, ledger[Schedules][alert.subject], ledger[CheckpointStates][alert.subject], context.now
    )


def _reason_for_ending(context: Context, alert: Alert) -> Reason:
    concerned = rules.time_concerned(alert, context.now)
    return rules.reason_for_ending(context.ledger[LapseStore].overdue_during(alert.subject, concerned))


WELFARE_ALERTS = OwnAlerts(
    rule="welfare",
    monitor=WELFARE,
    takes=takes_visit,
    is_over=_is_answered,
    reason_for_ending=_reason_for_ending,
)
