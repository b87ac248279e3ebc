"""Receives a request's body and hands it to a format, on whichever thread suits its size."""

from collections.abc import Callable
from typing import TypeVar

from werkzeug import Request as HttpRequest

from watchclock_shared.runtime.host import Host

from .bodies import Bodies, LargeBody
from .formats.model import Request
from .readers import Readers, is_quick

T = TypeVar("T")


class Receiver:
    """Every path shares one, so that the limit on bodies in memory holds for them all together."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._bodies = Bodies(host.data)
        self._readers = Readers()

    def describe(self, http: HttpRequest, path: str) -> Request:
        """Without the body, which the caller reads, since reading it may fail."""
        return Request(
            path=path,
            query=http.query_string,
            content_type=http.environ.get("CONTENT_TYPE", ""),
            body=b"",
            zone=self._host.site.zone,
            arrival=self._host.clock.now(),
        )

    def read(
        self,
        read: Callable[[Request], T],
        http: HttpRequest,
        sent: Request,
        then: Callable[[T], None] = lambda _: None,
    ) -> T:
        """Receives the body and reads it. Only its start is left in `sent`, for the Setup page.

        If it is read on another thread, `then` runs there too, before the next body is loaded.
        """
        body = self._bodies.receive(http)
        if isinstance(body, bytes):
            sent.body = body
            if is_quick(body):
                return read(sent)
            body = LargeBody(body)
        sent.body = body.start

        def read_and_finish(whole: Request) -> T:
            result = read(whole)
            then(result)
            return result

        try:
            return self._readers.read(read_and_finish, sent, body)
        finally:
            self._bodies.discard(body)
