"""The boxes, recorders and hubs that send events, and their faults."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import DeviceClockWrong, DeviceSilent, DeviceUnreadable
from .records import Heard, Link, Probed, Unreadable
from .site import Device, device_mistakes

FEATURE = Feature(
    rules={
        "device_silent": Traits(
            label=later("Device silent"),
            in_clients_log=True,
            about_device=True,
            severity="critical",
            guard_stops_escalation=True,
        ),
        "device_clock": Traits(label=later("Device clock"), about_device=True, guard_stops_escalation=True),
        "device_unreadable": Traits(
            label=later("Device unreadable"),
            in_clients_log=True,
            about_device=True,
            guard_stops_escalation=True,
        ),
    },
    facts=[DeviceSilent, DeviceClockWrong, DeviceUnreadable],
    records=[Heard, Unreadable, Probed, Link],
    checks={Device: device_mistakes},
)
