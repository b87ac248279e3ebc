"""The endpoint that ends a welfare check's alert on a supervisor's word."""

from watchclock_shared.features.welfare.messages import SayReached
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import Body, OptionalWords
from watchclock_web.core.commands import Confirmed, confirm, signed_by_caller

api = Api()


class ReachedBody(Body):
    note: OptionalWords = None


@api.endpoint("POST", "/alerts/<alert>/reached", "supervisor")
def reached(alert: str, body: ReachedBody) -> Confirmed:
    """Say that you have reached the guard who missed a welfare check. 409 for any other alert."""
    return confirm(SayReached(alert, body.note or None, **signed_by_caller(urgent=True)))
