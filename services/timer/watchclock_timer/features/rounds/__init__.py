"""Routes, and the rounds that their timetables ask for.

Of a round, only which visit counts at each point is stored. Its verdict is worked out when it is read.
"""

from watchclock_timer.engine.feature import Feature

from . import commands, queries
from .monitor import Routes, SkippedRounds
from .recounting import note_visit, wake_routes
from .store import Plans, RoundStore, RouteStates

FEATURE = Feature(
    stores=[Plans, RouteStates, RoundStore],
    monitors=[Routes, SkippedRounds],
    commands=[
        commands.mute_route,
        commands.unmute_route,
        commands.excuse_round,
        commands.take_back_round_excuse,
    ],
    queries={
        "quick": [queries.one_round],
        "history": [queries.page_of_routes, queries.page_of_rounds],
        "prompts": [queries.openings],
    },
    topics=[queries.ROUTE_STATE],
    reactions=[note_visit, wake_routes],
)
