"""Endpoints for devices, and the pictures that they have sent."""

from flask import Response

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.messages import AskDevices, DeviceView
from watchclock_shared.messages.question import Page
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import Paged
from watchclock_web.core.context import ask, context

api = Api()


@api.endpoint("GET", "/devices", "viewer")
def devices(query: Paged) -> Page[DeviceView]:
    """Devices, by id."""
    return ask(AskDevices(**query.model_dump()))


@api.endpoint("GET", "/pictures/<name>", "viewer", also=("image/*",))
def picture(name: str) -> Response:
    """A picture that came with an event."""
    found = context().pictures.read(name)
    if found is None:
        raise Refusal("There is no such picture; old ones are deleted", 404)
    response = Response(found.content, mimetype=found.media_type)
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response
