"""Ingest's HTTP paths, and the handler behind each.

It is plain Werkzeug, since Flask's contexts would cost every check-in time and give it nothing.
"""

import logging
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.exceptions import HTTPException, InternalServerError
from werkzeug.routing import Map, Rule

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

log = logging.getLogger("ingest")

_ANY_WRITE = ["GET", "POST", "PUT"]  # many devices can only send a GET


class IngestApp:
    """The WSGI app. The server is lenient for it, and tells it of requests that are too broken even so."""

    def __init__(self, ingest: Ingest) -> None:
        store = Commits(ingest).store
        admission = Admission(ingest, store)
        SupervisionOffers(ingest, admission.senders)
        receiver = Receiver(ingest.host)
        replies = Replies(ingest.traffic)
        handlers = Handlers(ingest, admission, receiver, store, replies)
        pings = Pings(admission, store, replies)
        reports = WatcherReports(admission, receiver, store, replies)
        self._refuse = handlers.refuse
        self.hear_broken_request = BrokenRequests(ingest.host, admission, store, replies).hear

        paths = [
            Rule("/healthz", endpoint=handlers.health, methods=["GET"]),
            Rule("/e/<token>", endpoint=handlers.event_with_token, methods=_ANY_WRITE),
            Rule("/e/<token>/<path:_suffix>", endpoint=handlers.event_with_token, methods=_ANY_WRITE),
            Rule("/e", endpoint=handlers.event_with_login, methods=_ANY_WRITE),
            Rule("/ping/<token>", endpoint=pings.ping, methods=_ANY_WRITE),
            Rule("/ping/<token>/<path:path>", endpoint=pings.ping, methods=_ANY_WRITE),
            Rule("/watch/<token>", endpoint=reports.report, methods=["POST", "PUT"]),
        ]
        for prefix in _fixed_prefixes():
            paths.append(
                Rule(f"/{prefix}/<path:_rest>", endpoint=handlers.event_with_login, methods=_ANY_WRITE)
            )
        # By default a stray slash is answered with a redirect, which devices do not follow.
        self._paths = Map(paths, strict_slashes=False, merge_slashes=False).bind("")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        http = Request(environ, populate_request=False)
        try:
            reply = self._reply_to(http)
        except (Refusal, HTTPException) as refusal:
            reply = self._refuse(http, refusal)
        except Exception:
            log.exception("A request failed")  # its path is left out, since that holds the token
            reply = self._refuse(http, InternalServerError())
        return reply(environ, start_response)

    def _reply_to(self, http: Request) -> Response:
        if http.method == "OPTIONS" and (allowed := self._paths.allowed_methods(http.path)):
            return Response(headers={"Allow": ", ".join([*allowed, "OPTIONS"])})
        handler, arguments = self._paths.match(http.path, http.method)
        reply: Response = handler(http, **arguments)
        return reply


def _fixed_prefixes() -> set[str]:
    """The first part of each path that some brand posts to whatever it is told, such as `LAPI`."""
    return {path.split("/")[1] for format in FORMATS.values() for path in format.fixed_paths}
