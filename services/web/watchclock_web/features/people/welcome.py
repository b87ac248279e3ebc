"""The one-time link that creates the first admin."""

import hmac

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.site.examples import is_starter
from watchclock_web.core.access.callers import sign_in
from watchclock_web.core.access.roles import needs
from watchclock_web.core.accounts.accounts import USED_LINK
from watchclock_web.core.context import context
from watchclock_web.features.site_file.editor import site_editor

welcome = Blueprint("welcome", __name__)


@welcome.route("/welcome/<token>", methods=["GET", "POST"])
@needs(None)
def page(token: str) -> ResponseReturnValue:
    accounts = context().accounts
    expected = accounts.welcome_token()
    if expected is None or not hmac.compare_digest(token.encode(), expected.encode()):
        raise Refusal(USED_LINK, 404)
    if request.method != "POST":
        return render_template("welcome.html")
    try:
        credentials = accounts.add_first_admin(request.form.get("name", ""), request.form.get("password", ""))
    except Refusal as refusal:
        return render_template("welcome.html", error=refusal), refusal.status
    sign_in(credentials)
    # After an upgrade, or `afresh users`, the site is set up already.
    is_new = is_starter(context().site) and site_editor().obstacle() is None
    return redirect("/start" if is_new else "/")
