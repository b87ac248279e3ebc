"""Acknowledging from a push. Fetching the link changes nothing, since mail scanners and previews do that."""

from flask import Blueprint, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.links import AckLinks, Grant
from watchclock_shared.features.alerts.messages import Acknowledge
from watchclock_shared.features.history.messages import AskStory
from watchclock_shared.site.model import Target
from watchclock_shared.text.language import later, speak
from watchclock_web.core.access.roles import needs
from watchclock_web.core.commands import send_command, signed_by_link
from watchclock_web.core.context import ask, context
from watchclock_web.core.language import readers_language

from .pages import ask_alert_now

ack_link = Blueprint("ack_link", __name__)


@ack_link.after_request
def allow_any_origin(response: Response) -> Response:
    """Lets any web page read the reply to a good link.

    ntfy's web app posts to the link from its own page, and reports failure unless it may read the reply. The
    link is its own proof, and with `*` a browser shares no reply to a request that carried cookies. A refusal
    is not shared, so a page that holds no good link learns nothing of the site.
    """
    if response.status_code == 200 and request.endpoint == "ack_link.acknowledge":
        response.headers["Access-Control-Allow-Origin"] = "*"
    return response


@ack_link.route("/ack/<token>", methods=["GET", "POST"])
@needs(None, csrf_token=False)
def acknowledge(token: str) -> ResponseReturnValue:
    grant, target = _read_link(token)
    speak(readers_language(otherwise=target.language))
    if request.method == "POST":
        note = request.form.get("note", "").strip()[:1000] or None
        send_command(Acknowledge([grant.alert], note, **signed_by_link(target)))
        # Reloading our own page must not post again. A push's button gets its answer with no redirect.
        if "from_page" in request.form:
            return redirect(request.path, 303)
    shown = ask_alert_now(context().web, context().pictures, grant.alert)
    alert = shown.story.alert
    # After a guard has acknowledged, a supervisor is still offered the button, to stop the escalation.
    can_stop_escalation = alert.escalates and target.role != "guard"
    done = alert.acked_at and not can_stop_escalation
    return render_template("ack_link.html", shown=shown, done=done, role=target.role, now=context().now())


@ack_link.get("/ack/<token>/picture")
@needs(None, csrf_token=False)
def picture(token: str) -> Response:
    """The request names no picture, so a link can never show any but its own alert's."""
    grant, _ = _read_link(token)
    path = ask(AskStory(grant.alert)).alert.picture
    found = context().pictures.read(path) if path else None
    if found is None:
        raise Refusal("This alert has no picture, or it is no longer kept.", 404)
    return Response(found.content, mimetype=found.media_type)


def _read_link(token: str) -> tuple[Grant, Target]:
    grant = context().part(AckLinks).read(token, context().now())
    target = context().site.target.get(grant.target)
    if target is None:
        raise Refusal(later("This link is no longer good. Sign in to acknowledge the alert."), 410)
    return grant, target
