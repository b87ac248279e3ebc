"""Cameras that have lost their picture."""

from typing import cast

from watchclock_shared.features.devices.records import Heard, Link, Probed
from watchclock_shared.frozen import replace
from watchclock_shared.messages.records import Event
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.devices.notices import LossReported, RepeatsStopped, SightChanged
from watchclock_timer.features.devices.rules.states import picture_is_lost, repeats_have_stopped
from watchclock_timer.features.devices.store import DeviceStates


class Pictures(Monitor):
    """Keeps the time blind in which a camera was dark. The alert for it is opened like any other alarm."""

    name = "lost pictures"
    hears = (Heard, Link, Probed)
    devices = uses(DeviceStates)

    def hear(self, arrival: Arrival) -> None:
        record = arrival.record
        for name in record.devices if isinstance(record, Probed) else [cast(Heard | Link, record).device]:
            state = self.devices.get(name)
            if state and state.loss_reports and state.last_sign == arrival.at and not arrival.stale:
                self._notice_stopped_repeats(name)
        heard = arrival.record
        if not isinstance(heard, Heard) or heard.device not in self.devices.all:
            return
        for source in heard.restored:
            self._hear_of_picture(heard.device, Event(source, "video_loss", active=False), arrival)
        for new in arrival.events:
            self._hear_of_picture(heard.device, new.event, arrival)

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        """The device from then on, if the record may have said that a camera is dark."""
        record = arrival.record
        if isinstance(record, Heard) and any(map(picture_is_lost, record.events)):
            return [Unwatched(owner=record.device, start=arrival.at, cause="fault")]
        return []

    def _notice_stopped_repeats(self, name: str) -> None:
        """Some recorders repeat a loss for as long as it lasts, and never say that the picture is back."""
        now = self.context.now
        for source, reports in self.devices[name].loss_reports.items():
            unheard = self.ledger.stretches.unheard_since(reports.latest_at, name)
            if repeats_have_stopped(reports, unheard, now):
                self._note_picture(name, source, lost=False)
                self.context.announce(RepeatsStopped(name, source))

    def _hear_of_picture(self, name: str, event: Event, arrival: Arrival) -> None:
        lost = picture_is_lost(event)
        source = fold(event.source)
        state = self.devices[name]
        if lost is None or (arrival.stale and self._has_heard_since(arrival.at, name, event.source)):
            return
        if event.kind == "video_loss":
            state = replace(state, picture_word_at=state.picture_word_at | {source: arrival.at})
            self.devices.put(name, state)
            if lost:
                self.context.announce(LossReported(name, event, arrival.at))
        self._note_picture(name, source, lost)

    def _has_heard_since(self, at: int, name: str, source: str) -> bool:
        """Whether that source has been heard of since, in which case a stale record's word is void."""
        word_at = self.devices[name].picture_word_at.get(fold(source), 0)
        return word_at > at or self.ledger.events.any_active_after(at, name, source)

    def _note_picture(self, name: str, source: str, lost: bool) -> None:
        now = self.context.now
        state = self.devices[name]
        if (source in state.video_lost) == lost:
            return
        if lost:
            state = replace(state, video_lost=(*state.video_lost, source))
            self.ledger.stretches.add(Unwatched(owner=name, source=source, start=now, cause="video_loss"))
        else:
            state = replace(
                state,
                video_lost=tuple(each for each in state.video_lost if each != source),
                loss_reports={each: said for each, said in state.loss_reports.items() if each != source},
            )
            self.ledger.stretches.end(name, "video_loss", now, source)
        self.devices.put(name, state)
        self.context.announce(SightChanged(name, source))
