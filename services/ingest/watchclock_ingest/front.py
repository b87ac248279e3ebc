"""What the handlers of every path share: letting a caller in, storing, and replying."""

import json
from concurrent.futures import Future
from dataclasses import dataclass

import gevent
from gevent.event import Event
from werkzeug import Response

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.records import Record
from watchclock_shared.runtime.server import event_for

from .admission import Admission
from .bodies import Receiver
from .feature import Context

_PATIENCE_SECONDS = 20

ANY_WRITE = ["GET", "POST", "PUT"]  # many devices can only send a GET

_JSON = "application/json"
_RETRY_AFTER_SECONDS = {429: "60", 503: "5"}


@dataclass(frozen=True, slots=True)
class _Commit:
    committed: Future[None]
    done: Event  # the same, in a form that a request can wait on without stopping the others


class Front:
    """Every path shares one, so that the limits on a sender and on bodies in memory hold for them all."""

    def __init__(self, ingest: Context) -> None:
        self.ingest = ingest
        self.admission = Admission(ingest, self.store)
        self.receiver = Receiver(ingest.host)
        self._latest: _Commit | None = None

    def store(self, record: Record) -> None:
        """Puts a record in the spool, and returns once it is on disk.

        Requests wait for one commit together.
        """
        self.wait_for(self.ingest.spool.append(record))

    def wait_for(self, committed: Future[None]) -> None:
        """Returns once a record that has just been put in the spool is on disk."""
        if self._latest is None or self._latest.committed is not committed:
            # This is the first record of a new commit, so it asks for that commit. It asks through the
            # event loop, so that requests that have already arrived are read first and share the sync.
            self._latest = _Commit(committed, event_for(committed))
            gevent.get_hub().loop.run_callback(self.ingest.host.post, self.ingest.spool.commit)
        if not self._latest.done.wait(_PATIENCE_SECONDS):
            raise Refusal("The disk is not answering; send it again later", 503)
        if failure := committed.exception():
            raise Refusal(str(failure), 503)

    def accept(self, body: bytes, content_type: str = _JSON) -> Response:
        self.ingest.traffic.replies[200] += 1
        return Response(body, content_type=content_type)

    def refuse(self, status: int, text: str) -> Response:
        self.ingest.traffic.replies[status] += 1
        wait = _RETRY_AFTER_SECONDS.get(status)
        body = json.dumps({"error": text}) + "\n"
        return Response(body, status, {"Retry-After": wait} if wait else None, content_type=_JSON)
