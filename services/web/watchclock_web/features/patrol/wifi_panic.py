"""A panic by the site's own Wi-Fi, for a phone whose Patrol page is at an HTTPS address that is down.

A browser lets that page only open another on plain HTTP, where the phone is not signed in. So the link holds
the press with its pass, after a #, and this page hands it in.
"""

from flask import Blueprint, Response, abort, current_app, jsonify, request

from watchclock_shared.features.patrol.messages import AskPatrolNews
from watchclock_shared.text.language import known_language, speak, spoken
from watchclock_web.core.access.doors import door
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import read_body
from watchclock_web.core.context import ask, context
from watchclock_web.features.panic.api import OLDEST_PANIC, PanicBody, store_panic
from watchclock_web.features.phones.deeds import Deed
from watchclock_web.features.phones.passes import bearer_of

from .state import alert_for_press

wifi_panic = Blueprint("wifi_panic", __name__)


@wifi_panic.before_request
def _only_beside_a_tunnel() -> None:
    if door() or not context().site.tunnel:
        abort(404)


@wifi_panic.get("/panic")
@needs(None)
def page() -> str:
    speak(known_language([request.args.get("language")]) or spoken())  # as it was on the patrol page
    return current_app.jinja_env.get_template("wifi_panic.html").render()


@wifi_panic.post("/panic")
@needs(None, csrf_token=False)
def hand_in() -> Response:
    """Its id is the one that Patrol sends too, so it is one panic whichever gets through first."""
    body = read_body(PanicBody)
    who = bearer_of(body.made_by or "", OLDEST_PANIC)
    deed = Deed(f"{who.id}/{body.id}", who, None, body.dated(OLDEST_PANIC))
    store_panic(body, deed)
    return jsonify(ok=True, pressed_at=deed.when.at)


@wifi_panic.post("/panic/answer")
@needs(None, csrf_token=False)
def answer() -> Response:
    """Whether it has raised an alert, and who has acknowledged that."""
    who = bearer_of(read_body(PanicBody).made_by or "", OLDEST_PANIC)
    latest = ask(AskPatrolNews(who.id), seconds=2).latest_panic
    return jsonify(alert=alert_for_press(latest, request.args.get("pressed_at", 0, type=int)))
