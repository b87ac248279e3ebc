"""The web app's factory."""

import hashlib
from pathlib import Path

from flask import Flask
from werkzeug.exceptions import HTTPException

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.links import AckLinks
from watchclock_shared.runtime.server import Threads
from watchclock_shared.storage.files import lasting_secret

from .access.callers import identify_callers
from .access.headers import add_security_headers
from .access.repeats import answer_repeats
from .access.roles import enforce_roles
from .access.throttle import Throttle
from .api import asyncapi, openapi  # noqa: F401 (importing them declares every endpoint)
from .api.endpoints import allow_uploads, api
from .context import Context
from .display import add_template_helpers
from .error_replies import reply_to_error
from .health import health
from .live import Live
from .metrics import metrics
from .pages.account import account
from .pages.ack_link import ack_link
from .pages.alert import alert_page
from .pages.book import book
from .pages.first_run import first_run
from .pages.frame import frame_variables
from .pages.history import history
from .pages.importing import importing
from .pages.labels import labels
from .pages.login import login
from .pages.new_sources import new_sources
from .pages.patrol import patrol
from .pages.people import people
from .pages.phones import phones
from .pages.report import report
from .pages.round import round_page
from .pages.sent_reports import sent_reports
from .pages.setup import setup
from .pages.shifts import shifts
from .pages.site_forms import site_forms
from .pages.versions import versions
from .pages.wall import wall
from .pages.welcome import welcome
from .picture_files import PictureFiles
from .scans.photos import ScanPhotos
from .service import Web
from .site_editor import SiteEditor
from .threaded_accounts import ThreadedAccounts
from .uploaded_lists import Previews

SESSION_KEY = "sessions.key"
_BLUEPRINTS = (
    api,
    metrics,
    health,
    wall,
    alert_page,
    history,
    report,
    round_page,
    setup,
    people,
    login,
    welcome,
    account,
    ack_link,
    phones,
    labels,
    patrol,
    versions,
    importing,
    new_sources,
    first_run,
    site_forms,
    sent_reports,
    shifts,
    book,
)


def create_app(web: Web, accounts: ThreadedAccounts, ingest_port: int) -> Flask:
    data = web.host.data
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=256 * 1024, SEND_FILE_MAX_AGE_DEFAULT=86400)
    # Flask's own line would hold the path, and some paths are secrets.
    app.log_exception = lambda info: app.logger.error("A request failed", exc_info=info)  # type: ignore[method-assign,assignment]

    add_template_helpers(app.jinja_env, web)
    app.jinja_env.globals["edition"] = _edition(Path(app.root_path) / "static")
    app.context_processor(frame_variables)
    pictures = PictureFiles(data)
    photo_thread = Threads(1)
    app.extensions["watchclock"] = Context(
        web=web,
        accounts=accounts,
        pictures=pictures,
        photo_thread=photo_thread,
        scan_photos=ScanPhotos(web.host, photo_thread),
        phone_writers=Threads(2),
        label_thread=Threads(1),
        spreadsheet_thread=Threads(1),
        import_previews=Previews(),
        site_editor=SiteEditor(web.host.current),
        ack_links=AckLinks(data),
        throttle=Throttle(),
        live=Live(web, app.jinja_env, pictures),
        ingest_port=ingest_port,
    )

    identify_callers(app, lasting_secret(data / SESSION_KEY), web.host.site.id)
    app.before_request(allow_uploads)  # first, since the checks that follow may read the body
    answer_repeats(app)
    enforce_roles(app)
    app.after_request(add_security_headers)

    for blueprint in _BLUEPRINTS:
        app.register_blueprint(blueprint)
    app.register_error_handler(Refusal, reply_to_error)
    app.register_error_handler(HTTPException, reply_to_error)
    return app


def _edition(static: Path) -> str:
    """Changes with the files, so that a browser never runs last release's script on this one's pages."""
    contents = b"".join(path.read_bytes() for path in sorted(static.iterdir()))
    return hashlib.sha256(contents).hexdigest()[:10]
