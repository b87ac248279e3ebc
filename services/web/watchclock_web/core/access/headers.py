"""Headers that keep pages from running, loading or being framed by anything from elsewhere."""

from flask import Response, current_app, request

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_YEAR_IN_SECONDS = 365 * 86400


def add_security_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if _names_its_edition() and response.status_code in (200, 304):
        # It can never change, and the patrol page must not outlast its scripts on a phone with no signal.
        response.cache_control.max_age = _YEAR_IN_SECONDS
    return response


def _names_its_edition() -> bool:
    return request.endpoint == "static" and current_app.jinja_env.globals["edition"] in request.args
