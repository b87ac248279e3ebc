"""The form for a `[[route]]`."""

from watchclock_shared.features.rounds.site import Route
from watchclock_web.features.site_file.forms.form import Field, Form
from watchclock_web.features.site_file.forms.widgets import (
    Checkpoints,
    Choice,
    Duration,
    DutyHours,
    Number,
    Switch,
)

from .common import SEVERITIES, name_field

_PACES = {
    "every": "At set intervals",
    "times": "A number of times, at any hour",
    "once": "Once in each set of hours",
}
_SHORT_WHILE = "10 minutes, or a quarter of the interval if that is less"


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
            "Clear the longest gap of each of them",
            "They are then watched by rounds alone, and raise no alerts of their own. A post keeps its gap.",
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
            "A round that took less is flagged.",
            Duration(),
            is_folded=True,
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
