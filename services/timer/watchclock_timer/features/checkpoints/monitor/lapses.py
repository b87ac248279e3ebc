"""Adds visits, and keeps a checkpoint's stored lapses true to them, and its alerts true to its lapses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from watchclock_shared.features import TRAITS, Rule
from watchclock_shared.features.checkpoints.alerts import CheckpointOverdue
from watchclock_shared.frozen import replace
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Lapse, Visit
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_shared.time.spans import Span, subtract
from watchclock_shared.vocabulary import Reason
from watchclock_timer.engine import alerts
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Resolve, with_reason
from watchclock_timer.engine.ledger.events import StoredEvent
from watchclock_timer.engine.unwatched import is_long, outage_stands_for
from watchclock_timer.features.checkpoints.rules.alerts import (
    facts_at_the_end,
    is_over,
    reason_for_ending,
    revised_reason,
)
from watchclock_timer.features.checkpoints.rules.lapses import after_recount, make_lapse
from watchclock_timer.features.checkpoints.rules.matching import Visited
from watchclock_timer.features.checkpoints.rules.schedule import Gap, Schedule
from watchclock_timer.features.checkpoints.rules.visits import after_visit, is_punctual
from watchclock_timer.features.checkpoints.store.lapses import ExcuseStore, LapseStore
from watchclock_timer.features.checkpoints.store.states import (
    CheckpointStates,
    Schedules,
    sight_of,
    visit_index,
)
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.devices.notices import ClockFoundWrong, PastSightChanged, SightChanged

CHECKPOINTS = "checkpoints"
"""The name of the monitor that judges checkpoints."""
_WITHDRAWABLE = [rule for rule, traits in TRAITS.items() if traits.takes_late_evidence]


class JudgedAgain(NamedTuple):
    """A notice that what we could see of a checkpoint has changed, for time that had been judged."""

    checkpoint: str


@dataclass(frozen=True, kw_only=True)
class OwnAlerts:
    """How a later feature judges the alerts of one kind of checkpoint. It lists this among its `parts`."""

    rule: Rule
    monitor: str
    """It is woken each time that such a checkpoint's lapses have been judged, and opens the alert."""
    takes: Callable[[Context, str, Visit], bool]
    """It is shown each visit to such a checkpoint first, and says whether that counts."""
    is_over: Callable[[Context, Alert], bool]
    reason_for_ending: Callable[[Context, Alert], Reason]


def own_alerts(context: Context, rule: Rule) -> OwnAlerts | None:
    """How a later feature judges that kind's alerts, or None if this one does."""
    for each in context.hooks.parts(OwnAlerts):
        if each.rule == rule:
            return each
    return None


def recount(
    context: Context, checkpoint: str, at: int, visit: Visit | None = None, visit_moved_away: bool = False
) -> None:
    """Works out afresh the gap that holds `at`, or the two that meet there, and no others.

    `visit` is the one that has just come or moved, if that is the occasion. Only a visit that has been
    moved away from there can undo a withdrawal.
    """
    ledger = context.ledger
    schedule = ledger[Schedules][checkpoint]
    visits = ledger[VisitStore].nearest(checkpoint, at)
    gaps = schedule.gaps_around(at, list(visits), context.now)
    if not gaps or at < ledger.head.kept_since:
        return
    recounted = (gaps[0].start, gaps[-1].end or FOREVER)
    had_lapses = ledger[LapseStore].forget(checkpoint, starting_in=recounted)
    lapses: list[Lapse] = []
    unsettled: list[int] = []
    for gap in (gap for gap in gaps if gap.is_lapse(context.now)):
        before = visits.get(gap.start)
        if stay := _stay_at(context, checkpoint, gap.start):
            before = stay
            gap = replace(gap, start=stay.until or gap.start)
        if not gap.is_lapse(context.now) or _outage_stands_for(context, schedule, gap):
            continue
        sight = sight_of(ledger, checkpoint, gap.span(context.now))
        lapse = make_lapse(
            checkpoint,
            gap,
            sight,
            before=before,
            after=visits.get(gap.end or FOREVER),
            excuses=ledger[ExcuseStore].covering(checkpoint, gap),
        )
        lapses.append(lapse)
        ended = gap.end is not None
        ledger[LapseStore].put(lapse, settled=ended and not sight.awaited)
        if ended and sight.awaited:
            unsettled.append(gap.start)
            for device in sight.awaited:
                context.agenda.await_device(CHECKPOINTS, checkpoint, device)
    ledger[CheckpointStates].put(
        checkpoint, after_recount(ledger[CheckpointStates][checkpoint], recounted, lapses, unsettled)
    )
    if had_lapses or visit_moved_away:
        _review_resolved_alerts(context, checkpoint, recounted, visit, may_reinstate=visit_moved_away)


def recount_since(context: Context, checkpoint: str, since: int) -> None:
    """Works out afresh every lapse from that time on."""
    ledger = context.ledger
    schedule = ledger[Schedules][checkpoint]
    start = ledger[LapseStore].forget_ending_after(checkpoint, since)
    state = ledger[CheckpointStates][checkpoint]
    ledger[CheckpointStates].put(checkpoint, after_recount(state, (start, FOREVER), lapses=[], unsettled=[]))
    span = (start, context.now + 1)
    visits = ledger[VisitStore].times_during(checkpoint, span)
    times = sorted(visits.own + visits.covered)
    recount(context, checkpoint, start)  # the first gap may have begun earlier
    for part in subtract([span], filter(is_long, ledger.stretches.outages(span))):
        gaps = list(schedule.gaps_during(part, times, context.now))
        for gap in gaps:
            # The two at the ends may reach into an outage, and so be longer than they look.
            if gap.is_lapse(context.now) or gap in (gaps[0], gaps[-1]):
                recount(context, checkpoint, gap.start)
    _review_resolved_alerts(context, checkpoint, (start, FOREVER), visit=None, may_reinstate=False)


def judge_again_since(context: Context, checkpoint: str, since: int) -> None:
    """Works out a checkpoint's lapses and alert afresh, since what we could see from then on has changed."""
    recount_since(context, checkpoint, since)
    end_alert_if_over(context, checkpoint)
    context.wake(CHECKPOINTS, checkpoint)
    context.announce(JudgedAgain(checkpoint))


def judge_source_again(context: Context, change: PastSightChanged) -> None:
    """Judges again every checkpoint that depends on one source of a device."""
    for checkpoint in visit_index(context).depending_on(change.device, change.source):
        judge_again_since(context, checkpoint, change.since)


def wake_those_in_sight(context: Context, change: SightChanged) -> None:
    """Has the checkpoints of a device, or of one of its sources, judged as soon as time moves on."""
    index = visit_index(context)
    device, source = change
    for checkpoint in index.on_device(device) if source is None else index.at_source(device, source):
        context.wake(CHECKPOINTS, checkpoint)


def _stay_at(context: Context, checkpoint: str, at: int) -> Visit | None:
    """Of the visits with a length that were going on then, the one that ends last."""
    if (context.ledger[CheckpointStates][checkpoint].present_until or 0) <= at:
        return None
    return next(iter(context.ledger[VisitStore].stays(checkpoint, (at, at))), None)


def _outage_stands_for(context: Context, schedule: Schedule, gap: Gap) -> bool:
    duty = schedule.window(gap.start)
    if duty is None or duty[1] == FOREVER:
        return False
    return outage_stands_for(duty, context.ledger.stretches.outages((gap.start, gap.start)))


def standing_alert(context: Context, checkpoint: str) -> Alert | None:
    rule = context.ledger[Schedules][checkpoint].latest.rule
    return context.ledger.alerts.standing(rule).get(checkpoint)


def end_alert_if_over(context: Context, checkpoint: str, visit: Visit | None = None) -> None:
    alert = standing_alert(context, checkpoint)
    if alert is None or not _is_over(context, alert):
        return
    reason = _reason(context, alert)
    if reason == "withdrawn":
        alerts.withdraw(context, alert, by=visit or _stay_that_disproves(context, alert))
    else:
        alerts.carry_out(context, alert.rule, checkpoint, Resolve(reason, facts=_last_facts(context, alert)))


def _last_facts(context: Context, alert: Alert) -> CheckpointOverdue | None:
    """Its facts for the whole of its gap, which may have ended before we heard so."""
    stored = context.ledger[LapseStore].latest_overdue_during(alert.subject, (alert.since, FOREVER))
    if not (stored and isinstance(alert.facts, CheckpointOverdue) and stored.lapse.start == alert.since):
        return None
    lapse = stored.lapse
    sight = sight_of(context.ledger, alert.subject, (lapse.start, lapse.end or context.now))
    return facts_at_the_end(alert.facts, sight, lapse.threshold_seconds * SECOND)


def _is_over(context: Context, alert: Alert) -> bool:
    own = own_alerts(context, alert.rule)
    return own.is_over(context, alert) if own else is_over(context.ledger[CheckpointStates][alert.subject])


def _review_resolved_alerts(
    context: Context, checkpoint: str, changed: Span, visit: Visit | None, may_reinstate: bool
) -> None:
    for alert in context.ledger.alerts.resolved_during(_WITHDRAWABLE, checkpoint, changed):
        if reason := revised_reason(alert, _reason(context, alert), may_reinstate):
            by = visit or _stay_that_disproves(context, alert)
            alerts.save(context, with_reason(alert, reason, context.now, by), "update", context.now)


def _stay_that_disproves(context: Context, alert: Alert) -> Visit | None:
    """A visit that has turned out to last into the time which the alert took to be quiet."""
    stays = context.ledger[VisitStore].stays(alert.subject, (alert.since, alert.opened_at))
    return next(iter(stays), None)


def _reason(context: Context, alert: Alert) -> Reason:
    ledger = context.ledger
    if own := own_alerts(context, alert.rule):
        return own.reason_for_ending(context, alert)
    stood = (alert.opened_at, alert.resolved_at or context.now)
    return reason_for_ending(
        alert,
        ledger[Schedules][alert.subject],
        last_seen=ledger[CheckpointStates][alert.subject].last_seen,
        overdue=ledger[LapseStore].overdue_during(alert.subject, stood),
        now=context.now,
    )


class VisitChanged(NamedTuple):
    """A notice that a checkpoint's own visit has been added at that time, or moved to it or away from it."""

    checkpoint: str
    at: int


def add_visit(context: Context, checkpoint: str, event_number: int, visit: Visit) -> None:
    ledger = context.ledger
    schedule = ledger[Schedules][checkpoint]
    own = own_alerts(context, schedule.latest.rule)
    if own and not own.takes(context, checkpoint, visit):
        return
    state = ledger[CheckpointStates][checkpoint]
    ledger[VisitStore].add(checkpoint, event_number, visit)
    ledger[CheckpointStates].put(checkpoint, after_visit(state, visit))
    context.touch("checkpoints", checkpoint, urgent=False)
    if visit.via is None:
        context.announce(VisitChanged(checkpoint, visit.at))
    # Such an alert can stand with no lapse running: after its duty, or ahead of the time being judged.
    awaits_word = own and checkpoint in ledger.alerts.standing(own.rule)
    if awaits_word or not is_punctual(state, schedule, visit.at):
        follow_up(context, checkpoint, visit.at, visit)


def redate_visits(context: Context, wrong: ClockFoundWrong) -> None:
    """Dates by their arrival the visits that a device's wrong clock had dated."""
    for stored in wrong.events:
        if stored.event.active:
            for visited in visit_index(context).of_event(wrong.device, stored.event):
                _redate_visit(context, visited, stored)


def _redate_visit(context: Context, visited: Visited, stored: StoredEvent) -> None:
    """Moves a visit from the time that its device claimed to the time when it arrived."""
    ledger = context.ledger
    checkpoint = visited.checkpoint
    if stored.event.time is None:
        return
    was_at = ledger[VisitStore].move_to_arrival(
        checkpoint, stored.number, stored.event.time, stored.received_at
    )
    if was_at is not None:
        state = ledger[CheckpointStates][checkpoint]
        visit = ledger[VisitStore].made_by_event(checkpoint, stored.received_at, stored.number)
        present_until = ledger[VisitStore].present_until(checkpoint)
        ledger[CheckpointStates].put(
            checkpoint, replace(after_visit(state, visit), present_until=present_until)
        )
        context.announce(VisitChanged(checkpoint, was_at))
        context.announce(VisitChanged(checkpoint, visit.at))
        recount(context, checkpoint, was_at, visit, visit_moved_away=True)
        follow_up(context, checkpoint, visit.at, visit)


def follow_up(context: Context, checkpoint: str, visited_at: int, visit: Visit | None = None) -> None:
    """An alert that this withdraws will name `visit`."""
    recount(context, checkpoint, visited_at, visit)
    end_alert_if_over(context, checkpoint, visit)
    context.wake(CHECKPOINTS, checkpoint)
