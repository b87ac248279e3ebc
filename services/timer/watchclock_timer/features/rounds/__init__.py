"""Routes, and the rounds that their timetables ask for.

Of a round, only which visit counts at each point is stored. Its verdict is worked out when it is read.
"""

from watchclock_shared.features.rounds.messages import (
    AskOpenings,
    AskRound,
    AskRounds,
    AskRoutes,
    ExcuseRound,
    MuteRoute,
    TakeBackRoundExcuse,
    UnmuteRoute,
)
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query
from watchclock_timer.features.checkpoints.monitor.lapses import JudgedAgain, VisitChanged

from .commands import excuse_round, mute_route, take_back_round_excuse, unmute_route
from .monitor import Routes, SkippedRounds
from .queries import ROUTE_STATE, one_round, openings, page_of_rounds, page_of_routes
from .recounting import note_visit, wake_routes
from .store import Plans, RoundStore, RouteStates

FEATURE = Feature(
    stores=[Plans, RouteStates, RoundStore],
    monitors=[Routes, SkippedRounds],
    commands={
        MuteRoute: mute_route,
        UnmuteRoute: unmute_route,
        ExcuseRound: excuse_round,
        TakeBackRoundExcuse: take_back_round_excuse,
    },
    queries=[
        Query("quick", AskRound, one_round),
        Query("history", AskRoutes, page_of_routes),
        Query("history", AskRounds, page_of_rounds),
        Query("prompts", AskOpenings, openings),
    ],
    topics=[ROUTE_STATE],
    reactions={VisitChanged: note_visit, JudgedAgain: wake_routes},
)
