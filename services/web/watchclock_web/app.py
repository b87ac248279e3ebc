"""The web app's factory."""

import hashlib
from pathlib import Path

from flask import Blueprint, Flask, Response, abort, current_app, g, request, send_file
from jinja2 import FileSystemLoader
from werkzeug.exceptions import HTTPException

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.files import lasting_secret
from watchclock_shared.text.language import catalogues

from .core.access.callers import identify_callers, limit_strangers
from .core.access.repeats import answer_repeats
from .core.access.roles import enforce_roles
from .core.access.throttle import Throttle
from .core.accounts.threaded import ThreadedAccounts
from .core.api.documents import asyncapi, openapi
from .core.api.endpoints import allow_uploads
from .core.context import Context
from .core.display import add_template_helpers
from .core.error_replies import reply_to_error
from .core.language import answer_in_readers_language
from .core.live.frame import frame_variables, streams
from .core.live.live import Live
from .core.photographs import PictureFiles
from .core.service import Web
from .features import FEATURES

SESSION_KEY = "sessions.key"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_YEAR_IN_SECONDS = 365 * 86400


def create_app(web: Web, accounts: ThreadedAccounts, ingest_port: int) -> Flask:
    """The core with every feature's pages, endpoints, templates and static files."""
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=256 * 1024, SEND_FILE_MAX_AGE_DEFAULT=86400)
    # Flask's own line would hold the path, and some paths are secrets.
    app.log_exception = lambda info: app.logger.error("A request failed", exc_info=info)  # type: ignore[method-assign,assignment]
    _add_templates(app, web)
    _add_static_files(app)

    pictures = PictureFiles(web.host.data)
    context = app.extensions["watchclock"] = Context(
        web=web,
        accounts=accounts,
        pictures=pictures,
        throttle=Throttle(),
        live=Live(web, app.jinja_env, pictures),
        ingest_port=ingest_port,
    )

    identify_callers(app, lasting_secret(web.host.data / SESSION_KEY), web.host.site.id)
    app.before_request(allow_uploads)  # first, since the checks that follow may read the body
    answer_in_readers_language(app)
    app.before_request(limit_strangers)
    answer_repeats(app)
    enforce_roles(app)
    app.after_request(add_security_headers)
    app.register_error_handler(Refusal, reply_to_error)
    app.register_error_handler(HTTPException, reply_to_error)

    api = Blueprint("api", __name__, url_prefix="/api/v1")
    api.get("/openapi.json")(openapi)
    api.get("/asyncapi.json")(asyncapi)
    for feature in FEATURES:
        endpoints = feature.api.endpoints if feature.api else []
        context.add_parts([*(make(context) for make in feature.keeps), *feature.parts, *endpoints])
        for endpoint in endpoints:
            endpoint.add_to(api)
        for pages in feature.pages:
            app.register_blueprint(pages)
    app.register_blueprint(api)
    app.register_blueprint(streams)
    return app


def _folders(name: str) -> list[Path]:
    """The core's folder of that name, and that of each feature which has one."""
    folders = [Path(__file__).with_name("core") / name, *(feature.folder(name) for feature in FEATURES)]
    return [folder for folder in folders if folder.is_dir()]


def _add_templates(app: Flask, web: Web) -> None:
    app.jinja_env.loader = FileSystemLoader(_folders("templates"))
    add_template_helpers(app.jinja_env, web)
    app.jinja_env.globals.update(
        LINKS=sorted((each.link for each in FEATURES if each.link), key=lambda link: link.place),
        IN_HEAD=[each.in_head for each in FEATURES if each.in_head],
        IN_BODY=[each.in_body for each in FEATURES if each.in_body],
    )
    app.context_processor(frame_variables)


def _add_static_files(app: Flask) -> None:
    """Serves each under its own name alone, whichever feature has it."""
    files = {path.name: path for folder in _folders("static") for path in sorted(folder.iterdir())}

    @app.get("/static/<path:filename>")
    def static(filename: str) -> Response:
        return send_file(files.get(filename) or abort(404))

    # It changes with the files, so that a browser never runs last release's script on this one's pages.
    templates = [path for folder in _folders("templates") for path in sorted(folder.iterdir())]
    contents = b"".join(path.read_bytes() for path in (*files.values(), *templates, *catalogues()))
    app.jinja_env.globals["edition"] = hashlib.sha256(contents).hexdigest()[:10]


def add_security_headers(response: Response) -> Response:
    if g.get("may_call_other_hosts"):  # only the pages that try the site's own address
        policy = _HEADERS["Content-Security-Policy"]
        response.headers["Content-Security-Policy"] = policy.replace("connect-src 'self'", "connect-src *")
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if _names_its_edition() and response.status_code in (200, 304):
        # It can never change, and the patrol page must not outlast its scripts on a phone with no signal.
        response.cache_control.max_age = _YEAR_IN_SECONDS
    return response


def _names_its_edition() -> bool:
    return request.path.startswith("/static/") and current_app.jinja_env.globals["edition"] in request.args
