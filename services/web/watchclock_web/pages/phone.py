"""Acknowledging from a push. Fetching the link changes nothing, since mail scanners and previews do that."""

from flask import Blueprint, render_template, request

from watchclock_shared.commands import Acknowledge
from watchclock_shared.errors import Refusal
from watchclock_shared.questions import AskStory

from ..access import needs
from ..api.acting import command
from ..context import ask, context

phone = Blueprint("phone", __name__)


@phone.route("/ack/<token>", methods=["GET", "POST"])
@needs(None, forgeable=False)
def acknowledge(token: str) -> str:
    grant = context().links.read(token, context().now())
    target = context().site.target.get(grant.target)
    if target is None:
        raise Refusal("This link is no longer good. Sign in to acknowledge the alert.", 410)
    if request.method == "POST":
        note = request.form.get("note", "").strip()[:1000] or None
        order_id, author = context().web.host.link.new_id(), f"{target.label} (by link)"
        command(Acknowledge([grant.alert], note, id=order_id, author=author, role=target.role))
    alert = ask(AskStory(grant.alert)).alert
    done = alert.acked_at and (request.method == "POST" or not alert.escalates or target.role == "guard")
    return render_template("phone.html", alert=alert, done=done)
