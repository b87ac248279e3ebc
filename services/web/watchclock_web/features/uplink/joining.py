"""The page on which an admin pastes the address that a control room gave for this site."""

from functools import partial

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.uplink.site import NO_OFFER
from watchclock_shared.messages.status import TargetStatus
from watchclock_siteedit.firms import join_control_room, read_sites_address
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import local_path
from watchclock_web.core.context import context
from watchclock_web.features.site_file.editor import site_editor
from watchclock_web.features.site_file.forms.names import LONGEST_NAME

joining = Blueprint("joining", __name__)


@joining.route("/setup/control-room", methods=["GET", "POST"])
@needs("admin")
def page() -> ResponseReturnValue:
    error = None
    way_back = local_path("next")
    if request.method == "POST":
        try:
            flash(_join(request.form.get("address", ""), "tunnel" in request.form))
            return redirect(way_back or "/setup")
        except Refusal as refusal:
            error = f"Nothing was saved. {refusal}."
    html = render_template(
        "join_control_room.html",
        error=error,
        way_back=way_back,
        links=_links(),
        obstacle=site_editor().obstacle(),
    )
    return html, 400 if error else 200


def setup_panel() -> str:
    return render_template("setup_control_rooms.html", links=_links()) if context().site.control_rooms else ""


@joining.app_template_global()
def tunnel_trouble() -> str | None:
    return context().web.tunnel.trouble


def _links() -> dict[str, TargetStatus]:
    notifier = context().web.notifier
    return {status.id: status for status in notifier.control_rooms} if notifier else {}


def _join(typed: str, wants_tunnel: bool) -> str:
    """Tries the address, saves it, and says whom this site now reports to."""
    from watchclock_shared.features.uplink.calling import try_address  # most sites never need it

    url = read_sites_address(typed)
    if url.rpartition("/")[2] in context().site.holder:
        raise Refusal("That is the address of a site which this Watchclock watches; paste it at that site")
    reply = context().threads("control rooms").run(partial(try_address, url), queue_seconds=20)
    if wants_tunnel and not reply.tunnel:
        raise Refusal(NO_OFFER)
    name = reply.name[:LONGEST_NAME] or "Control room"
    site_editor().edit(partial(join_control_room, url, name, {"tunnel": True} if wants_tunnel else {}))
    return f"This site now reports to {name}, which calls it {reply.site_name}."
