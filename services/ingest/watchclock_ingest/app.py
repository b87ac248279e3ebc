"""Ingest's HTTP paths, and the handler behind each."""

from flask import Flask
from werkzeug.exceptions import HTTPException

from watchclock_shared.errors import Refusal

from .admission import Admission
from .broken_requests import BrokenRequests
from .commits import Commits
from .formats import FORMATS
from .handlers import Handlers
from .pings import Pings
from .receiver import Receiver
from .replies import Replies
from .service import Ingest
from .supervision_offers import SupervisionOffers
from .watcher_reports import WatcherReports

_ANY_WRITE = ["GET", "POST", "PUT"]  # many devices can only send a GET


class _App(Flask):
    """The server is lenient for it, and tells it of requests that are too broken even so."""

    def __init__(self, broken_requests: BrokenRequests) -> None:
        super().__init__(__name__, static_folder=None)
        self.hear_broken_request = broken_requests.hear


def create_app(ingest: Ingest) -> Flask:
    store = Commits(ingest).store
    admission = Admission(ingest, store)
    SupervisionOffers(ingest, admission.senders)
    receiver = Receiver(ingest.host)
    replies = Replies(ingest.traffic)
    handlers = Handlers(ingest, admission, receiver, store, replies)
    pings = Pings(admission, store, replies)
    reports = WatcherReports(admission, receiver, store, replies)
    app = _App(BrokenRequests(ingest.host, admission, store, replies))
    # Flask would answer a stray slash with a redirect, which devices do not follow.
    app.url_map.strict_slashes = False
    app.url_map.merge_slashes = False
    # Flask's own message gives the path, which holds the token.
    app.log_exception = lambda info: app.logger.error("A request failed", exc_info=info)  # type: ignore[method-assign,assignment]
    app.add_url_rule("/healthz", view_func=handlers.health)
    app.add_url_rule("/e/<token>", view_func=handlers.event_with_token, methods=_ANY_WRITE)
    app.add_url_rule("/e/<token>/<path:_suffix>", view_func=handlers.event_with_token, methods=_ANY_WRITE)
    app.add_url_rule("/e", view_func=handlers.event_with_login, methods=_ANY_WRITE)
    app.add_url_rule("/ping/<token>", view_func=pings.ping, methods=_ANY_WRITE)
    app.add_url_rule("/ping/<token>/<path:path>", view_func=pings.ping, methods=_ANY_WRITE)
    app.add_url_rule("/watch/<token>", view_func=reports.report, methods=["POST", "PUT"])
    for prefix in _fixed_prefixes():
        app.add_url_rule(f"/{prefix}/<path:_rest>", view_func=handlers.event_with_login, methods=_ANY_WRITE)
    app.register_error_handler(Refusal, handlers.refuse)
    app.register_error_handler(HTTPException, handlers.refuse)
    return app


def _fixed_prefixes() -> set[str]:
    """The first part of each path that some brand posts to whatever it is told, such as `LAPI`."""
    return {path.split("/")[1] for format in FORMATS.values() for path in format.fixed_paths}
