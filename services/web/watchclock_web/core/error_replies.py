"""How a refused request is answered: in JSON for a program, and with a page for a person."""

from urllib.parse import urlencode

from flask import jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from watchclock_shared.errors import Refusal
from watchclock_shared.text.language import say

from .access.callers import is_a_client
from .context import context
from .language import is_for_a_program

_INGEST_PATHS = ("/e/", "/ping/", "/watch/")


def reply_to_error(error: Refusal | HTTPException) -> ResponseReturnValue:
    if isinstance(error, Refusal):
        return _reply(error.status, str(error), error.field)
    if error.code == 413:
        return _reply(
            413, say("That is too large; the limit is {size}", size=_size(request.max_content_length or 0))
        )
    if error.code == 404 and not is_for_a_program():
        return _reply(404, say("There is no page at this address"))
    return _reply(error.code or 500, error.description)


def _size(size: int) -> str:
    return f"{size >> 20} MB" if size >> 20 else f"{size >> 10} KB"


def _reply(status: int, text: str | None, field: str | None = None) -> ResponseReturnValue:
    if request.path.startswith(_INGEST_PATHS):
        hint = f"This is the web port; devices and scripts go to port {context().ingest_port}"
        return jsonify(error=hint), 404
    if is_for_a_program():
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return jsonify({"error": text} | ({"field": field} if field else {})), status, headers
    if status == 401:
        return redirect(_login_page())
    if status == 403 and request.path == "/" and is_a_client():
        return redirect("/report")
    return render_template("error.html", status=status, text=text), status


def _login_page() -> str:
    """Its URL, which leads back to the page that was asked for."""
    wanted = request.full_path.rstrip("?")
    if wanted == "/":
        return "/login"
    return f"/login?{urlencode({'next': wanted})}"
