"""What base.html needs, whichever page is inside it, and the stream that keeps every page live."""

from functools import partial
from typing import Any

from flask import Blueprint, Response, current_app, g, render_template, request
from flask_login import current_user

from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import known_language, spoken
from watchclock_shared.vocabulary import outranks
from watchclock_web.core.access.callers import caller, still_has_role
from watchclock_web.core.access.doors import MOST_CONNECTIONS, door
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context

from .live import Content, LivePage, Screen, Seats

streams = Blueprint("streams", __name__)


class _SeatsAtTheDoor(Seats):
    """For screens on the internet, which must leave connections there for phones."""

    def __init__(self) -> None:
        super().__init__(MOST_CONNECTIONS * 2 // 3)


def render_live(template: str, content: Content, **variables: object) -> str:
    """Draws a page whose content the stream keeps up to date. Any other page says that it is a snapshot."""
    g.live_content = content
    return render_template(template, **variables)


def frame_variables() -> dict[str, Any]:
    site = context().site
    # A subscriber's key may read only alerts, so its error pages show nothing about the site.
    if not current_user.is_authenticated or caller().role == "subscriber":
        return {"site": site, "me": None}
    if not outranks(caller().role, "viewer"):
        return {"site": site, "me": caller(), "clock": {"now": context().now()}}  # no alerts, and no stream
    live = context().live
    screen = Screen(caller().role, g.pop("live_content", None), spoken())
    live.refresh([screen])
    return {
        "site": site,
        "me": caller(),
        "regions": live.regions(screen),
        "clock": live.clock(screen),
        "is_live": screen.content is not None,
        "stream": _stream_url(screen),
    }


def _stream_url(screen: Screen) -> str:
    language = None if screen.language == ENGLISH else f"language={screen.language}"
    query = "&".join(filter(None, [screen.content.in_url() if screen.content else None, language]))
    return f"/stream?{query}" if query else "/stream"


@streams.get("/stream")
@needs("viewer")
def stream() -> Response:
    app = current_app._get_current_object()  # type: ignore[attr-defined]
    who = caller()
    live = context().live
    holder = who.session_token or who.author_id
    seats = context().part(_SeatsAtTheDoor) if door() else live.seats
    if request.method == "HEAD":
        # A page asks this way why its stream failed, and to renew its cookie. It takes nobody's seat.
        seats.require_room(holder)
        return Response(mimetype="text/event-stream")

    def still_allowed() -> bool:
        # The stream runs on after this view has returned, when Flask's context has gone.
        with app.app_context():
            return still_has_role(who)

    seat = seats.take(holder)
    language = known_language([request.args.get("language")]) or ENGLISH
    events = live.stream(seat, Screen(who.role, _content_asked_for(), language), still_allowed)
    response = Response(events, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
    response.call_on_close(partial(seats.release, seat))
    return response


def _content_asked_for() -> Content | None:
    asked_for = (page for page in context().parts(LivePage) if page.parameter in request.args)
    return next((page.content_asked_for() for page in asked_for), None)
