"""The forms for both ends of a firm's links: `[[watched_site]]` and `[[control_room]]`."""

from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_web.features.site_file.forms.form import Field, Form
from watchclock_web.features.site_file.forms.secret_widgets import Generated, SecretAddress
from watchclock_web.features.site_file.forms.widgets import Choice, Duration, DutyHours, Switch

from .common import name_field
from .outsiders import LEAST_SEVERITIES

_OPERATORS_MAY = {
    "viewer": "Only watch",
    "guard": "Acknowledge, as a guard does",
    "supervisor": "Also stop escalation, as a supervisor does",
    "admin": "Act as an admin",
}
WATCHED_SITE = Form(
    table="watched_site",
    model=WatchedSite,
    noun="site",
    heading="Watched sites",
    about="Other Watchclocks that report to this control room.",
    columns=("silent_after", "duty"),
    added_at="/setup/sites",
    fields=[
        name_field("It starts each of its alerts here."),
        Field(
            "token",
            "Token",
            "It reports to an address with this secret in it.",
            Generated(offer="Make one", if_replaced="It is not heard until you give it the new address."),
        ),
        Field(
            "silent_after",
            "Silent after",
            "An alert opens after this long with no report.",
            Duration("s"),
            default="45 seconds",
        ),
        Field(
            "duty",
            "Hours when it must be on",
            "By its own clock. At other times its computer may be switched off.",
            DutyHours("At all hours."),
        ),
    ],
)
CONTROL_ROOM = Form(
    table="control_room",
    model=ControlRoom,
    noun="control room",
    heading="Control rooms",
    about="Where this site's alerts are shown too, and where its silence is noticed.",
    columns=("min_severity", "role"),
    added_at="/setup/control-room",
    fields=[
        name_field("It follows an operator's name in this site's record."),
        Field(
            "url",
            "Address",
            "As copied from the control room's Setup page.",
            SecretAddress(),
            required="Paste the address that the control room gives for this site.",
        ),
        Field("min_severity", "Send it", widget=Choice(LEAST_SEVERITIES, usual="warning")),
        Field("role", "Its operators may", widget=Choice(_OPERATORS_MAY, usual="supervisor")),
        Field(
            "tunnel",
            "Give this site an HTTPS address",
            "Phones then reach it over mobile data, and operators can open its pages.",
            Switch(),
        ),
        Field(
            "remote_admin",
            "Let admins work through that address",
            "Otherwise Setup, People and labels open only on this site's own network.",
            Switch(),
            when={"tunnel": ["on"]},
        ),
    ],
)
