"""Where events come from."""

from watchclock_shared.features.devices.records import Heard
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.features.devices.rules.states import SourceState, after_event
from watchclock_timer.features.devices.store import DeviceStates, SourceStates

_MOST_UNMATCHED = 1000
"""A device that makes up a new source for every event must not fill our memory."""


class Sources(Monitor):
    """Counts each source's events, so that the Setup page can offer it as a checkpoint. It opens no alert."""

    name = "sources"
    hears = (Heard,)
    sources = uses(SourceStates)

    def hear(self, arrival: Arrival) -> None:
        heard = arrival.record
        if not isinstance(heard, Heard) or heard.device not in self.ledger[DeviceStates].all or arrival.stale:
            return
        for event in (new.event for new in arrival.events if new.event.active):
            source = fold(event.source)
            key = f"{heard.device}/{source}"
            state = self.sources.get(key)
            if state is None and self._has_room_for(heard.device, source):
                state = SourceState(heard.device, event.source, event.kind, last_at=arrival.at)
            if state:
                self.sources.put(key, after_event(state, event.kind, arrival.at))

    def _has_room_for(self, device: str, source: str) -> bool:
        site = self.context.site
        crowded = len(self.sources.all) > len(site.checkpoints) + _MOST_UNMATCHED
        return not crowded or (device, source) in site.checkpoints_at
