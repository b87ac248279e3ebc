"""Checkpoints and jobs: their visits, their lapses and their alerts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from watchclock_shared.features.checkpoints.records import Ping
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.people.messages import SeenBadge
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.messages.records import Downtime, Event
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import SECOND
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival, NewEvent
from watchclock_timer.engine.commands import Acted
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Resolve
from watchclock_timer.engine.ledger.ledger import Ledger, uses
from watchclock_timer.engine.monitor import EVERY_SUBJECT, Monitor
from watchclock_timer.engine.unwatched import WHOLE_SITE, Unwatched
from watchclock_timer.features.checkpoints.rules.alerts import Situation, next_review, opening, restating
from watchclock_timer.features.checkpoints.rules.lapses import instants_to_recount, next_look
from watchclock_timer.features.checkpoints.rules.matching import Visited
from watchclock_timer.features.checkpoints.rules.presence import can_last
from watchclock_timer.features.checkpoints.rules.schedule import Gap, Schedule, Terms
from watchclock_timer.features.checkpoints.rules.sight import checkpoint_of, only_checkpoint
from watchclock_timer.features.checkpoints.rules.visits import CheckpointState, JobFailure, after_failure
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import (
    CheckpointStates,
    Schedules,
    sight_of,
    visit_index,
)
from watchclock_timer.features.devices.rules.clocks import event_time
from watchclock_timer.features.devices.store import times_are_trusted
from watchclock_timer.features.people.badges import holder_of, remember_badge
from watchclock_timer.features.people.store import People

from . import presence
from .held_inputs import forget_presses, without_repeats
from .lapses import (
    CHECKPOINTS,
    add_visit,
    end_alert_if_over,
    own_alerts,
    recount,
    recount_since,
    standing_alert,
)


class Checkpoints(Monitor):
    """Turns events and pings into visits, and opens an alert when the next visit does not come."""

    name = CHECKPOINTS
    hears = (Heard, Ping, Downtime)
    schedules = uses(Schedules)
    states = uses(CheckpointStates)

    def configure(self, since: int) -> None:
        """Amends each checkpoint's terms. Its visits, lapses and mutes are left as they are."""
        site = self.context.site
        for point in site.checkpoints:
            terms = Terms.of(point, site, since)
            if point.id in self.schedules.all:
                self._amend(point.id, terms)
            else:
                self.states.put(point.id, CheckpointState())
                self.schedules.put(point.id, Schedule((terms,)))
        for name, schedule in list(self.schedules.all.items()):
            if name not in site.checkpoint:
                self._amend(name, replace(schedule.latest, since=since, removed=True))

    def subjects(self) -> Iterable[str]:
        return self.schedules.all

    def begin(self, at: int) -> None:
        for name, schedule in list(self.schedules.all.items()):
            terms = replace(schedule.latest, since=max(schedule.latest.since, at))
            self.schedules.put(name, Schedule((terms,)))

    def hear(self, arrival: Arrival) -> None:
        for new, visited, at in self._events_at_checkpoints(arrival):
            if new.event.kind == "input":
                visited = without_repeats(self.context, visited, new.event, at)
            for each in visited:
                visit = _visit_of(self.context, new.event, at=at, received_at=arrival.at, via=each.via)
                self._hear_event(each, new, visit, arrival.stale)
            if visited and new.event.active and visit.by and visit.by_id:
                self.context.announce(
                    Acted(visit.by, visit.by_id, at, arrival.at, each.via or each.checkpoint)
                )
        record = arrival.record
        if isinstance(record, Ping) and record.outcome == "failure":
            self._hear_failure(record, arrival.at)
        elif isinstance(record, Downtime):
            forget_presses(self.context, record)

    def judge(self, subject: str) -> None:
        context = self.context
        schedule = self.schedules.get(subject)
        if schedule is None:
            return
        context.touch("checkpoints", subject)
        self.wake(subject, next_look(schedule, context.outage, context.now))
        self._catch_up_with_changes(subject)
        presence.cut_short_what_we_cannot_see(context, subject)
        for at in instants_to_recount(schedule, self.states[subject], context.now):
            recount(context, subject, at)
        end_alert_if_over(context, subject)
        state = self.states[subject]
        gap = schedule.running_gap(state.quiet_from, context.now)
        if gap and not gap.is_lapse(context.now):
            self.wake(subject, gap.due + 1)

        if own := own_alerts(context, schedule.latest.rule):
            context.wake(own.monitor, subject)
        else:
            self._judge_alert(subject, self._situation(subject, schedule, gap))

    def redated(self, correction: ClockCorrection) -> None:
        for name in self.schedules.all:
            self._catch_up_with_changes(name)

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        """A moment of doubt where each visit belongs. It breaks the watched time just as the visit would,
        so nobody is `missed` for want of it, and a real lapse on either side is still `missed`."""
        return [
            Unwatched(owner=only_checkpoint(each.checkpoint), start=at, end=at + SECOND, cause="fault")
            for _, visited, at in self._events_at_checkpoints(arrival)
            for each in visited
        ]

    def doubt_while_failing(self, subject: str) -> list[Unwatched]:
        """All of the site, if an edit could not be taken up, since a new source's visits would not count."""
        if subject == EVERY_SUBJECT:
            return [Unwatched(owner=WHOLE_SITE, start=self.context.now, cause="fault")]
        return []

    def reconsider(self, doubt: Unwatched) -> None:
        if checkpoint := checkpoint_of(doubt.owner):
            affected = [checkpoint]
        elif doubt.owner == WHOLE_SITE and doubt.start < self.context.now:
            affected = list(self.schedules.all)
        else:
            return
        for name in affected:
            recount(self.context, name, doubt.start)
            self.wake(name)

    def recover(self, subject: str, failed_at: int) -> None:
        """A lapse that ends with its duty is found only by judging at that time, so those were not."""
        for _, duty_end in self.schedules[subject].on_duty(failed_at - 1, self.context.now):
            recount(self.context, subject, duty_end - 1)

    def _judge_alert(self, subject: str, situation: Situation) -> None:
        context = self.context
        rule = situation.schedule.latest.rule
        if alert := standing_alert(context, subject):
            self.carry_out(rule, subject, restating(alert, situation))
        else:
            self.carry_out(rule, subject, opening(situation, context.now))
        if alert := standing_alert(context, subject):
            self.carry_out(rule, subject, next_review(alert, situation, context.now))

    def _catch_up_with_changes(self, name: str) -> None:
        state = self.states[name]
        if state.recount_from is not None:
            self.states.put(name, replace(state, recount_from=None))
            recount_since(self.context, name, min(state.recount_from, self.context.now))

    def _hear_event(self, visited: Visited, new: NewEvent, visit: Visit, is_stale: bool) -> None:
        where = self.schedules[visited.via or visited.checkpoint].latest
        # Newer events have been heard before a stale one, so it can neither begin nor end an episode.
        lasts = can_last(new.event, where) and not is_stale
        # Someone who has collapsed at his post is still present there, so that answers no welfare check.
        lasts = lasts and not self.schedules[visited.checkpoint].latest.kind.is_a_check_call
        if lasts and new.event.active:
            presence.hear_arrival(self.context, visited, new.number, new.event, visit)
        elif lasts:
            presence.hear_leaving(self.context, visited, new.event, visit.at)
        elif new.event.active:
            add_visit(self.context, visited.checkpoint, new.number, visit)

    def _events_at_checkpoints(self, arrival: Arrival) -> Iterator[tuple[NewEvent, list[Visited], int]]:
        """Each with the checkpoints that listen to it, and the time at which it counts."""
        if not arrival.events:
            return
        record = arrival.record
        index = visit_index(self.context, arrival.at)
        for new in arrival.events:
            if isinstance(record, Ping) and record.outcome == "success":
                visited = index.of_job(record.checkpoint)
                at = arrival.at
            elif isinstance(record, Heard):
                visited = index.of_event(record.device, new.event)
                trusted = times_are_trusted(self.ledger, record.device)
                at = event_time(new.event.time, arrival.at, clock_wrong=not trusted)
            else:
                continue
            yield new, visited, at

    def _hear_failure(self, ping: Ping, at: int) -> None:
        job = ping.checkpoint
        if visit_index(self.context, at).of_job(job):
            failed = after_failure(self.states[job], JobFailure(at, ping.exit_status))
            self.states.put(job, failed)
            self.judge(job)

    def _situation(self, name: str, schedule: Schedule, gap: Gap | None) -> Situation:
        now = self.context.now
        state = self.states[name]
        sight = None
        if gap and state.lapsing_since is not None:
            sight = sight_of(self.ledger, name, gap.span(now))
        # The latest mute began when it was set, which may be later than the time being judged.
        muted_until = self.ledger[MuteStore].muted_until(name, now) if state.mute_at(now) else None
        return Situation(
            schedule=schedule,
            state=state,
            sight=sight,
            muted_until=muted_until,
            listening_from=self.context.outage[1],
        )

    def _amend(self, name: str, terms: Terms) -> None:
        schedule = self.schedules[name]
        amended = schedule.amended(terms)
        if amended is schedule:
            return
        self.schedules.put(name, amended)
        before = schedule.latest
        presence.follow_edit(self.context, name, before, terms)
        state = self.states[name]
        if schedule.is_taken_up_by(terms):
            alerts.reinstate(self.context, [terms.rule], name, removed_at=before.since, at=terms.since)
            # A lapse that ended when it left the site file has in fact gone on.
            self.states.put(name, replace(state, recount_from=before.since - 1))
            self._catch_up_with_changes(name)
        elif terms.removed:
            self.carry_out(before.rule, name, Resolve("removed"), at=terms.since)
        elif before.removed or terms.rule != before.rule:
            self.carry_out(before.rule, name, Resolve("removed"), at=terms.since)
            self.states.put(name, replace(state, failure=None))


def store_ping(ledger: Ledger, ping: Ping, at: int) -> Arrival:
    """Stores a ping as a raw event, with its job in the place of a device."""
    stored = ledger.events.store_new(ping.checkpoint, Event("ping", ping.outcome), at, fingerprint=None)
    return Arrival(ping, at, events=(stored,))


def _visit_of(context: Context, event: Event, *, at: int, received_at: int, via: str | None) -> Visit:
    holder = holder_of(context.ledger, event)
    if holder is None:
        return Visit(at, event.time, received_at, via, proof="device")
    if event.badge and holder.id not in context.ledger[People].all:
        remember_badge(context.ledger, SeenBadge(event.badge, holder.name, received_at))
    return Visit(at, event.time, received_at, via, by=holder.name, by_id=holder.id, proof="device")
