"""Endpoints for guards' reasons."""

from watchclock_shared.features.reasons.messages import GiveLapseReason, GiveRoundReason, WithholdReason
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import ReasonBody, number_in
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller

api = Api()


@api.endpoint("POST", "/lapses/<lapse>/reason", "guard")
def give_lapse_reason(lapse: str, body: ReasonBody) -> Confirmed:
    """Say why a lapse happened. The client's report shows it beside the verdict, which does not change."""
    return confirm(GiveLapseReason(lapse, body.reason, **signed_by_caller()))


@api.endpoint("POST", "/rounds/<round>/reason", "guard")
def give_round_reason(round: str, body: ReasonBody) -> Confirmed:
    """Say why a round was not walked as it should be. It is shown as for a lapse."""
    return confirm(GiveRoundReason(round, body.reason, **signed_by_caller()))


@api.endpoint("POST", "/reasons/<reason>/withhold", "supervisor")
def withhold_reason(reason: str) -> Confirmed:
    """Keep the reason with this number out of the client's report. History records that."""
    return confirm(WithholdReason(number_in(reason, "reason"), withhold=True, **signed_by_caller()))


@api.endpoint("DELETE", "/reasons/<reason>/withhold", "supervisor")
def restore_reason(reason: str) -> Confirmed:
    """Put it back in the client's report."""
    return confirm(WithholdReason(number_in(reason, "reason"), withhold=False, **signed_by_caller()))
