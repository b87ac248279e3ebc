"""Answers a job's ping."""

from collections.abc import Callable

from werkzeug import Request, Response

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.messages.records import Record

from .admission import Admission
from .bodies import skip_body
from .formats.ping import read_ping
from .replies import Replies


class Pings:
    """The URL says all that a ping means. Its body is never kept, and so may be of any size."""

    def __init__(self, admission: Admission, store: Callable[[Record], None], replies: Replies) -> None:
        self._admission = admission
        self._store = store
        self._replies = replies

    def ping(self, request: Request, token: str, path: str = "") -> Response:
        job = self._admission.holder(token, Checkpoint, request)
        ping = read_ping(job, path, request.query_string.decode())
        if ping.outcome == "success":
            # A job that streams its output to us, and is killed on the way, has not succeeded.
            skip_body(request)
        self._store(ping)
        if "status" in request.args:
            return self._replies.accept(b'{"ok":true}')  # what Uptime Kuma would answer
        return self._replies.accept(b"OK", "text/plain")
