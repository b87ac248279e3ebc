"""The guard's page, on his phone, and the address in a label.

The page is a shell with nothing personal in it, so that a browser may keep it and open it with no signal.
Its scripts fill it from `/patrol/state`, and send what the guard does through the API.
"""

import json
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, after_this_request, current_app, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import user_logged_in, user_logged_out

from watchclock_shared.errors import Refusal
from watchclock_shared.features.book import messages as book
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import speaking
from watchclock_shared.time.durations import DAY, MINUTE, SECOND
from watchclock_web.core.access.callers import is_known
from watchclock_web.core.access.cookies import cookie_name
from watchclock_web.core.access.doors import door
from watchclock_web.core.access.roles import even_when_put_down, needs
from watchclock_web.core.context import context
from watchclock_web.features.phones.passes import read_ticket, ticket_for

from .state import guard_with_pass, patrol_state, why_caller_cannot_patrol

patrol = Blueprint("patrol", __name__)
_SHEETS = ["base.css", "patrol.css"]
_SCRIPTS = [
    "theme.js",
    "languages.js",
    "words.js",
    "patrol-kept.js",
    "patrol-clock.js",
    "patrol-queue.js",
    "patrol-holder.js",
    "patrol-link.js",
    "patrol-location.js",
    "patrol-sender.js",
    "patrol-photo.js",
    "patrol-draw.js",
    "patrol-taking.js",
    "patrol-language.js",
    "patrol-scanning.js",
    "patrol-walk.js",
    "patrol-welfare.js",
    "patrol-panic.js",
    "patrol-outbox.js",
    "patrol-shift.js",
    "patrol-drafts.js",
    "patrol-entry.js",
    "patrol.js",
]
_LABEL_FRESH_FOR = 2 * MINUTE
_SHELL_KEPT_FOR = 365 * DAY  # the page loads itself again when it hears of a new edition


@patrol.get("/patrol")
@needs(None)
def page() -> Response:
    response = Response(_render("patrol.html"))
    response.cache_control.public = True
    response.cache_control.max_age = _SHELL_KEPT_FOR // SECOND
    return response


@patrol.get("/patrol/state")
@needs(None)
def state() -> Response:
    return jsonify(edition=current_app.jinja_env.globals["edition"], **patrol_state())


@patrol.get("/t/<tag>")
@needs(None)
def label(tag: str) -> ResponseReturnValue:
    """Leads from a label to the patrol page. It records nothing, since a link preview fetches it too.

    A browser that had no signal at the label reloads its error page later, and says so in `Cache-Control`.
    """
    tunnel = context().site.tunnel_address
    if tunnel and not (door() or is_known() or context().web.tunnel.trouble):
        # It is an old label, and the phone will be signed in at the new address.
        return redirect(f"{tunnel}/t/{quote(tag)}")
    is_reload = "Cache-Control" in request.headers
    return redirect(url_for(".scanned", ticket=ticket_for(tag), reloaded=1 if is_reload else None))


@patrol.get("/patrol/scanned")
@needs("guard")
@even_when_put_down
def scanned() -> str:
    """The patrol page again, with a scan for it to send. It names the guard, so it is never kept."""
    if why_not := why_caller_cannot_patrol():
        raise Refusal(why_not, 403)
    ticket = request.args.get("ticket", "")
    opening = read_ticket(ticket)
    place = opening.label
    opened = {
        "ticket": ticket,
        "name": place.name,
        "needs_photo": context().site.needs_photo_at(place.checkpoint),
        # For how long it counts without a tap. After that, whoever opened it may have left or handed it on.
        "fresh_for": 0 if "reloaded" in request.args else _LABEL_FRESH_FOR - opening.age,
        "guard": guard_with_pass(),
    }
    return _render("patrol.html", opened=opened)


@patrol.get("/patrol.webmanifest")
@needs(None)
def manifest() -> Response:
    response = jsonify(
        name="Watchclock patrol",
        short_name="Patrol",
        start_url="/patrol",
        scope="/",
        display="standalone",
        background_color="#111417",
        theme_color="#1b2025",
        icons=[{"src": "/static/patrol-icon.png", "sizes": "512x512", "type": "image/png"}],
    )
    response.mimetype = "application/manifest+json"
    return response


@patrol.get("/patrol-worker.js")
@needs(None)
def worker() -> Response:
    """The service worker's script.

    It is not under /static, because a service worker may serve only what lies beside or below it.
    """
    return Response(_render("patrol_worker.js"), mimetype="text/javascript")


@patrol.after_app_request
def keep_tag_out_of_referrers(response: Response) -> Response:
    """The page that refuses a label has the tag in its address, even if a slash too many made it a 404."""
    if request.path.startswith("/t/"):
        response.headers["Referrer-Policy"] = "no-referrer"
    return response


@user_logged_in.connect  # type: ignore[untyped-decorator]
def _tell_page_of_sign_in(_app: object, **_: object) -> None:
    _tell_page(guard_with_pass())


@user_logged_out.connect  # type: ignore[untyped-decorator]
def _tell_page_of_sign_out(_app: object, **_: object) -> None:
    _tell_page(None)


def _tell_page(guard: dict[str, str] | None) -> None:
    """Tells the patrol page who is signed in.

    The page may next be opened with no signal, and must not then scan in the last guard's name. So a cookie,
    which its script reads and deletes, says who has the phone now. It signs nobody in.
    """
    if not context().site.uses_phones:
        return

    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            _cookie_name(),
            quote(json.dumps(guard)),
            max_age=_SHELL_KEPT_FOR // SECOND,
            path="/" if door() else "/patrol",  # as the prefix of its name there demands
            secure=door() is not None,
        )
        return response


def _cookie_name() -> str:
    return cookie_name(f"{current_app.config['SESSION_COOKIE_NAME']}.guard")


def _render(template: str, **variables: Any) -> str:
    """Draws a page with nothing personal in it, unlike `render_template`, which adds the caller."""
    jinja = current_app.jinja_env
    sheets = [f"/static/{name}?{jinja.globals['edition']}" for name in _SHEETS]
    scripts = [f"/static/{name}?{jinja.globals['edition']}" for name in _SCRIPTS]
    with speaking(ENGLISH):  # its scripts translate it
        return jinja.get_template(template).render(
            sheets=sheets, scripts=scripts, cookie=_cookie_name(), book=book, **variables
        )
