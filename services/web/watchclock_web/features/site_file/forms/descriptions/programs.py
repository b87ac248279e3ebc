"""The forms for a `[[watcher]]` and a `[[key]]`, which let other programs in."""

from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site.model import Key
from watchclock_web.features.site_file.forms.form import Field, Form
from watchclock_web.features.site_file.forms.secret_widgets import Generated
from watchclock_web.features.site_file.forms.widgets import Choice, Duration

from .common import name_field

_ROLES = {
    "subscriber": "Subscriber: reads alerts only",
    "viewer": "Viewer: reads history and reports too",
    "guard": "Guard: also acknowledges alerts",
    "supervisor": "Supervisor: also excuses what was missed",
    "admin": "Admin: everything, including these forms",
}
WATCHER = Form(
    table="watcher",
    model=Watcher,
    noun="watcher",
    heading="Watchers",
    about="Scripts and monitoring systems that report the problems which they see.",
    columns=("silent_after",),
    fields=[
        name_field("Such as Disk check."),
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
            Duration("h"),
            default="25 hours, or never for Alertmanager and Grafana",
        ),
    ],
)
KEY = Form(
    table="key",
    model=Key,
    noun="key",
    heading="Keys",
    about="Logins for other programs, to the API, the metrics and MQTT.",
    columns=("role",),
    fields=[
        name_field("The program that uses it, such as Grafana."),
        Field("role", "Role", "Give it no more than it needs.", Choice(_ROLES, usual="viewer")),
        Field(
            "token",
            "Token",
            "The program sends it as a bearer token.",
            Generated(offer="Make one", if_replaced="Every program that has the old one is shut out."),
        ),
    ],
)
