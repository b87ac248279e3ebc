"""The health check for Docker and uptime monitors, and an admin's word on the computer's clock."""

from flask import Blueprint, Response
from pydantic import Field

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.messages import AskDevices
from watchclock_shared.features.engine.messages import SettleClock
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import Body
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller
from watchclock_web.core.context import ask, context

health = Blueprint("health", __name__)

api = Api()


@health.get("/healthz")
@needs(None)
def check() -> Response:
    try:
        ask(AskDevices(limit=1), seconds=2)
    except Refusal:
        return _answer("cannot reach the timer", 503)
    web = context().web
    pushes_move = web.notifier.problem is None if web.notifier else web.just_started
    if context().site.targets and not pushes_move:
        return _answer("pushes are not getting through", 503)
    return _answer("ok", 200)


def _answer(words: str, status: int) -> Response:
    return Response(f"{words}\n", status, mimetype="text/plain")


class ClockBody(Body):
    redate: bool = Field(description="True if the computer's clock is right now, and was wrong before.")


@api.endpoint("POST", "/clock", "admin")
def settle_clock(body: ClockBody) -> Confirmed:
    """Say which time was right, after the computer's clock has jumped. 409 if nothing is in question."""
    return confirm(SettleClock(body.redate, **signed_by_caller()))
