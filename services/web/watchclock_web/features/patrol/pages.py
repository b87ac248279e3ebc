"""The guard's page, on his phone, and the address in a label.

The page is a shell with nothing personal in it, so that a browser may keep it and open it with no signal.
Its scripts fill it from `/patrol/state`, and send what the guard does through the API.
"""

import hashlib
import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, after_this_request, current_app, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user, user_logged_in, user_logged_out
from flask_wtf.csrf import generate_csrf

from watchclock_shared.errors import Refusal
from watchclock_shared.features.book import messages as book
from watchclock_shared.features.patrol.messages import AskPatrolNews
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.status import FRESH
from watchclock_shared.time.durations import DAY, SECOND
from watchclock_shared.vocabulary import outranks
from watchclock_web.core.access.callers import caller
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask, context
from watchclock_web.features.phones.passes import pass_for, ticket_for

patrol = Blueprint("patrol", __name__)
_SHEETS = ["base.css", "patrol.css"]
_SCRIPTS = [
    "theme.js",
    "patrol-clock.js",
    "patrol-queue.js",
    "patrol-link.js",
    "patrol-sender.js",
    "patrol-photo.js",
    "patrol-draw.js",
    "patrol-walk.js",
    "patrol-welfare.js",
    "patrol-panic.js",
    "patrol-outbox.js",
    "patrol-shift.js",
    "patrol-drafts.js",
    "patrol-entry.js",
    "patrol.js",
]
_SHELL_KEPT_FOR = 30 * DAY  # the page fetches itself again whenever it is opened with a signal
_SHARED = "This is the wall's shared login, so it cannot scan. Sign in under your own name."

_PATIENCE_SECONDS = 2  # the phone sends nothing that has waited until it has its answer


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
    """All that the patrol page shows.

    It answers anyone, so that the page can tell being signed out from having no signal.
    """
    edition = current_app.jinja_env.globals["edition"]
    if not current_user.is_authenticated:
        return jsonify(edition=edition, now=context().now(), guard=None, why_not=None)
    if why_not := _why_caller_cannot_patrol():
        return jsonify(edition=edition, now=context().now(), guard=None, why_not=why_not)
    site = context().site
    news = news_for_phone(request.args.get("panic_by"), request.args.get("panic_age", 0, type=int))
    return jsonify(
        edition=edition,
        guard=_guard(),
        csrf=generate_csrf(),
        site={
            "name": site.settings.label,
            "zone": site.zone.key,
            "has_tags": bool(site.tagged),
            "welfare": [
                {"id": point.id, "name": point.label}
                for point in site.checkpoints
                if point.kind.is_a_check_call
            ],
        },
        places=_places_unless_known(request.args.get("places")),
        news=news,
        now=context().now(),  # last, since the phone sets its clock by it
    )


@patrol.get("/t/<tag>")
@needs(None)
def label(tag: str) -> ResponseReturnValue:
    """Leads from a label to the patrol page. It records nothing, since a link preview fetches it too."""
    return redirect(url_for(".scanned", ticket=ticket_for(tag)))


@patrol.get("/patrol/scanned")
@needs("guard")
def scanned() -> str:
    """The patrol page again, with a scan for it to send. It names the guard, so it is never kept."""
    if why_not := _why_caller_cannot_patrol():
        raise Refusal(why_not, 403)
    return _render("patrol.html", opened={"ticket": request.args.get("ticket"), "guard": _guard()})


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
    _tell_page(None if _why_caller_cannot_patrol() else _guard())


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
            _cookie_name(), quote(json.dumps(guard)), max_age=_SHELL_KEPT_FOR // SECOND, path="/patrol"
        )
        return response


def _places_unless_known(known_digest: str | None) -> dict[str, Any] | None:
    """The checkpoints that an entry can be about. A large site's are too many to send every few seconds."""
    points = [point for point in context().site.checkpoints if point.kind.is_a_place]
    points.sort(key=lambda point: point.label.casefold())
    places = [{"id": point.id, "name": point.label} for point in points]
    digest = hashlib.sha256(json.dumps(places).encode()).hexdigest()[:16]
    return None if digest == known_digest else {"digest": digest, "all": places}


def _cookie_name() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}.guard"


def _why_caller_cannot_patrol() -> str | None:
    if caller().is_shared:
        return _SHARED
    if not outranks(caller().role, "guard"):
        return f"You are signed in as a {caller().role}, who cannot scan. Sign in as a guard."
    return None


def _guard() -> dict[str, str]:
    return {"id": caller().author_id, "name": caller().name, "made_by": pass_for(caller())}


def _render(template: str, **variables: Any) -> str:
    """Draws a page with nothing personal in it, unlike `render_template`, which adds the caller."""
    jinja = current_app.jinja_env
    sheets = [f"/static/{name}?{jinja.globals['edition']}" for name in _SHEETS]
    scripts = [f"/static/{name}?{jinja.globals['edition']}" for name in _SCRIPTS]
    return jinja.get_template(template).render(
        sheets=sheets, scripts=scripts, cookie=_cookie_name(), book=book, **variables
    )


@dataclass(frozen=True, kw_only=True)
class PanicAlert:
    acked_by: str | None
    acked_at: int | None


def news_for_phone(panic_by: str | None, panic_age_seconds: int) -> dict[str, object] | None:
    """What the page shows. None if the timer does not answer, and then the phone shows what it last heard."""
    pressed_at = context().now() - panic_age_seconds * SECOND
    try:
        news = ask(AskPatrolNews(panic_by), seconds=_PATIENCE_SECONDS)
    except Refusal:
        return None
    shown = {stop.checkpoint for card in news.routes for stop in card.stops}
    shown |= {point.id for point in news.points}
    return {name: value for name, value in vars(news).items() if name != "latest_panic"} | {
        "is_fresh": context().web.judgement_age < FRESH,
        "tagged": [point.id for point in context().site.tagged.values() if point.id in shown],
        "panic": alert_for_press(news.latest_panic, pressed_at),
    }


def alert_for_press(latest: Alert | None, pressed_at: int) -> PanicAlert | None:
    """Who has seen this press. What was answered before he pressed is no answer to it."""
    if latest is None:
        return None
    answered_at = latest.acked_at or latest.resolved_at
    if answered_at is not None and answered_at < pressed_at:
        return None
    return PanicAlert(acked_by=latest.acked_by, acked_at=latest.acked_at)
