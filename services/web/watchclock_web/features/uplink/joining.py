"""The page on which an admin pastes the address that a control room gave for this site."""

from functools import partial
from urllib.parse import urlsplit

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from watchclock_shared.errors import BadValue, Refusal
from watchclock_shared.features.uplink.site import SitesAddress
from watchclock_shared.messages.status import TargetStatus
from watchclock_shared.messages.wire import adapter
from watchclock_siteedit.checkpoints import id_from_name
from watchclock_siteedit.draft import Draft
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
            flash(_join(request.form.get("address", "")))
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


def _links() -> dict[str, TargetStatus]:
    notifier = context().web.notifier
    return {status.id: status for status in notifier.control_rooms} if notifier else {}


def _join(typed: str) -> str:
    """Tries the address, saves it, and says whom this site now reports to."""
    from watchclock_shared.features.uplink.calling import try_address  # most sites never need it

    url = _read_address(typed)
    if url.rpartition("/")[2] in context().site.holder:
        raise Refusal("That is the address of a site which this Watchclock watches; paste it at that site")
    reply = context().threads("control rooms").run(partial(try_address, url), queue_seconds=20)
    name = reply.name[:LONGEST_NAME] or "Control room"
    site_editor().edit(partial(_save, url, name))
    return f"This site now reports to {name}, which calls it {reply.site_name}."


def _read_address(typed: str) -> str:
    """One that is copied from a mail may come in pieces, or in angle brackets."""
    try:
        url: str = adapter(SitesAddress).validate_python("".join(typed.split()).strip("<>\"'"))
    except ValidationError as error:
        cause = error.errors()[0]["ctx"]["error"]
        raise Refusal(
            f"The address {cause.complaint if isinstance(cause, BadValue) else 'cannot be read'}"
        ) from None
    return url


def _save(url: str, name: str, draft: Draft) -> None:
    """A new address for a control room that the site already has takes the place of the old."""
    rooms = draft.site.control_rooms
    same = (each for each in rooms if urlsplit(each.url).netloc == urlsplit(url).netloc or each.name == name)
    if room := next(same, None):
        draft.set("control_room", room.id, "url", url)
    else:
        draft.add(
            "control_room", {"id": id_from_name(name, draft.site.control_room), "name": name, "url": url}
        )
