"""How devices stand now, where their events come from, and which pictures are still needed."""

from collections.abc import Collection
from functools import partial
from statistics import median_low

from watchclock_shared.features.devices.messages import (
    AskDevices,
    AskPicturesInUse,
    AskSources,
    DeviceView,
    PicturesInUse,
    Source,
)
from watchclock_shared.messages.question import Page
from watchclock_shared.time.durations import SECOND
from watchclock_timer.engine.feature import StateTopic
from watchclock_timer.engine.queries import Snapshot, page_of_ids
from watchclock_timer.engine.retention import horizon

from .store import DeviceStates, SourceStates


def page_of_devices(snapshot: Snapshot, ask: AskDevices) -> Page[DeviceView]:
    return page_of_ids(snapshot.site.device, ask, partial(device_views, snapshot))


def device_views(snapshot: Snapshot, names: Collection[str]) -> list[DeviceView]:
    views = []
    for name in names:
        device = snapshot.site.device.get(name)
        if device and (state := snapshot.ledger[DeviceStates].get(name)):
            view = DeviceView(
                id=name,
                name=device.label,
                format=device.format,
                supervised=device.supervised,
                silent=state.silent,
                last_heard_at=state.last_sign,
                clock_offset_seconds=None if state.offset is None else state.offset / SECOND,
                unvouched=[
                    point.id
                    for source in state.doubted
                    for point in snapshot.site.checkpoints_at.get((name, source), ())
                ],
            )
            views.append(view)
    return views


def known_sources(snapshot: Snapshot, _ask: AskSources) -> list[Source]:
    return [
        Source(
            device=state.device,
            source=state.source,
            kind=state.kind,
            count=state.count,
            last_at=state.last_at,
            usual_interval=median_low(state.intervals) if state.intervals else None,
            kinds=state.kinds or {state.kind: state.last_at},
        )
        for state in snapshot.ledger[SourceStates].all.values()
    ]


def pictures_in_use(snapshot: Snapshot, _ask: AskPicturesInUse) -> PicturesInUse:
    ledger = snapshot.ledger
    names = [path.rpartition("/")[2] for path in ledger.alerts.standing_pictures()]
    oldest = horizon(
        snapshot.site.settings.keep_pictures, ledger.stretches.outages_latest_first(), snapshot.now
    )
    # A file that is dated before the ledger began was dated by a wrong clock.
    return PicturesInUse(names, expired_before=oldest if oldest > ledger.head.began_at > 0 else 0)


DEVICE_STATE = StateTopic(thing="devices", names=lambda snapshot: snapshot.site.device, views=device_views)
