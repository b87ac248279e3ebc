"""Changing one's own password."""

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal

from ..access.callers import caller, check_password, sign_in
from ..access.roles import needs
from ..context import context

account = Blueprint("account", __name__)


@account.route("/account", methods=["GET", "POST"])
@needs("viewer")
def page() -> ResponseReturnValue:
    if caller().key_token:
        raise Refusal("A key has no password", 403)
    if request.method != "POST":
        return render_template("account.html")
    try:
        current = check_password(caller().name, request.form.get("current", ""))
        changed = context().accounts.change_own_password(current, request.form.get("password", ""))
    except Refusal as refusal:
        error = "That is not your current password" if refusal.status == 401 else refusal
        return render_template("account.html", error=error), 400
    sign_in(changed)  # the change ended every session of theirs, this one too
    flash("Your password is changed, and your other screens are signed out.")
    return redirect("/account")
