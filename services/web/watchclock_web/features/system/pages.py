"""The health check for Docker and uptime monitors."""

from flask import Blueprint, Response

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.messages import AskDevices
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask, context

health = Blueprint("health", __name__)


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
