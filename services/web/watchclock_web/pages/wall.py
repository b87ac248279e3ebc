"""The wall screen, and the stream that keeps every page live."""

from functools import partial

from flask import Blueprint, Response, current_app, request

from ..access.callers import caller, still_has_role
from ..access.roles import needs
from ..context import context
from ..screens import AlertPage, Content, Screen, Wall
from .frame import render_live

wall = Blueprint("wall", __name__)


@wall.get("/")
@needs("viewer")
def screen() -> str:
    shown = _wall_asked_for()
    return render_live("wall.html", shown, shown=shown)


@wall.get("/stream")
@needs("viewer")
def stream() -> Response:
    app = current_app._get_current_object()  # type: ignore[attr-defined]
    who = caller()
    live = context().live
    holder = who.session_token or who.author_id
    if request.method == "HEAD":
        # A page asks this way why its stream failed, and to renew its cookie. It takes nobody's seat.
        live.seats.require_room(holder)
        return Response(mimetype="text/event-stream")

    def still_allowed() -> bool:
        # The stream runs on after this view has returned, when Flask's context has gone.
        with app.app_context():
            return still_has_role(who)

    seat = live.seats.take(holder)
    events = live.stream(seat, Screen(who.role, _content_asked_for()), still_allowed)
    response = Response(events, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
    response.call_on_close(partial(live.seats.release, seat))
    return response


def _content_asked_for() -> Content | None:
    if "wall" in request.args:
        return _wall_asked_for()
    return AlertPage(request.args["alert"]) if "alert" in request.args else None


def _wall_asked_for() -> Wall:
    return Wall(
        area=request.args.get("area") or None,
        find=request.args.get("find", "").strip() or None,
        route=request.args.get("route") or None,
    )
