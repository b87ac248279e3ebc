"""The Setup page's buttons: showing an address, and dealing with a kind of event that nothing handles."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.control_room.site import WatchedSite, sites_address
from watchclock_shared.features.devices.messages import AskSources, Source
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import KINDS, fold
from watchclock_siteedit.draft import Draft
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask, context, ingest_url
from watchclock_web.features.site_file.editor import site_editor

setup_buttons = Blueprint("buttons", __name__)


class _AlreadyDone(Exception):
    """A second tap, or another admin, got there first."""


@setup_buttons.get("/setup/address/<path>/<holder>")
@needs("admin")
def address(path: str, holder: str) -> str:
    """A sender's address with its token, for setup-secret.js.

    A token is in no page until it is asked for, since screens get photographed.
    """
    site = context().site
    holders: dict[str, Mapping[str, Device | Checkpoint | Watcher | WatchedSite]] = {
        "e": site.device,
        "ping": site.checkpoint,
        "watch": site.watcher,
        "sites": site.watched_site,
    }
    found = holders.get(path, {}).get(holder)
    if found is None or not found.token:
        raise Refusal("That is no longer in the site file, or has no token", 404)
    url = (
        sites_address(site, ingest_url(), found.token)
        if path == "sites"
        else f"{ingest_url()}/{path}/{found.token}"
    )
    return render_template("setup_address.html", url=url, name=found.label)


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


@dataclass(frozen=True)
class UnhandledKind:
    device: str
    kind: str
    source: str  # where it first came from
    first_at: int

    @property
    def lines(self) -> str:
        """What to paste to make it an alarm. A JSON string is also a TOML one."""
        return f'[[alarm]]\nkind = {json.dumps(self.kind, ensure_ascii=False)}\ndevice = "{self.device}"'


def unhandled_kinds(sources: list[Source], site: Site) -> list[UnhandledKind]:
    """The newest first. Our own kinds are left out, since motion and the like are logged on purpose."""
    found: dict[tuple[str, str], UnhandledKind] = {}
    for source in sources:
        for kind, first_at in source.kinds.items():
            earlier = found.get((source.device, fold(kind)))
            if not _is_handled(kind, source, site) and (earlier is None or first_at < earlier.first_at):
                found[source.device, fold(kind)] = UnhandledKind(source.device, kind, source.source, first_at)
    return sorted(found.values(), key=lambda each: -each.first_at)


def _is_handled(kind: str, source: Source, site: Site) -> bool:
    if kind in KINDS or kind == ACCESS_DENIED or source.device not in site.device:
        return True
    points = site.checkpoints_at.get((source.device, fold(source.source)), [])
    alarms = [
        alarm
        for alarm in site.alarms
        if alarm.device in (None, source.device)
        and fold(alarm.source or source.source) == fold(source.source)
    ]
    handled = [*(each for point in points for each in point.listens_to), *(alarm.kind for alarm in alarms)]
    return fold(kind) in map(fold, handled)
