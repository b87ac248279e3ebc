"""The Setup page's buttons that need no form of their own."""

from collections.abc import Mapping
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.messages import AskSources, Source
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.vocabulary import fold
from watchclock_siteedit.draft import Draft
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask, context
from watchclock_web.features.site_file.editor import site_editor
from watchclock_web.features.site_file.facts import ingest_url

from .unhandled_kinds import unhandled_kinds

setup_buttons = Blueprint("buttons", __name__)


class _AlreadyDone(Exception):
    """A second tap, or another admin, got there first."""


@setup_buttons.get("/setup/address/<path>/<holder>")
@needs("admin")
def address(path: str, holder: str) -> str:
    """For setup-secret.js. A token is in no page until it is asked for, since screens get photographed."""
    site = context().site
    holders: dict[str, Mapping[str, Device | Checkpoint | Watcher]] = {
        "e": site.device,
        "ping": site.checkpoint,
        "watch": site.watcher,
    }
    found = holders.get(path, {}).get(holder)
    if found is None or not found.token:
        raise Refusal("That is no longer in the site file, or has no token", 404)
    return render_template("setup_address.html", url=f"{ingest_url()}/{path}/{found.token}", name=found.label)


@setup_buttons.post("/setup/kinds")
@needs("admin")
def handle_kind() -> ResponseReturnValue:
    device = request.form.get("device", "")
    kind = request.form.get("kind", "")
    alerts = request.form.get("alert") == "yes"
    try:
        site_editor().edit(partial(_add_alarm, device, kind, alerts, ask(AskSources())))
    except _AlreadyDone:
        flash(f"Events of the kind {kind} had just been dealt with, so nothing was changed.")
    else:
        outcome = "raise an alert" if alerts else "be logged and no more"
        flash(f"From now on, {kind} from {context().site.device[device].label} will {outcome}.")
    return redirect("/setup")


def _add_alarm(device: str, kind: str, alerts: bool, sources: list[Source], draft: Draft) -> None:
    for unhandled in unhandled_kinds(sources, draft.site):
        if unhandled.device == device and fold(unhandled.kind) == fold(kind):
            keys = {"kind": unhandled.kind, "device": device}
            draft.add("alarm", keys if alerts else keys | {"severity": "off"})
            return
    raise _AlreadyDone
