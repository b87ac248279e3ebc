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
            subject="device, or `device/source`",
            opens_when="It passes its `silent_after`. At once if its MQTT broker refuses the login or "
            "the topic, or a camera or button with a checkpoint is reported offline.",
            ends_as="`heard`",
            in_clients_log=True,
            about_device=True,
            severity="critical",
            guard_stops_escalation=True,
        ),
        "device_clock": Traits(
            label=later("Device clock"),
            subject="device",
            opens_when="Its clock is wrong.",
            ends_as="`corrected`",
            about_device=True,
            guard_stops_escalation=True,
        ),
        "device_unreadable": Traits(
            label=later("Device unreadable"),
            subject="device",
            opens_when="A request is refused or cannot be read.",
            ends_as="`heard`, at its next readable event",
            in_clients_log=True,
            about_device=True,
            guard_stops_escalation=True,
        ),
    },
    facts=[DeviceSilent, DeviceClockWrong, DeviceUnreadable],
    records=[Heard, Unreadable, Probed, Link],
    checks={Device: device_mistakes},
)
