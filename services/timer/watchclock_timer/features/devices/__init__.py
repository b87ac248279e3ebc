"""The boxes, recorders and hubs that send events.

This keeps the record of when each could not be relied on, which every verdict rests on. So it comes before
any feature that judges a guard.
"""

from watchclock_shared.features.devices.messages import AskDevices, AskPicturesInUse, AskSources
from watchclock_shared.features.devices.records import Heard
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .monitor.clocks import DeviceClocks
from .monitor.hubs import Hubs
from .monitor.offline_sources import OfflineSources
from .monitor.pictures import Pictures
from .monitor.signs import Devices
from .monitor.sources import Sources
from .queries import DEVICE_STATE, known_sources, page_of_devices, pictures_in_use
from .store import DeviceStates, SourceStates, store_heard

FEATURE = Feature(
    stores=[DeviceStates, SourceStates],
    monitors=[Devices, Pictures, OfflineSources, DeviceClocks, Hubs, Sources],
    queries=[
        Query("quick", AskDevices, page_of_devices),
        Query("quick", AskSources, known_sources),
        Query("quick", AskPicturesInUse, pictures_in_use),
    ],
    raw_events={Heard: store_heard},
    topics=[DEVICE_STATE],
)
