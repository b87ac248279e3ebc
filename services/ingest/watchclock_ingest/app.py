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

from .admission import OUR_FAULT, WRONG_METHOD, WRONG_PATH
from .broken_requests import BrokenRequests
from .feature import Context
from .features import FEATURES
from .front import Front

log = logging.getLogger("ingest")

_CAUSES = {404: WRONG_PATH, 405: WRONG_METHOD}


class IngestApp:
    """The WSGI app. The server is lenient for it, and tells it of requests that are too broken even so."""

    def __init__(self, ingest: Context) -> None:
        self._front = Front(ingest)
        self.hear_broken_request = BrokenRequests(self._front, FEATURES).hear
        paths = [Rule("/healthz", endpoint=self._health, methods=["GET"])]
        paths += [path for feature in FEATURES for path in feature.paths(self._front)]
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

    def _health(self, _http: Request) -> Response:
        if not self._front.ingest.spool.storing:
            return Response("cannot store\n", 503, mimetype="text/plain")
        return Response("ok\n", mimetype="text/plain")

    def _refuse(self, http: Request, error: Refusal | HTTPException) -> Response:
        """Answers with the error. A handler that raised a `Refusal` has already told the timer of it."""
        if isinstance(error, Refusal):
            return self._front.refuse(error.status, str(error))
        status = error.code or 500
        self._front.admission.note_refusal(http, _CAUSES.get(status, OUR_FAULT), status in _CAUSES)
        hint = "ingest takes /e/<token>, /ping/<token>, /watch/<token> and /sites/<token>"
        return self._front.refuse(status, f"{error.name}; {hint}")

    def _reply_to(self, http: Request) -> Response:
        if http.method == "OPTIONS" and (allowed := self._paths.allowed_methods(http.path)):
            return Response(headers={"Allow": ", ".join([*allowed, "OPTIONS"])})
        handler, arguments = self._paths.match(http.path, http.method)
        reply: Response = handler(http, **arguments)
        return reply
