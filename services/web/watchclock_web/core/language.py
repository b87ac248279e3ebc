"""Which language a request is answered in."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, current_app, request, session

from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import known_language, speak

from .access.callers import CHOSEN_LANGUAGE, caller, is_known
from .access.roles import is_for_admins
from .context import context

View = TypeVar("View", bound=Callable[..., Any])
_PATHS_FOR_PROGRAMS = ("/api/", "/metrics", "/stream")
_OF_THE_PAGE = "X-Page-Language"
"""Our own scripts send this header, so that a refusal reads like the page that shows it."""


def answer_in_readers_language(app: Flask) -> None:
    @app.before_request
    def choose() -> None:
        if not request.path.startswith("/static/"):
            speak(_language_of_request())

    app.teardown_request(lambda _error: speak(ENGLISH))


def translated_for_admins(view: View) -> View:
    """Admins' pages are Setup, and stay English like the manual. This marks one that is not."""
    view.is_translated = True  # type: ignore[attr-defined]
    return view


def readers_language(otherwise: str | None = None) -> str:
    """The person's choice, then the browser's, then `otherwise` or the site's."""
    person = caller().person if is_known() else None
    chosen = person.language if person else session.get(CHOSEN_LANGUAGE)
    of_browser = (tag for tag, quality in request.accept_languages if quality)
    return known_language([chosen, *of_browser, otherwise]) or context().site.settings.language


def is_for_a_program() -> bool:
    """Whether the answer is data, and not a page."""
    return request.path.startswith(_PATHS_FOR_PROGRAMS) and not _is_a_person_downloading()


def _language_of_request() -> str:
    view = current_app.view_functions.get(request.endpoint or "")
    if code := known_language([request.headers.get(_OF_THE_PAGE)]):
        return code
    if is_for_a_program() or (is_for_admins(view) and not hasattr(view, "is_translated")):
        return ENGLISH
    return readers_language()


def _is_a_person_downloading() -> bool:
    """A browser that follows a link asks for HTML by name. Scripts accept anything, or send a key."""
    return (
        request.path == "/api/v1/report"
        and request.args.get("format", "json") != "json"
        and "text/html" in request.accept_mimetypes.values()
        and "Authorization" not in request.headers
    )
