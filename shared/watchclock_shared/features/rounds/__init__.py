"""Routes, and the rounds that their timetables ask for."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import RoundMissed
from .site import Route, route_mistakes

FEATURE = Feature(
    rules={
        "round": Traits(
            label=later("Round"),
            subject="route",
            opens_when="A round falls due with points left.",
            ends_as="`visited`, `excused`, `superseded`, `handled`, `withdrawn`",
            in_clients_log=True,
            severity_varies=True,
        )
    },
    facts=[RoundMissed],
    deeds={
        "excused_round": later("excused a round"),
        "took_back_round_excuse": later("took back the excuse for a round"),
    },
    checks={Route: route_mistakes},
)
