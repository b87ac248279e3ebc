"""The form for an `[[alarm]]`."""

from watchclock_shared.features.alarms.site import Alarm
from watchclock_web.features.site_file.forms.form import Field, Form
from watchclock_web.features.site_file.forms.widgets import Choice, Duration, DutyHours, Text

from .common import EVENT_KINDS, SEVERITIES, devices_or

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
