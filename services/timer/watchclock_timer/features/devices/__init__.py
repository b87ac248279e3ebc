"""The boxes, recorders and hubs that send events.

This keeps the record of when each could not be relied on, which every verdict rests on. So it comes before
any feature that judges a guard.
"""

from watchclock_shared.features.devices.records import Heard
from watchclock_timer.engine.feature import Feature

from . import queries
from .monitor.clocks import DeviceClocks
from .monitor.hubs import Hubs
from .monitor.offline_sources import OfflineSources
from .monitor.pictures import Pictures
from .monitor.signs import Devices
from .monitor.sources import Sources
from .store import DeviceStates, SourceStates, store_heard

FEATURE = Feature(
    stores=[DeviceStates, SourceStates],
    monitors=[Devices, Pictures, OfflineSources, DeviceClocks, Hubs, Sources],
    queries={"quick": [queries.page_of_devices, queries.known_sources, queries.pictures_in_use]},
    raw_events={Heard: store_heard},
    topics=[queries.DEVICE_STATE],
)
