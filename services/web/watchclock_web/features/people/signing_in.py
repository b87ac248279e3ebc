"""Signing in and out, changing one's own password, and the link that creates the first admin."""

import hmac
from urllib.parse import unquote, urlsplit

from flask import Blueprint, current_app, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.site.examples import is_unused
from watchclock_shared.text.language import say
from watchclock_web.core.access.callers import (
    caller,
    check_password,
    phone_kind,
    sign_in,
    sign_out,
    site_phone,
)
from watchclock_web.core.access.doors import door, require_admins_door
from watchclock_web.core.access.roles import needs
from watchclock_web.core.accounts.accounts import USED_LINK
from watchclock_web.core.api.inputs import local_path
from watchclock_web.core.context import context
from watchclock_web.features.site_file.editor import site_editor

login = Blueprint("login", __name__)

account = Blueprint("account", __name__)

welcome = Blueprint("welcome", __name__)


@login.route("/login", methods=["GET", "POST"])
@needs(None)
def page() -> ResponseReturnValue:
    if request.method != "POST":
        return _form()
    try:
        credentials = check_password(request.form.get("name", ""), request.form.get("password", ""))
        sign_in(credentials)
    except Refusal as refusal:
        return _form(refusal), refusal.status
    onward = _onward()
    return redirect("/patrol" if onward == "/" and _is_a_guard_on_a_phone() else onward)


@login.post("/logout")
@needs("client")
def logout() -> ResponseReturnValue:
    sign_out()
    return redirect("/patrol" if site_phone() else "/login")


def _is_a_guard_on_a_phone() -> bool:
    is_a_guard = caller().role == "guard" and not caller().is_shared
    return is_a_guard and context().site.uses_phones and phone_kind(request.user_agent.string) is not None


def _onward() -> str:
    """Where signing in leads: to `next` if that is something of ours that a browser can open."""
    wanted = local_path("next")
    if wanted is None:
        return "/"
    path = unquote(urlsplit(wanted).path)
    # A browser resolves "..", so such a path leads elsewhere than the route that it matches.
    if ".." in path.split("/") or path == request.path:
        return "/"
    return wanted if current_app.url_map.bind("").test(path, "GET") else "/"


def _form(error: Refusal | None = None) -> str:
    return render_template(
        "login.html",
        nobody=not context().accounts.people(),
        error=error,
        other_address=None if door() else context().site.tunnel_address,
        kind=phone_kind(request.user_agent.string),
        is_site_phone=site_phone() is not None,
        leads_to_patrol=_onward().startswith(("/patrol", "/t/")),
        leads_to_download=_onward().startswith("/api/v1/report"),
    )


@account.route("/account", methods=["GET", "POST"])
@needs("client")
def own_account() -> ResponseReturnValue:
    if caller().key_token:
        raise Refusal("A key has no password", 403)
    if caller().operator_token and request.method == "POST":
        raise Refusal("Change your password at the control room", 403)
    if request.method != "POST":
        return render_template("account.html")
    try:
        current = check_password(caller().name, request.form.get("current", ""))
        changed = context().accounts.change_own_password(current, request.form.get("password", ""))
    except Refusal as refusal:
        error = say("That is not your current password") if refusal.status == 401 else refusal
        return render_template("account.html", error=error), 400
    sign_in(changed)  # the change ended every session of theirs, this one too
    flash(say("Your password is changed, and your other screens are signed out."))
    return redirect("/account")


@welcome.route("/welcome/<token>", methods=["GET", "POST"])
@needs(None)
def welcome_page(token: str) -> ResponseReturnValue:
    require_admins_door()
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
    is_new = is_unused(context().site) and site_editor().obstacle() is None
    return redirect("/start" if is_new else "/")
