"""The endpoint for an admin's word on the computer's clock."""

from pydantic import Field

from watchclock_shared.features.engine.messages import SettleClock
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import Body
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller

api = Api()


class ClockBody(Body):
    redate: bool = Field(description="True if the computer's clock is right now, and was wrong before.")


@api.endpoint("POST", "/clock", "admin")
def settle_clock(body: ClockBody) -> Confirmed:
    """Say which time was right, after the computer's clock has jumped. 409 if nothing is in question."""
    return confirm(SettleClock(body.redate, **signed_by_caller()))
