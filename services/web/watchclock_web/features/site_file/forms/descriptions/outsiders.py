"""The forms for those outside: `[[notify]]`, `[[report]]`, `[[watcher]]` and `[[key]]`."""

from watchclock_shared.features import TRAITS
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site.model import Key, Target
from watchclock_shared.text.language import languages
from watchclock_web.features.site_file.forms.form import Field, Form
from watchclock_web.features.site_file.forms.secret_widgets import Generated, Push, ReportAddress
from watchclock_web.features.site_file.forms.widgets import Choice, Duration, Switch, Ticks

from .common import name_field

LEAST_SEVERITIES = {
    "critical": "Critical alerts",
    "warning": "Warnings and critical alerts",
    "info": "All alerts",
}
_PERIODS = {
    "": "Choose…",
    "shift": "Each shift",
    "day": "Each day",
    "week": "Each week",
    "month": "Each month",
}
_NOWHERE = "Say where to send it."
_LANGUAGE = Field(
    "language", "Language", widget=Choice(lambda site: {"": "The site's", **languages()}), is_folded=True
)
NOTIFY = Form(
    table="notify",
    model=Target,
    noun="push target",
    heading="Push targets",
    about="Phones, mailboxes and chats that are told of alerts.",
    columns=("url", "min_severity", "after"),
    fields=[
        name_field("Whose it is, such as Supervisor's phone."),
        Field("url", "Send by", widget=Push(), required=_NOWHERE),
        Field("min_severity", "Tell it of", widget=Choice(LEAST_SEVERITIES, usual="warning")),
        Field(
            "sites",
            "Only about these sites",
            widget=Ticks(lambda site: {each.id: each.label for each in site.watched_sites}),
            default="all of them, and this control room itself",
            is_offered=lambda site: site.watched_sites,
        ),
        Field(
            "after",
            "Wait first for",
            "To escalate: it is told only of what nobody has acknowledged in this time.",
            Duration(),
            default="it is told at once",
        ),
        Field(
            "remind",
            "Remind it every",
            "Until the alert is acknowledged.",
            Duration(),
            default="it is told once",
            is_folded=True,
        ),
        Field("all_clear", "Also tell it when an alert ends", widget=Switch(), is_folded=True),
        Field("prompts", "Also tell it when a round opens", widget=Switch(), is_folded=True),
        Field(
            "role",
            "Its links acknowledge as",
            "A supervisor's also stop a missed patrol or round from escalating.",
            Choice({"guard": "A guard", "supervisor": "A supervisor"}, usual="guard"),
            is_folded=True,
        ),
        Field(
            "rules",
            "Only these alerts",
            widget=Ticks({rule: traits.label for rule, traits in TRAITS.items()}),
            default="all of them",
            is_folded=True,
        ),
        _LANGUAGE,
    ],
)
REPORT = Form(
    table="report",
    model=ScheduledReport,
    noun="sent report",
    heading="Sent reports",
    about="Who is sent the patrol report as a PDF, and how often.",
    columns=("url", "every"),
    fields=[
        name_field("Who gets it, such as Client."),
        Field("every", "How often", widget=Choice(_PERIODS), required="Choose how often it is sent."),
        Field("url", "Send by", widget=ReportAddress(), required=_NOWHERE),
        _LANGUAGE,
    ],
)


_ROLES = {
    "subscriber": "Subscriber: reads alerts only",
    "client": "Client: reads reports and released entries only",
    "viewer": "Viewer: reads everything, with every note",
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
