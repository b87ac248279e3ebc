"""The forms for a `[[checkpoint]]` and a `[[route]]`."""

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.site.model import Site
from watchclock_web.features.site_file.forms.form import ANY, Field, Form
from watchclock_web.features.site_file.forms.secret_widgets import Generated
from watchclock_web.features.site_file.forms.widgets import (
    Checkpoints,
    Choice,
    Duration,
    DutyHours,
    Number,
    Options,
    Switch,
    Text,
    Ticks,
    YesOrNo,
)

from .common import EVENT_KINDS, SEVERITIES, devices_or, name_field

_RULES = {
    "patrol": "A place to patrol",
    "post": "A post that must be manned",
    "welfare": "A lone worker's check call",
    "job": "A computer's job, such as a backup",
}
_FOR_PEOPLE = {"rule": ("patrol", "post", "welfare")}
_ON_A_DEVICE = _FOR_PEOPLE | {"device": ANY}

_PACES = {
    "every": "At set intervals",
    "times": "A number of times, at any hour",
    "once": "Once in each set of hours",
}
_SHORT_WHILE = "10 minutes, or a quarter of the interval if that is less"


def _routes(site: Site) -> Options:
    return {"": "No"} | {route.id: route.label for route in site.routes}


def _areas(site: Site) -> list[str]:
    return sorted({point.area for point in site.checkpoints if point.area})


CHECKPOINT = Form(
    table="checkpoint",
    model=Checkpoint,
    noun="checkpoint",
    heading="Checkpoints",
    about="Places that guards visit, with a button or a label. Also posts, check calls and jobs.",
    columns=("area", "device", "source", "threshold"),
    fields=[
        name_field("What guards call it, such as East Corner."),
        Field("rule", "What it is", widget=Choice(_RULES, usual="patrol")),
        Field(
            "area",
            "Area",
            "The wall groups checkpoints by it, such as Block A.",
            Text(_areas, is_prose=True),
        ),
        Field(
            "tag",
            "Label",
            widget=Generated(
                offer="Give it a QR label, which guards scan with a phone",
                if_replaced="The old label and any NFC sticker stop working at once. Print the new one.",
                if_removed="Its label and any NFC sticker stop working at once.",
            ),
            when=_FOR_PEOPLE,
        ),
        Field(
            "photo_required",
            "A scan needs a photograph",
            "If so, the label's link or NFC sticker asks for one.",
            YesOrNo({"": "As the site's settings say", "True": "Yes", "False": "No"}),
            when=_FOR_PEOPLE,
            is_folded=True,
        ),
        Field(
            "device",
            "Device",
            "The box or camera that its button is wired to, if it has one.",
            Choice(devices_or("None")),
            when=_FOR_PEOPLE,
        ),
        Field(
            "source",
            "Source",
            "What the device calls this place, such as input:1. Setup lists those that it has sent.",
            default="the checkpoint's name",
            when=_ON_A_DEVICE,
        ),
        Field(
            "token",
            "Token",
            "The job reports to an address with this secret in it.",
            Generated(
                offer="Make one", if_replaced="The job is not heard until you give it the new address."
            ),
            when={"rule": ("job",)},
        ),
        Field(
            "route",
            "Add it to a route",
            "It goes last. The route's own form changes the order, and takes it off again.",
            Choice(_routes),
            when={"rule": ("patrol", "post")},
            is_stored=False,
        ),
        Field(
            "threshold",
            "Longest gap",
            "An alert opens after this long with no visit. It may be empty for a checkpoint on a route.",
            Duration(),
        ),
        Field(
            "break", "Longest break", "How long its guard may be away.", Duration(), when={"rule": ("post",)}
        ),
        Field("duty", "Duty hours", "When the longest gap applies. A route has its own hours.", DutyHours()),
        Field(
            "severity",
            "Severity of its alerts",
            widget=Choice({"": "Default: warning, or critical for a check call"} | SEVERITIES),
            is_folded=True,
        ),
        Field(
            "kinds",
            "Events that count as a visit",
            widget=Ticks(EVENT_KINDS, others="Others, by the device's own words, with commas between"),
            default="input and access, and person for a post",
            is_folded=True,
            when=_ON_A_DEVICE,
        ),
        Field(
            "covered_by",
            "Also count visits to",
            "A visit to any of these is a visit here. With none, any scan answers a check call.",
            Checkpoints(),
            is_folded=True,
        ),
    ],
)


def _pace(route: Route) -> str:
    return "every" if route.every else "times" if route.times else "once"


ROUTE = Form(
    table="route",
    model=Route,
    noun="route",
    heading="Routes",
    about="Checkpoints that must all be visited in each round, and when the rounds are.",
    columns=("checkpoints", "duty", "every"),
    fields=[
        name_field("Such as Night round."),
        Field(
            "checkpoints",
            "Checkpoints",
            "Tick them in the order in which they are walked.",
            Checkpoints(is_a_walk=True),
            required="Tick at least one checkpoint.",
        ),
        Field(
            "rounds_alone",
            "Watch these points by rounds alone",
            "This takes away their longest gaps, so they raise no alerts of their own. A post keeps its gap.",
            Switch(),
            is_stored=False,
        ),
        Field("duty", "Duty hours", "When it is walked.", DutyHours()),
        Field("pace", "Rounds", widget=Choice(_PACES, usual="every"), derive=_pace, is_stored=False),
        Field(
            "every",
            "A round every",
            "The first opens when the hours start.",
            Duration("h"),
            required="Say how often a round opens.",
            when={"pace": ("every",)},
        ),
        Field(
            "times",
            "Number of rounds",
            "In each set of hours.",
            Number(),
            required="Say how many rounds there are.",
            when={"pace": ("times",)},
        ),
        Field(
            "within",
            "Time allowed",
            "How long after it opens a round is due.",
            Duration(),
            default="until the next opens, or the hours end",
            when={"pace": ("every", "once")},
        ),
        Field(
            "shortest",
            "Quickest honest walk",
            "A round that took less is flagged. "
            "It also lets a skipped round be called missed, even if the PC was off for a moment.",
            Duration(),
        ),
        Field(
            "in_order",
            "Flag a round that is walked out of order",
            "It still counts.",
            Switch(),
            is_folded=True,
        ),
        Field(
            "early",
            "May start early by",
            "A walk that starts this long before its round opens still counts for it.",
            Duration(may_be_zero=True),
            default=_SHORT_WHILE,
            is_folded=True,
        ),
        Field(
            "apart",
            "Least time between visits",
            "Two visits to one point that are closer than this count as one.",
            Duration(),
            default=_SHORT_WHILE,
            is_folded=True,
        ),
        Field(
            "severity",
            "Severity of its alerts",
            widget=Choice({"": "Default: warning"} | SEVERITIES),
            is_folded=True,
        ),
    ],
)
