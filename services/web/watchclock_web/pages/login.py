"""Signing in and out."""

import re
from urllib.parse import unquote, urlsplit

from flask import Blueprint, current_app, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal

from ..access.callers import check_password, sign_in, sign_out
from ..access.roles import needs
from ..context import context

login = Blueprint("login", __name__)
# One slash and a letter, then printable ASCII with no backslash. Browsers take "//host" and "/\host"
# for another site.
_PATH_ON_THIS_SITE = re.compile(r"/\w[!-\[\]-~]*")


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
    return redirect(_onward())


@login.post("/logout")
@needs("viewer")
def logout() -> ResponseReturnValue:
    sign_out()
    return redirect("/login")


def _onward() -> str:
    """Where signing in leads: to `next` if that is something of ours that a browser can open."""
    wanted = request.args.get("next", "")
    if not _PATH_ON_THIS_SITE.fullmatch(wanted):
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
        leads_to_patrol=_onward().startswith(("/patrol", "/t/")),
        leads_to_download=_onward().startswith("/api/v1/report"),
    )
