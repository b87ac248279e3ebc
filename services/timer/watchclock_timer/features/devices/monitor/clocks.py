"""Devices whose clocks are wrong."""

from watchclock_shared.features.devices.records import Heard
from watchclock_shared.frozen import replace
from watchclock_shared.time.correction import ClockCorrection
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Open, Resolve
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.devices.notices import ClockFoundWrong
from watchclock_timer.features.devices.rules.clocks import TOLERANCE, extend_run, wrong_clock
from watchclock_timer.features.devices.store import DeviceStates
from watchclock_timer.features.site_file.store import site_history


class DeviceClocks(Monitor):
    """Compares each message's time with its arrival, and re-dates the visits that a wrong clock dated."""

    name = "device clocks"
    hears = (Heard,)
    devices = uses(DeviceStates)

    def hear(self, arrival: Arrival) -> None:
        heard = arrival.record
        if not isinstance(heard, Heard) or heard.time is None or arrival.stale:
            return
        if self.ledger.head.clock.lead:
            return  # it is our own clock that is wrong
        if heard.events and not arrival.events:
            return  # a message that was sent again says nothing about the device's clock
        state = self.devices.get(heard.device)
        terms = site_history(self.context).device(heard.device, arrival.at)
        if state is None or terms is None:
            return
        offset = heard.time - arrival.at
        first_event = arrival.events[0].number if arrival.events else self.ledger.head.last_event + 1
        run = extend_run(state.run, offset, arrival.at, first_event)
        decision = wrong_clock(run, offset, state.clock_wrong, terms.name, arrival.at)
        self.carry_out("device_clock", heard.device, decision)
        clock_wrong = isinstance(decision, Open) or (state.clock_wrong and not isinstance(decision, Resolve))
        self.devices.put(heard.device, replace(state, offset=offset, run=run, clock_wrong=clock_wrong))
        if run and isinstance(decision, Open):
            misdated = self.ledger.events.numbered(heard.device, run.first_event, before=first_event)
            self.context.announce(ClockFoundWrong(heard.device, misdated))

    def redated(self, correction: ClockCorrection) -> None:
        """What we measured of devices' clocks meanwhile, we measured against a wrong one."""
        for name, state in list(self.devices.all.items()):
            if state.offset is None or (state.last_sign or 0) < correction(correction.since):
                continue
            offset = state.offset - correction.by
            still_wrong = state.clock_wrong and abs(offset) > TOLERANCE
            self.devices.put(name, replace(state, offset=offset, run=None, clock_wrong=still_wrong))
            if not still_wrong:
                self.carry_out("device_clock", name, Resolve("withdrawn"))

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        """The device from then on, if its clock may be wrong, since all its visits would be misdated."""
        heard = arrival.record
        if isinstance(heard, Heard) and heard.time is not None and abs(heard.time - arrival.at) > TOLERANCE:
            return [Unwatched(owner=heard.device, start=arrival.at, cause="fault")]
        return []
