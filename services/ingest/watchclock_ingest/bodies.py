"""Receives a request's body and hands it to a format, on whichever thread suits its size.

Large ones wait on disk, so that a crowd of them, moving or stalled, costs no memory and delays no small one.
"""

import math
import secrets
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import gevent
from werkzeug import Request as HttpRequest
from werkzeug.exceptions import ClientDisconnected

from watchclock_shared.errors import Refusal
from watchclock_shared.runtime.device_http import BODY_ERRORS
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.resources import return_large_blocks
from watchclock_shared.runtime.server import Threads
from watchclock_shared.storage.disk import Disk

from .reading.body import inflates_past
from .reading.model import LARGEST_BODY, Request

SMALL_BODY = 32 * 1024
_PIECE = 128 * 1024
_IN_MEMORY = LARGEST_BODY  # for all large bodies together, so that any one fits even if the disk is full
_TOO_LARGE = "The body is over the limit of 16 MiB"

T = TypeVar("T")
_LARGE_IF_COMPRESSED = 512
_HEAVY = 2**20


class CutOff(Refusal):
    def __init__(self) -> None:
        super().__init__("The body was cut off before its end, so none of it was stored; check the network")


class LargeBody:
    """A body that is too large to read on the event loop. What does not fit in memory is in a file."""

    def __init__(self, start: bytes) -> None:
        self.start = start
        self.size = len(start)
        self.pieces: list[bytes] = []
        self.file: Path | None = None

    def load(self) -> bytes:
        """The whole body. It may read the disk, so it is not for the event loop."""
        rest = self.file.read_bytes() if self.file else b""
        return b"".join([self.start, *self.pieces, rest])


class Bodies:
    """Receives bodies, with a limit on their memory. Whoever is handed a `LargeBody` must `discard` it."""

    def __init__(self, data: Path) -> None:
        self._folder = data / "uploads"
        shutil.rmtree(self._folder, ignore_errors=True)  # what a crash left behind
        self._bytes_in_memory = 0
        self._disk = Threads(1)

    def receive(self, request: HttpRequest) -> bytes | LargeBody:
        pieces = _pieces_of(request, LARGEST_BODY)
        start = next(pieces, b"")
        if len(start) <= SMALL_BODY:
            return start
        body = LargeBody(start)
        try:
            for piece in pieces:
                self._keep(body, piece)
        except BaseException:
            self.discard(body)
            raise
        return body

    def discard(self, body: LargeBody) -> None:
        self._bytes_in_memory -= sum(map(len, body.pieces))
        body.pieces = []
        if body.file:
            self._disk.run(partial(body.file.unlink, missing_ok=True))

    def _keep(self, body: LargeBody, piece: bytes) -> None:
        body.size += len(piece)
        if body.file is None and self._bytes_in_memory + len(piece) <= _IN_MEMORY:
            self._bytes_in_memory += len(piece)
            body.pieces.append(piece)
            return
        body.file = body.file or self._folder / secrets.token_hex(8)
        if not self._disk.run(partial(self._append, body.file, piece)):
            raise Refusal("There is no room for another large request; free some of the disk", 503)

    def _append(self, path: Path, piece: bytes) -> bool:
        """Adds a piece to a file, and says whether there was room.

        The file is closed again each time, so that a stalled upload holds no second descriptor.
        """
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            if Disk.under(self._folder).low:
                return False
            with path.open("ab") as file:
                file.write(piece)
        except OSError:
            return False
        return True


def skip_body(request: HttpRequest) -> None:
    """Waits for its end, and raises `CutOff` if that never comes. None of it is kept, so any size will do."""
    for _ in _pieces_of(request, largest=math.inf):
        pass


def _pieces_of(request: HttpRequest, largest: float) -> Iterator[bytes]:
    """The server hands on a truncated body as if it were whole, so its length is checked here."""
    if request.content_length is None and "HTTP_TRANSFER_ENCODING" not in request.environ:
        return
    promised = request.content_length or 0
    if promised > largest:
        raise Refusal(_TOO_LARGE, 413)
    received = 0
    wanted = SMALL_BODY + 1
    while True:
        try:
            piece = request.stream.read(wanted)
        except (*BODY_ERRORS, ClientDisconnected):
            raise CutOff from None
        received += len(piece)
        if received > largest:
            raise Refusal(_TOO_LARGE, 413)
        is_last = len(piece) < wanted
        if is_last and received < promised:
            raise CutOff
        yield piece
        if is_last:
            return
        wanted = _PIECE
        gevent.sleep(0)  # a read that finds its bytes waiting gives no other request a turn


def is_quick(body: bytes) -> bool:
    """Whether a small body may be read on the event loop. One that is not ASCII may be compressed."""
    return len(body) <= _LARGE_IF_COMPRESSED or body.isascii()


class Readers:
    """Reads large bodies on threads: heavy ones one at a time, since each takes much memory.

    The rest, such as a check-in with a snapshot, have threads of their own and never wait for those.
    """

    def __init__(self) -> None:
        self._light = Threads(2)
        self._heavy = Threads(1)

    def read(self, read: Callable[[Request], T], sent: Request, body: LargeBody) -> T:
        """What `read` returns must not hold on to the body, or to a picture from it."""
        heavy = body.size > _HEAVY or self._light.run(lambda: inflates_past(body.load(), _HEAVY))
        if heavy:
            return_large_blocks()
        threads = self._heavy if heavy else self._light
        outcome = threads.run(partial(_read_whole, read, sent, body))
        if isinstance(outcome, Refusal):
            raise outcome
        return outcome


def _read_whole(read: Callable[[Request], T], sent: Request, body: LargeBody) -> T | Refusal:
    try:
        return read(replace(sent, body=body.load()))
    except Refusal as refusal:
        # A copy, since the original's traceback would keep the whole body in memory.
        return Refusal(str(refusal), refusal.status)


class Receiver:
    """Every path shares one, so that the limit on bodies in memory holds for them all together."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._bodies = Bodies(host.data)
        self._readers = Readers()

    def describe(self, http: HttpRequest, path: str) -> Request:
        """The request as formats take it, but for its body, whose reading may fail."""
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
