"""How a refused request is answered: in JSON for a program, and with a page for a person."""

from urllib.parse import urlencode

from flask import jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from watchclock_shared.errors import Refusal

from .access.callers import is_a_client
from .context import context

_INGEST_PATHS = ("/e/", "/ping/", "/watch/")
_PATHS_FOR_PROGRAMS = ("/api/", "/metrics", "/stream")


def reply_to_error(error: Refusal | HTTPException) -> ResponseReturnValue:
    if isinstance(error, Refusal):
        return _reply(error.status, str(error), error.field)
    if error.code == 413:
        return _reply(413, f"That is too large; the limit is {_size(request.max_content_length or 0)}")
    return _reply(error.code or 500, error.description)


def _size(size: int) -> str:
    return f"{size >> 20} MB" if size >> 20 else f"{size >> 10} KB"


def _reply(status: int, text: str | None, field: str | None = None) -> ResponseReturnValue:
    if request.path.startswith(_INGEST_PATHS):
        hint = f"This is the web port; devices and scripts go to port {context().ingest_port}"
        return jsonify(error=hint), 404
    if request.path.startswith(_PATHS_FOR_PROGRAMS) and not _is_a_person_downloading():
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return jsonify({"error": text} | ({"field": field} if field else {})), status, headers
    if status == 401:
        return redirect(_login_page())
    if status == 403 and request.path == "/" and is_a_client():
        return redirect("/report")
    return render_template("error.html", status=status, text=text), status


def _is_a_person_downloading() -> bool:
    """A browser that follows a link asks for HTML by name. Scripts accept anything, or send a key."""
    return (
        request.path == "/api/v1/report"
        and request.args.get("format", "json") != "json"
        and "text/html" in request.accept_mimetypes.values()
        and "Authorization" not in request.headers
    )


def _login_page() -> str:
    """Its URL, which leads back to the page that was asked for."""
    wanted = request.full_path.rstrip("?")
    if wanted == "/":
        return "/login"
    return f"/login?{urlencode({'next': wanted})}"
