"""Endpoints for routes and their rounds."""

from watchclock_shared.features.rounds.messages import (
    AskRound,
    AskRounds,
    AskRoutes,
    ExcuseRound,
    MuteRoute,
    Round,
    RouteView,
    TakeBackRoundExcuse,
    UnmuteRoute,
)
from watchclock_shared.messages.question import Page
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import SEARCH_SECONDS, MuteBody, Paged, Ranged, ReasonBody
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller
from watchclock_web.core.context import ask

api = Api()


class RoundsQuery(Paged, Ranged):
    route: str | None = None


@api.endpoint("GET", "/routes", "viewer")
def routes(query: Paged) -> Page[RouteView]:
    """Routes, by id, each with the progress of its open round."""
    return ask(AskRoutes(**query.model_dump()), seconds=SEARCH_SECONDS)


@api.endpoint("GET", "/rounds", "viewer")
def rounds(query: RoundsQuery) -> Page[Round]:
    """Rounds that opened in a period, oldest first."""
    return ask(AskRounds(**query.as_asked()), seconds=SEARCH_SECONDS)


@api.endpoint("GET", "/rounds/<round>", "viewer")
def one_round(round: str) -> Round:
    """One round, with the evidence for each point."""
    return ask(AskRound(round))


@api.endpoint("POST", "/rounds/<round>/excuse", "supervisor")
def excuse_round(round: str, body: ReasonBody) -> Confirmed:
    """Excuse a round that has fallen due. Its first verdict and any earlier excuse stay visible."""
    return confirm(ExcuseRound(round, body.reason, **signed_by_caller()))


@api.endpoint("DELETE", "/rounds/<round>/excuse", "supervisor")
def take_back_round_excuse(round: str) -> Confirmed:
    """Take back its excuses, so that its first verdict counts again. They stay visible."""
    return confirm(TakeBackRoundExcuse(round, **signed_by_caller()))


@api.endpoint("POST", "/routes/<route>/mute", "supervisor")
def mute_route(route: str, body: MuteBody) -> Confirmed:
    """Mute a route from now, which excuses each round that falls due meanwhile."""
    return confirm(MuteRoute(route, body.duration, body.reason, **signed_by_caller()))


@api.endpoint("DELETE", "/routes/<route>/mute", "supervisor")
def unmute_route(route: str) -> Confirmed:
    """End its mute."""
    return confirm(UnmuteRoute(route, **signed_by_caller()))
