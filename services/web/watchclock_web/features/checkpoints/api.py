"""Endpoints for checkpoints, their mutes and breaks, and their lapses."""

from watchclock_shared.features.checkpoints.messages import (
    AskCheckpoints,
    AskLapses,
    CheckpointView,
    ExcuseLapse,
    MuteFor,
    TakeBackExcuse,
    TakeBreak,
    Unmute,
)
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.question import Page
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import SEARCH_SECONDS, MuteBody, Paged, Ranged, ReasonBody
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller
from watchclock_web.core.context import ask

api = Api()


@api.endpoint("GET", "/checkpoints", "viewer")
def checkpoints(query: Paged) -> Page[CheckpointView]:
    """Checkpoints and jobs, by id."""
    return ask(AskCheckpoints(**query.model_dump()))


@api.endpoint("POST", "/checkpoints/<checkpoint>/mute", "supervisor")
def mute(checkpoint: str, body: MuteBody) -> Confirmed:
    """Mute a checkpoint from now. This replaces a mute that is in force."""
    return confirm(MuteFor(checkpoint, body.duration, body.reason, **signed_by_caller()))


@api.endpoint("DELETE", "/checkpoints/<checkpoint>/mute", "supervisor")
def unmute(checkpoint: str) -> Confirmed:
    """End its mute."""
    return confirm(Unmute(checkpoint, **signed_by_caller()))


@api.endpoint("POST", "/checkpoints/<checkpoint>/break", "guard")
def take_break(checkpoint: str) -> Confirmed:
    """Start a break at a post that allows one."""
    return confirm(TakeBreak(checkpoint, **signed_by_caller()))


@api.endpoint("DELETE", "/checkpoints/<checkpoint>/break", "guard")
def end_break(checkpoint: str) -> Confirmed:
    """End a break early. One that is ended within 2 seconds was a slip, and is not used up."""
    return confirm(Unmute(checkpoint, **signed_by_caller()))


class LapsesQuery(Paged, Ranged):
    checkpoint: str | None = None


@api.endpoint("GET", "/lapses", "viewer")
def lapses(query: LapsesQuery) -> Page[Lapse]:
    """Lapses that fell due in a period, oldest first."""
    return ask(AskLapses(**query.as_asked()), seconds=SEARCH_SECONDS)


@api.endpoint("POST", "/lapses/<lapse>/excuse", "supervisor")
def excuse(lapse: str, body: ReasonBody) -> Confirmed:
    """Excuse a lapse that has ended. Its first verdict and any earlier excuse stay visible."""
    return confirm(ExcuseLapse(lapse, body.reason, **signed_by_caller()))


@api.endpoint("DELETE", "/lapses/<lapse>/excuse", "supervisor")
def take_back_excuse(lapse: str) -> Confirmed:
    """Take back its excuses, so that its first verdict counts again. They stay visible."""
    return confirm(TakeBackExcuse(lapse, **signed_by_caller()))
