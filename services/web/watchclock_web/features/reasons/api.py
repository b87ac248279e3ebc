"""Endpoints for guards' reasons."""

from watchclock_shared.features.reasons.messages import (
    GiveLapseReason,
    GiveRoundReason,
    ReleaseReason,
    WithholdReason,
)
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import ReasonBody, number_in
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller

api = Api()


@api.endpoint("POST", "/lapses/<lapse>/reason", "guard")
def give_lapse_reason(lapse: str, body: ReasonBody) -> Confirmed:
    """Say why a lapse happened. The verdict stays, and the client reads this once it is released."""
    return confirm(GiveLapseReason(lapse, body.reason, **signed_by_caller()))


@api.endpoint("POST", "/rounds/<round>/reason", "guard")
def give_round_reason(round: str, body: ReasonBody) -> Confirmed:
    """Say why a round was not walked as it should be. It is shown as for a lapse."""
    return confirm(GiveRoundReason(round, body.reason, **signed_by_caller()))


@api.endpoint("POST", "/reasons/<reason>/release", "supervisor")
def release_reason(reason: str) -> Confirmed:
    """Let the client's report show the reason with this number."""
    return confirm(ReleaseReason(number_in(reason, "reason"), **signed_by_caller()))


@api.endpoint("DELETE", "/reasons/<reason>/release", "supervisor")
def withhold_reason(reason: str) -> Confirmed:
    """Keep it from the client, released or not. A report that has been sent stays as it was."""
    return confirm(WithholdReason(number_in(reason, "reason"), **signed_by_caller()))


@api.endpoint("POST", "/reasons/<reason>/withhold", "supervisor")
def keep_reason_back(reason: str) -> Confirmed:
    """The same as deleting its release."""
    return withhold_reason(reason)


@api.endpoint("DELETE", "/reasons/<reason>/withhold", "supervisor")
def restore_reason(reason: str) -> Confirmed:
    """The same as releasing it."""
    return release_reason(reason)
