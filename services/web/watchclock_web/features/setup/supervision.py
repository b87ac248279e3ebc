"""Gives an unsupervised device a probe that has just answered, or the heartbeat that it is seen to send."""

from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.messages import USUAL_PORTS, AskSupervisionOffers, TryProbe
from watchclock_shared.features.devices.site import Device
from watchclock_shared.time.durations import spell_duration
from watchclock_siteedit.draft import Draft
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import local_path
from watchclock_web.core.context import ask, context
from watchclock_web.features.site_file.editor import site_editor

supervision = Blueprint("supervision", __name__)
_TRIAL_SECONDS = 10


@supervision.get("/setup/supervision")
@needs("admin")
def page() -> str:
    return _page()


@supervision.post("/setup/supervision")
@needs("admin")
def supervise() -> ResponseReturnValue:
    device = context().site.device.get(request.form.get("device", ""))
    if device is None:
        raise Refusal("There is no such device", 404)
    try:
        if device.supervised:
            flash(f"{device.label} was already supervised, so nothing was changed.")
        elif request.form.get("by") == "heartbeat":
            _by_heartbeat(device)
        else:
            _by_probe(device, _typed_port())
    except Refusal as refusal:
        return _page(device, refusal), refusal.status
    return redirect(url_for("setup.supervision.page", next=local_path("next")))


def _by_heartbeat(device: Device) -> None:
    offers = ask(AskSupervisionOffers(), "ingest")
    interval = next((offer.heartbeat for offer in offers if offer.device == device.id), None)
    if interval is None:
        raise Refusal("It is no longer sending a steady heartbeat, so nothing was saved", 409)
    site_editor().edit(partial(_set, device, "heartbeat", spell_duration(interval)))
    flash(f"{device.label} is now supervised by its heartbeat.")


def _by_probe(device: Device, port: int | None) -> None:
    trial = ask(TryProbe(device.id, port), "ingest", _TRIAL_SECONDS)
    if trial.port is None:
        tried = f"port {port}" if port else f"ports {', '.join(map(str, USUAL_PORTS))}"
        raise Refusal(
            f"{trial.address} did not answer on {tried}, so nothing was saved. "
            "Check that it is on, or type the port of its own web page",
            409,
        )
    host = f"[{trial.address}]" if ":" in trial.address else trial.address
    site_editor().edit(partial(_set, device, "probe", f"{host}:{trial.port}"))
    flash(
        f"{device.label} answered at {trial.address} on port {trial.port}, and is now supervised. "
        "Make sure that it keeps that address."
    )


def _set(device: Device, key: str, value: str, draft: Draft) -> None:
    now = draft.site.device.get(device.id)
    if now and now.supervised:
        raise Refusal(f"Someone else has just had {device.label} supervised, so nothing was changed", 409)
    draft.set("device", device.id, key, value)


def _typed_port() -> int | None:
    typed = request.form.get("port", "").strip()
    if not typed:
        return None
    if not (typed.isdecimal() and len(typed) <= 5 and 0 < int(typed) < 65536):
        raise Refusal("A port is a number from 1 to 65535. Leave it empty to try the usual ones", 400)
    return int(typed)


def _page(refused: Device | None = None, refusal: Refusal | None = None) -> str:
    try:
        offers = {offer.device: offer for offer in ask(AskSupervisionOffers(), "ingest")}
    except Refusal:
        offers = None
    chosen = request.args.get("device")
    devices = [each for each in context().site.devices if not each.supervised and chosen in (None, each.id)]
    can_be_mended = {each for each, offer in (offers or {}).items() if offer.heartbeat or not offer.no_probe}
    devices.sort(key=lambda device: (device != refused, device.id not in can_be_mended))
    return render_template(
        "setup_supervision.html",
        devices=devices,
        offers=offers,
        refused=refused if refused in devices else None,
        refusal=refusal,
        obstacle=site_editor().obstacle(),
        back=local_path("next"),
    )
