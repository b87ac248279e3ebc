"""The handover, and signing on and off."""

from dataclasses import asdict

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from itsdangerous import BadSignature
from pydantic import ValidationError

from watchclock_shared.errors import Refusal
from watchclock_shared.features.handover.messages import AskHandover, Handover, summarise
from watchclock_shared.features.shifts.messages import LONGEST_NOTE, AcceptedHandover, SignOff, SignOn
from watchclock_shared.messages.wire import adapter
from watchclock_shared.text.language import later, say
from watchclock_shared.text.sentence import with_stop
from watchclock_web.core.access.acting import MustChoose, everyone_who_patrols, person_on_shift
from watchclock_web.core.access.callers import caller, sign_out, site_phone
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.parameters import SEARCH_SECONDS
from watchclock_web.core.commands import send_command, signed_by
from watchclock_web.core.context import ask, signer

shifts = Blueprint("shifts", __name__)


@shifts.route("/shift", methods=["GET", "POST"])
@needs("guard")
def page() -> ResponseReturnValue:
    if request.method != "POST":
        return _render()
    try:
        done = _sign_on() if "handover" in request.form else _sign_off()
    except MustChoose:
        return _render(say("Choose your name first.")), 400
    except Refusal as refusal:
        return _render(with_stop(str(refusal))), refusal.status
    if caller().is_shared:
        return redirect("/")  # left on this page, the guard room's screen would show no new warning
    if "handover" not in request.form and site_phone():
        sign_out()  # so that it asks who is taking it next
        return redirect("/patrol")
    flash(done)
    return redirect("/shift")


def _sign_on() -> str:
    try:
        shown = adapter(AcceptedHandover).validate_python(signer("handover").loads(request.form["handover"]))
    except (BadSignature, ValidationError):
        raise Refusal(later("That handover is out of date, so please read this one")) from None
    signature = signed_by(person_on_shift(request.form.get("person")))
    send_command(SignOn(shown, **signature))
    return say("{name} is signed on, and has accepted the handover.", name=signature["author"])


def _sign_off() -> str:
    # A browser counts a line break as one character, and sends it as two.
    note = request.form.get("note", "").replace("\r\n", "\n").strip()
    if len(note) > LONGEST_NOTE:
        raise Refusal(
            later(
                "A note can have up to {most} characters, and this one has {count}",
                most=LONGEST_NOTE,
                count=len(note),
            )
        )
    signature = signed_by(person_on_shift(request.form.get("person")))
    send_command(SignOff(note or None, **signature))
    if note:
        return say("{name} is signed off, and the note is kept.", name=signature["author"])
    return say("{name} is signed off.", name=signature["author"])


def _render(error: str | None = None) -> str:
    try:
        handover = ask(AskHandover(), seconds=SEARCH_SECONDS)
    except Refusal as refusal:
        if "note" not in request.form:
            raise
        # An error page would lose the note.
        return render_template("shift_unsent.html", error=error or refusal)
    me = caller()
    return render_template(
        "shift.html",
        handover=handover,
        sealed=_sealed(handover),
        mine=next((shift for shift in handover.on_duty if shift.by_id == me.author_id), None),
        people=[(each.id, each.name) for each in everyone_who_patrols()] if me.is_shared else [],
        leaving=[(shift.by_id, shift.by) for shift in handover.on_duty if shift.by_id.startswith("person:")],
        error=error,
    )


def _sealed(handover: Handover) -> str:
    """The form carries what the page showed, so that nothing which came up later is taken as seen."""
    return signer("handover").dumps(
        asdict(AcceptedHandover(summarise(handover), [alert.id for alert in handover.cleared.shown]))
    )
