"""Alerts for a device's own events."""

from collections.abc import Iterable
from dataclasses import replace

from watchclock_shared.features.alarms.alerts import AlarmReported
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.messages.records import Event
from watchclock_shared.storage.pictures import picture_url
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Resolve
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.features.checkpoints.store.states import visit_index
from watchclock_timer.features.devices.notices import DeviceReturned, LossReported, RepeatsStopped
from watchclock_timer.features.devices.rules.clocks import event_time
from watchclock_timer.features.devices.rules.states import after_loss_report, picture_is_lost
from watchclock_timer.features.devices.store import DeviceStates, times_are_trusted
from watchclock_timer.features.site_file.store import site_history

from . import rules

ALARMS = "alarms"


class Alarms(Monitor):
    """Opens an alert for a fall, a fire and the like, and lets repeats join it."""

    name = ALARMS
    hears = (Heard,)
    minds_acknowledgements_of = ("event",)

    def subjects(self) -> Iterable[str]:
        return self.ledger.alerts.standing("event")

    def hear(self, arrival: Arrival) -> None:
        heard = arrival.record
        if not isinstance(heard, Heard):
            return
        for repeat in arrival.repeats:
            self._add_picture(heard.device, repeat)
        for source in heard.restored:
            self._picture_is_back(heard.device, source, arrival)
        for new in arrival.events:
            if picture_is_lost(new.event) is False:
                self._picture_is_back(heard.device, new.event.source, arrival)
            if new.event.active and not (arrival.stale and self._is_over(heard.device, new.event)):
                self._hear_event(heard, new.event, arrival.at)

    def judge(self, subject: str) -> None:
        context = self.context
        if alert := self.ledger.alerts.standing("event").get(subject):
            # Its device may leave the site file at the next edit.
            self.wake(subject, site_history(context).next_change(context.now))
            removed = site_history(context).device(rules.device_of(subject), context.now) is None
            self.carry_out("event", subject, rules.ending(alert, removed, context.now))

    def _hear_event(self, heard: Heard, event: Event, arrived_at: int) -> None:
        context = self.context
        possible_terms = site_history(context).possible_at(arrived_at)
        if not rules.may_be_alarm(event, possible_terms):
            return
        at = event_time(
            event.time, arrived_at, clock_wrong=not times_are_trusted(context.ledger, heard.device)
        )
        raised = rules.alarm_for(
            event,
            heard.device,
            at=None if self.ledger.head.clock.lead else at,
            is_visit=visit_index(context, arrived_at).expects(heard.device, event),
            possible_terms=possible_terms,
        )
        if raised is None:
            return
        terms = site_history(context).device(heard.device, arrived_at)
        points = context.site.checkpoints_at.get((heard.device, fold(event.source)))
        facts = AlarmReported(
            kind=event.kind,
            title=raised.title,
            device_name=terms.name if terms else heard.device,
            source=event.source,
            checkpoint_name=points[0].label if points else None,
            at=at,
        )
        subject = rules.alarm_subject(heard.device, event.source, event.kind)
        standing = self.ledger.alerts.standing("event").get(subject)
        decision = rules.opening(facts, raised, picture_url(event.picture), standing, context.now)
        self.carry_out("event", subject, decision)
        self._add_picture(heard.device, event)
        self.wake(subject, site_history(context).next_change(context.now))

    def _is_over(self, device: str, event: Event) -> bool:
        """Whether a stale event tells of a lost picture that has come back since."""
        state = self.ledger[DeviceStates].get(device)
        return event.kind == "video_loss" and not (state and fold(event.source) in state.video_lost)

    def _add_picture(self, device: str, event: Event) -> None:
        """Gives the standing alert the event's picture, since some devices send that after the alarm."""
        alert = self.ledger.alerts.standing("event").get(
            rules.alarm_subject(device, event.source, event.kind)
        )
        if alert and event.picture and not alert.picture:
            illustrated = replace(alert, picture=picture_url(event.picture))
            alerts.save(self.context, illustrated, "update", self.context.now)

    def _picture_is_back(self, device: str, source: str, arrival: Arrival) -> None:
        subject = rules.alarm_subject(device, source, "video_loss")
        alert = self.ledger.alerts.standing("event").get(subject)
        # A stale record says nothing of a loss that came after it.
        if alert and alert.since <= arrival.at:
            self.carry_out("event", subject, Resolve("restored"))


def reinstate_alarms(context: Context, returned: DeviceReturned) -> None:
    """Has a device's alarms stand again, if they ended only because it had left the site file."""
    for alert in alerts.reinstate(context, ["event"], returned.device, returned.removed_at, context.now):
        context.wake(ALARMS, alert.subject)


def note_loss_report(context: Context, report: LossReported) -> None:
    """Notes how long a pause will end the repeats of a lost picture, which is for its alarm to say."""
    device, event, at = report
    merge = rules.merge_for(event, device, site_history(context).possible_at(at))
    state = context.ledger[DeviceStates][device]
    source = fold(event.source)
    reports = after_loss_report(state.loss_reports.get(source), merge, at)
    context.ledger[DeviceStates].put(
        device, replace(state, loss_reports=state.loss_reports | {source: reports})
    )


def end_lost_picture(context: Context, stopped: RepeatsStopped) -> None:
    subject = rules.alarm_subject(stopped.device, stopped.source, "video_loss")
    alerts.carry_out(context, "event", subject, Resolve("restored"))
