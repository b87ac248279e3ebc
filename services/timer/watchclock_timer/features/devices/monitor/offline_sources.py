"""One button or camera that its MQTT sender says is offline."""

from collections import defaultdict
from collections.abc import Iterable

from watchclock_shared.features.devices.alerts import DeviceSilent
from watchclock_shared.features.devices.records import Heard, Link
from watchclock_shared.frozen import replace
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Open, Resolve
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.devices.notices import PastSightChanged
from watchclock_timer.features.devices.rules.silence import offline_since
from watchclock_timer.features.devices.rules.states import DeviceState
from watchclock_timer.features.devices.store import DeviceStates, SourceStates


class OfflineSources(Monitor):
    """Blinds the checkpoints of a source that is offline, and no others. Its subjects are devices."""

    name = "offline sources"
    hears = (Heard, Link)
    devices = uses(DeviceStates)

    def subjects(self) -> Iterable[str]:
        return [name for name, state in self.devices.all.items() if state.offline]

    def hear(self, arrival: Arrival) -> None:
        record = arrival.record
        state = self.devices.get(record.device) if isinstance(record, Heard | Link) else None
        if state is None or arrival.stale:
            return
        if isinstance(record, Link) and record.source is not None:
            for source in map(fold, (record.source, *record.also)):
                if record.trouble:
                    self._goes_offline(record.device, source, record)
                else:
                    self._is_back(record.device, source)
        elif isinstance(record, Heard) and state.offline:
            # Ingest itself ends the presences at a camera that goes offline, so an end proves nothing.
            heard = {
                fold(e.source) for e in record.events if e.active and e.source not in record.still_offline
            }
            back = {_whole(state, source) for source in heard & state.offline.keys()}
            for source in state.offline:
                if _whole(state, source) in back:
                    self._is_back(record.device, source)

    def judge(self, subject: str) -> None:
        """A hub also carries lamps and plugs, so only a source with a checkpoint is worth an alert."""
        site = self.context.site
        state = self.devices.get(subject)
        if state is None:
            return
        together: dict[str, list[str]] = defaultdict(list)
        for source in state.offline:
            if (subject, source) in site.checkpoints_at:
                together[_whole(state, source)].append(source)
            else:
                self.carry_out("device_silent", f"{subject}/{source}", Resolve("removed"))
        standing = self.ledger.alerts.standing("device_silent")
        for whole, sources in together.items():
            if not any(f"{subject}/{source}" in standing for source in sources):
                self._open(subject, whole, sources, since=state.offline[sources[0]])

    def _open(self, device: str, whole: str, sources: list[str], since: int) -> None:
        """One alert for a camera and its zones. Its subject is the first."""
        context = self.context
        points = [point for source in sources for point in context.site.checkpoints_at[device, source]]
        facts = DeviceSilent(
            device_name=points[0].label if len(sources) == 1 else whole,
            last_heard_at=since,
            checkpoints=len(points),
            checkpoint_name=points[0].label if len(points) == 1 else None,
            source=sources[0],
            trouble="offline",
        )
        key = f"{device}/{sources[0]}"
        # Its checkpoint may only have been cut from the site file, and pasted back.
        if not alerts.reinstate(context, ["device_silent"], key, since, context.now):
            self.carry_out("device_silent", key, Open(facts, since=since, may_flap=True))

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        record = arrival.record
        if isinstance(record, Link) and record.source is not None and record.trouble:
            return [Unwatched(owner=record.device, start=arrival.at, cause="fault")]
        return []

    def _goes_offline(self, name: str, source: str, link: Link) -> None:
        state = self.devices[name]
        if source in state.offline:
            return
        known = self.ledger[SourceStates].get(f"{name}/{source}")
        was_offline = self.ledger.stretches.last_end(name, "offline", source)
        alive_at = [state.since, known.last_at if known else 0, was_offline]
        since = offline_since(link.quiet_for, max(alive_at), self.context.now)
        whole = state.offline_with | {source: link.part_of or source}
        self.devices.put(name, replace(state, offline=state.offline | {source: since}, offline_with=whole))
        self.ledger.stretches.add(Unwatched(owner=name, source=source, start=since, cause="offline"))
        self.context.announce(PastSightChanged(name, source, since))
        self.wake(name)
        # A flapping alert still stands, and must learn that the fault is back.
        if alert := self.ledger.alerts.standing("device_silent").get(f"{name}/{source}"):
            alert = alerts.with_fault_back(self.context, alert, since)
            alerts.save_quietly(self.context, replace(alert, count=alert.count + 1))

    def _is_back(self, name: str, source: str) -> None:
        now = self.context.now
        state = self.devices[name]
        if source in state.offline:
            offline = {each: since for each, since in state.offline.items() if each != source}
            whole = {each: part_of for each, part_of in state.offline_with.items() if each != source}
            self.devices.put(name, replace(state, offline=offline, offline_with=whole))
            self.ledger.stretches.end(name, "offline", now, source)
            self.carry_out("device_silent", f"{name}/{source}", Resolve("heard"))
            self.context.announce(PastSightChanged(name, source, now))
            self.wake(name)  # the alert may have stood for other sources too


def _whole(state: DeviceState, source: str) -> str:
    """The camera that took that source offline, or else the source itself."""
    return state.offline_with.get(source, source)
