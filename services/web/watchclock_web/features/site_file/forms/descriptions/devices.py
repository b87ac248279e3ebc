"""The forms for a `[[device]]`, with its `[device.map]`, and for an `[[alarm]]`."""

from watchclock_shared.features.alarms.site import Alarm
from watchclock_shared.features.devices.mqtt import ONLY_OVER_MQTT
from watchclock_shared.features.devices.site import Device
from watchclock_web.features.site_file.forms.form import Field, Form
from watchclock_web.features.site_file.forms.secret_widgets import BrokerAddress, Generated
from watchclock_web.features.site_file.forms.widgets import (
    Choice,
    Duration,
    DutyHours,
    FormatChoice,
    HostAndPort,
    Text,
    Translations,
)

from .common import EVENT_KINDS, SEVERITIES, devices_or, name_field

_FORMATS = {
    "native": "Axis, Shelly, Milesight or a script",
    "hikvision": "Hikvision",
    "dahua": "Dahua",
    "uniview": "Uniview",
    "vigi": "TP-Link VIGI",
    "reolink": "Reolink",
    "unifi": "UniFi Protect",
    "aibox": "An AI box that sends a BoardId",
    "mapped": "Another box that sends JSON",
    "frigate": "Frigate",
    "zigbee2mqtt": "Zigbee2MQTT",
    "native+mqtt": "A script or sensor on MQTT",
    "mapped+mqtt": "Another box that sends JSON on MQTT",
}
_MQTT = ("native+mqtt", "mapped+mqtt", *ONLY_OVER_MQTT)
_OVER_MQTT = {"format": _MQTT}
_OVER_HTTP = {"format": [name for name in _FORMATS if name not in _MQTT]}
_MAPPED = {"format": ("mapped", "mapped+mqtt")}

ALARM = Form(
    table="alarm",
    model=Alarm,
    noun="alarm",
    heading="Alarms",
    about="Change which alert an event raises, or turn it off. The first one that matches an event decides.",
    columns=("device", "source", "duty", "severity"),
    fields=[
        Field(
            "kind",
            "Kind of event",
            "Such as intrusion, fire or person. Setup shows the kinds that each device sends.",
            Text(lambda site: list(EVENT_KINDS)),
            required="Say which kind of event it is for.",
        ),
        Field("device", "From the device", widget=Choice(devices_or("Any"))),
        Field(
            "source", "From the source", "What the device calls the place, such as channel:2.", default="any"
        ),
        Field("duty", "During", widget=DutyHours()),
        Field(
            "severity",
            "Severity",
            widget=Choice(
                {"": "Default: that of its kind, or else warning"} | SEVERITIES | {"off": "No alert"}
            ),
        ),
        Field(
            "title",
            "Title",
            "The place is added after it.",
            Text(is_prose=True),
            default="that of its kind",
            is_folded=True,
        ),
        Field(
            "merge",
            "Merge repeats within",
            "Events this close together are one alert.",
            Duration(),
            default="2 minutes, or 30 seconds if critical",
            is_folded=True,
        ),
    ],
)


def _format(device: Device) -> str:
    return f"{device.format}+mqtt" if device.mqtt and device.format not in ONLY_OVER_MQTT else device.format


def _path(key: str, label: str, default: str, is_folded: bool = True) -> Field:
    return Field(f"map.{key}", f"Path to {label}", default=default, is_folded=is_folded, when=_MAPPED)


DEVICE = Form(
    table="device",
    model=Device,
    noun="device",
    heading="Devices",
    about="Boxes, recorders and cameras that send button presses and alarms.",
    columns=("format", "heartbeat", "probe"),
    fields=[
        name_field("Such as Gatehouse recorder."),
        Field("format", "Make", widget=FormatChoice(_FORMATS, usual="native"), derive=_format),
        Field(
            "token",
            "Token",
            "The device sends to an address with this secret in it.",
            Generated(
                offer="Make one", if_replaced="The device is not heard until you give it the new address."
            ),
            when=_OVER_HTTP,
        ),
        Field(
            "mqtt",
            "MQTT broker",
            "The one that it publishes to. Watchclock subscribes there.",
            BrokerAddress(),
            required="Give the broker's name or IP address.",
            when=_OVER_MQTT,
        ),
        Field(
            "topic",
            "Topic",
            "Where it publishes. For Frigate and Zigbee2MQTT, leave it empty unless you changed theirs.",
            when=_OVER_MQTT,
        ),
        Field(
            "probe",
            "Probe it at",
            "Its address and port, like 192.0.2.10:80. "
            "Without a probe or a heartbeat, a cut cable looks like a missed patrol.",
            HostAndPort(),
            when=_OVER_HTTP,
        ),
        Field(
            "heartbeat",
            "Heartbeat",
            "Fill this in only if it sends something at least this often.",
            Duration("s"),
            when={"format": [name for name in _FORMATS if name not in ONLY_OVER_MQTT]},
        ),
        Field(
            "map.kind",
            "Path to what happened",
            "Each path is a JMESPath into the JSON that it sends, like alarm.type.",
            required="Say where in its JSON the kind of event is.",
            when=_MAPPED,
        ),
        _path("source", "the place", "the source in its address, or else main", is_folded=False),
        Field(
            "map.kinds",
            "Its words for what happened",
            "A word that is not listed keeps its own name. A button press is input.",
            Translations(),
            when=_MAPPED,
        ),
        Field(
            "silent_after",
            "Silent after",
            "An alert opens once it has been quiet for this long.",
            Duration(),
            default="three missed signs of life, or with none, worked out from its checkpoints",
            is_folded=True,
        ),
        Field(
            "address",
            "Know it by its IP address",
            "For a model that cannot send a token.",
            is_folded=True,
            when={"format": ("dahua", "uniview")},
        ),
        _path("events", "the list of events", "the message is one event, or a list of them"),
        _path("time", "the time", "when it arrives"),
        _path("id", "the event's number", "an event that is sent again counts again"),
        _path("active", "whether it is active", "always active"),
        _path("picture", "the picture", "a picture attached to the request"),
        _path("by", "the person's name", "nobody is named"),
        _path("badge", "the badge number", "no badge"),
        Field(
            "map.reply",
            "Reply",
            "What to answer, for a box that waits for a particular reply.",
            is_folded=True,
            when=_MAPPED,
        ),
    ],
)
