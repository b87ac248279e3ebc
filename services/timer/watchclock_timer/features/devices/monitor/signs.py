"""Devices: signs of life, silence, lost connections and unreadable requests."""

from collections.abc import Iterable

from watchclock_shared.features import Rule
from watchclock_shared.features.devices.alerts import DeviceUnreadable
from watchclock_shared.features.devices.records import Heard, Link, Probed, Unreadable
from watchclock_shared.frozen import replace
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Open, Resolve
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import EVERY_SUBJECT, Monitor
from watchclock_timer.engine.unwatched import WHOLE_SITE, Unwatched
from watchclock_timer.features.devices.notices import DeviceReturned, SightChanged
from watchclock_timer.features.devices.rules.silence import probe_counts, quiet_is_doubtful, silence
from watchclock_timer.features.devices.rules.states import DeviceState
from watchclock_timer.features.devices.store import DeviceStates
from watchclock_timer.features.site_file.rules import RETURN_WITHIN, DeviceTerms
from watchclock_timer.features.site_file.store import site_history

from .hubs import HUBS

_RULES: list[Rule] = ["device_silent", "device_clock", "device_unreadable"]


class Devices(Monitor):
    """Keeps the record of when each device could not be relied on, which every verdict rests on."""

    name = "devices"
    hears = (Heard, Link, Unreadable, Probed)
    devices = uses(DeviceStates)

    def configure(self, since: int) -> None:
        for device in self.context.site.devices:
            state = self.devices.get(device.id)
            if state is None:
                self.devices.put(device.id, DeviceState(since, device.supervised))
            elif state.last_sign and state.token_sent is None:
                self._note_token(device.id)  # format 0001 did not record which token it had sent

    def subjects(self) -> Iterable[str]:
        return self.devices.all

    def begin(self, at: int) -> None:
        for name, state in list(self.devices.all.items()):
            self.devices.put(name, replace(state, since=max(state.since, at)))

    def hear(self, arrival: Arrival) -> None:
        record = arrival.record
        known = self.devices.all
        if arrival.stale:
            return  # an old record says nothing of how the device is now
        if isinstance(record, Heard) and record.device in known:
            self._hear_request(record)
        elif isinstance(record, Link) and record.device in known and record.source is None:
            self._hear_link(record)
        elif isinstance(record, Unreadable) and record.device in known:
            self._hear_unreadable(record)
        elif isinstance(record, Probed):
            for name in record.devices:
                terms = site_history(self.context).device(name, arrival.at)
                if terms and name in known and probe_counts(known[name], terms):
                    self._note_sign(name)

    def judge(self, subject: str) -> None:
        context = self.context
        if subject not in self.devices.all:
            return
        terms = site_history(context).device(subject, context.now)
        self.wake(subject, site_history(context).next_change(context.now))
        if terms is None:
            self._follow_removal(subject)
            return
        self._follow_return(subject)
        self._follow_supervision(subject, terms)
        state = self.devices[subject]
        decision = silence(
            state,
            terms,
            checkpoint_names=[point.label for point in context.site.checkpoints_on.get(subject, [])],
            standing=self.ledger.alerts.standing("device_silent").get(subject),
            site=site_history(context).at(context.now),
            not_listening=self.ledger.stretches.not_listening_since(state.quiet_since, subject),
            now=context.now,
        )
        self.carry_out("device_silent", subject, decision)
        if isinstance(decision, Open):
            self.devices.put(subject, replace(state, silent=True))
            if not state.trouble:  # or else that time is blind already
                self.ledger.stretches.add(Unwatched(owner=subject, start=state.quiet_since, cause="silent"))
            context.touch("devices", subject)
            context.wake(HUBS, subject)
            context.agenda.device_settled(subject, context.now)
            context.announce(SightChanged(subject))

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        """The device from then on, if word of trouble was lost.

        A lost sign of life can only make us blind.
        """
        record = arrival.record
        if isinstance(record, Unreadable) or (isinstance(record, Link) and record.trouble):
            return [Unwatched(owner=record.device, start=arrival.at, cause="fault")]
        return []

    def doubt_while_failing(self, subject: str) -> list[Unwatched]:
        """That device or the whole site, since we would not notice one going silent."""
        if subject == EVERY_SUBJECT:
            return [Unwatched(owner=WHOLE_SITE, start=self.context.now, cause="fault")]
        state = self.devices.get(subject)
        return [Unwatched(owner=subject, start=state.quiet_since, cause="fault")] if state else []

    def _hear_request(self, heard: Heard) -> None:
        self._note_sign(heard.device)
        self._note_token(heard.device)
        state = self.devices[heard.device]
        if heard.events and state.unreadable:
            self.devices.put(heard.device, replace(state, unreadable=False))
            self.ledger.stretches.end(heard.device, "unreadable", self.context.now)
            self.carry_out("device_unreadable", heard.device, Resolve("heard"))

    def _hear_link(self, link: Link) -> None:
        context = self.context
        name = link.device
        state = self.devices[name]
        if link.trouble is None:
            terms = site_history(context).device(name, context.now)
            if not link.topic_unproven:
                self._note_token(name)
            elif terms and not probe_counts(state, terms) and not (state.silent or state.trouble):
                # A broker accepts a subscription to a mistyped or forbidden topic, and then sends nothing.
                unsure = Unwatched(owner=name, start=state.quiet_since, end=context.now, cause="topic")
                self.ledger.stretches.lengthen(unsure)
            self._note_sign(name)
        elif link.trouble != state.trouble:
            self.devices.put(name, replace(state, trouble=link.trouble))
            self.wake(name)
            if not (state.trouble or state.silent):
                # However soon it is back, what was said meanwhile is lost.
                self.ledger.stretches.add(Unwatched(owner=name, start=state.quiet_since, cause="offline"))
                context.agenda.device_settled(name, context.now)
                context.announce(SightChanged(name))

    def _hear_unreadable(self, record: Unreadable) -> None:
        now = self.context.now
        state = self.devices[record.device]
        terms = site_history(self.context).device(record.device, now)
        if terms and not state.unreadable:
            self.devices.put(record.device, replace(state, unreadable=True))
            self.ledger.stretches.add(Unwatched(owner=record.device, start=now, cause="unreadable"))
            facts = DeviceUnreadable(device_name=terms.name, format=terms.format, cause=record.cause)
            self.carry_out("device_unreadable", record.device, Open(facts, since=now, may_flap=True))

    def _note_token(self, name: str) -> None:
        state = self.devices[name]
        terms = site_history(self.context).device(name, self.context.now)
        if terms and state.token_sent != terms.token_digest:
            self.devices.put(name, replace(state, token_sent=terms.token_digest))

    def _note_sign(self, name: str) -> None:
        context = self.context
        if self.devices[name].removed_at and site_history(context).device(name, context.now):
            self._follow_return(name)
        state = self.devices[name]
        if state.silent or state.trouble:
            self.ledger.stretches.end(name, "silent", context.now)
            self.ledger.stretches.end(name, "offline", context.now)
            self.carry_out("device_silent", name, Resolve("heard"))
            self.wake(name)
            context.announce(SightChanged(name))
        elif quiet_is_doubtful(state, context.now):
            self._doubt_quiet(name)
        self.devices.put(name, replace(state, last_sign=context.now, silent=False, trouble=None))
        context.touch("devices", name, urgent=state.silent)
        context.agenda.device_settled(name, context.now)

    def _follow_supervision(self, name: str, terms: DeviceTerms) -> None:
        """Starts the device's quiet afresh when a heartbeat or probe is added or taken away."""
        state = self.devices[name]
        if state.supervised != terms.supervised:
            self._doubt_quiet(name)
            self.devices.put(name, replace(state, since=self.context.now, supervised=terms.supervised))

    def _follow_removal(self, name: str) -> None:
        """Ends a removed device's alerts at once, and keeps its state a while, in case it comes back."""
        now = self.context.now
        state = self.devices[name]
        removed_at = state.removed_at or now
        self.context.touch("devices", name)
        if now - removed_at > RETURN_WITHIN:
            self._doubt_quiet(name)
            self.ledger.stretches.end_all_of(name, now)
            self.devices.remove(name)
            self.context.agenda.device_settled(name, now)
            return
        for rule in _RULES:
            self.carry_out(rule, name, Resolve("removed"))
        self.devices.put(name, replace(state, removed_at=removed_at))
        self.wake(name, removed_at + RETURN_WITHIN + 1)

    def _follow_return(self, name: str) -> None:
        context = self.context
        state = self.devices[name]
        if state.removed_at is None:
            return
        self.devices.put(name, replace(state, removed_at=None))
        self.ledger.stretches.add(
            Unwatched(owner=name, start=state.removed_at, end=context.now, cause="removed")
        )
        alerts.reinstate(context, _RULES, name, state.removed_at, context.now)
        context.announce(DeviceReturned(name, state.removed_at))

    def _doubt_quiet(self, name: str) -> None:
        now = self.context.now
        state = self.devices[name]
        if not state.silent and state.quiet_since < now:
            self.ledger.stretches.add(
                Unwatched(owner=name, start=state.quiet_since, end=now, cause="unsupervised")
            )
