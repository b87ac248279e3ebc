"""The wall screen, and the stream that keeps every page live."""

from flask import Blueprint, Response, current_app, render_template, request

from ..access import caller, from_key, from_session, needs
from ..context import context

wall = Blueprint("wall", __name__)


@wall.get("/")
@needs("viewer")
def screen() -> str:
    return render_template("wall.html")


@wall.get("/stream")
@needs("viewer")
def stream() -> Response:
    app, who = current_app._get_current_object(), caller()  # type: ignore[attr-defined]

    def still_allowed() -> bool:
        with app.app_context():
            now = from_session(who.session_token) if who.session_token else from_key(who.key_token or "")
        return now is not None and now.role == who.role

    events = context().live.stream(who.role if "wall" in request.args else None, still_allowed)
    return Response(events, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
