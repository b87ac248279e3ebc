"""Moves everything that was recorded under a wrong clock, inside the transaction that learns of it."""

from dataclasses import replace

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.spans import merge

from . import alerts
from .context import Context
from .rules import redating as rules
from .rules.excuses import with_excuses
from .rules.lapses import gap_of
from .rules.sent_reports import after_misdating
from .rules.sight import DUTY_HOURS, Unwatched
from .store.ledger import Ledger


def redate(context: Context, correction: ClockCorrection) -> None:
    """Moves the facts. The monitors then work out again what follows from them."""
    ledger = context.ledger
    now = correction(context.now)
    ledger.head = correction.applied_to(ledger.head)
    # Before the actions move, since an action at a mute's very end shows that someone ended it.
    ended_early = ledger.actions.times_of_muting(correction.unchanged_until)
    mutes = ledger.mutes.move(
        correction.unchanged_until, lambda m: rules.moved_mute(m, correction, m.end in ended_early)
    )
    for store in (ledger.events, ledger.feed, ledger.actions, ledger.answers, ledger.set_aside):
        store.shift_times(correction)
    for kept in (ledger.entries, ledger.shifts, ledger.reasons, ledger.sent_reports):
        kept.shift_times(correction)
    _owe_misdated_reports_again(ledger, correction)
    ledger.stretches.move(
        correction.unchanged_until, lambda stretch: rules.moved_stretch(stretch, correction)
    )
    if outage := rules.reopened_outage(
        correction, ledger.stretches.outages_latest_first(), ledger.head.began_at
    ):
        ledger.stretches.add(outage)
    _move_excuses(ledger, correction)
    if misjudged := rules.misjudged_duty(correction, now):
        start, end = misjudged
        ledger.stretches.add(Unwatched(owner=DUTY_HOURS, start=start, end=end, cause="clock"))

    for key in list(ledger.site_terms.all):
        ledger.site_terms.remove(key)
    for terms in map(correction.applied_to, context.history.versions):
        ledger.site_terms.put(str(terms.since), terms)
    for name, plan in list(ledger.plans.all.items()):
        ledger.plans.put(name, rules.moved_plan(plan, correction))
    # Rounds stay where their timetable puts them, and their monitor counts the moved visits again.
    for states in (ledger.routes, ledger.devices, ledger.watchers, ledger.sources, ledger.failing_steps):
        states.shift_times(correction)
    ledger.seen_badges.shift_times(correction)

    for name, schedule in list(ledger.schedules.all.items()):
        ledger.schedules.put(name, rules.moved_schedule(schedule, correction))
        changed_from = ledger.visits.move(
            name, correction.unchanged_until, lambda visit: rules.moved_visit(visit, correction)
        )
        state = ledger.checkpoints[name]
        moved = replace(
            correction.applied_to(state),
            last_seen=ledger.visits.latest(name, own_only=False),
            seen_here=ledger.visits.latest(name, own_only=True),
            present_until=ledger.visits.present_until(name),
            recount_from=changed_from,
            mute=mutes.get(state.mute, state.mute) if state.mute else None,
        )
        ledger.checkpoints.put(name, moved)

    mute_ends = {before.end: after.end for before, after in mutes.items()}
    for alert in _alerts_changed_after(ledger, correction.unchanged_until):
        muted_until = alert.muted_until and mute_ends.get(alert.muted_until, alert.muted_until)
        moved_alert = replace(rules.moved_alert(alert, correction), muted_until=muted_until)
        if moved_alert != alert:
            alerts.save(context, alerts.reworded(context, moved_alert), "update", now)


def _owe_misdated_reports_again(ledger: Ledger, correction: ClockCorrection) -> None:
    states = ledger.report_states
    states.shift_times(correction)
    for sent in ledger.sent_reports.mark_misdated():
        states.put(sent.report, after_misdating(states[sent.report], sent.start, sent.sent_at))


def _alerts_changed_after(ledger: Ledger, at: int) -> list[Alert]:
    """An alert that had ended long before may have been withdrawn since."""
    withdrawn_since = [
        alert
        for alert in ledger.alerts.withdrawn_that_opened_in((0, at + 1))
        if (alert.resolved_at or 0) <= at < (alert.withdrawn_at or 0)
    ]
    return [*withdrawn_since, *ledger.alerts.standing_after(at)]


def _move_excuses(ledger: Ledger, correction: ClockCorrection) -> None:
    excused = ledger.excuses.move(correction, lambda span: rules.moved_excuse(span, correction))
    # A lapse from before the clock went wrong is not worked out again, but it holds a copy of its excuses.
    for span in merge(excused):
        for stored in ledger.lapses.overlapping(span):
            lapse = stored.lapse
            if lapse.end is not None and lapse.end <= correction.unchanged_until:
                excuses = ledger.excuses.covering(lapse.checkpoint, gap_of(lapse))
                ledger.lapses.put(with_excuses(lapse, excuses), stored.settled)
