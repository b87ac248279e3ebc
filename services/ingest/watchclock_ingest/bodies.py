"""Receives bodies. Large ones wait on disk, so that a crowd of them, moving or stalled, costs no memory."""

import math
import secrets
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import gevent
from werkzeug import Request
from werkzeug.exceptions import ClientDisconnected

from watchclock_shared.errors import Refusal
from watchclock_shared.runtime.device_http import BODY_ERRORS
from watchclock_shared.runtime.server import Threads
from watchclock_shared.storage.disk import Disk

from .formats.model import LARGEST_BODY

SMALL_BODY = 32 * 1024
_PIECE = 128 * 1024
_IN_MEMORY = LARGEST_BODY  # for all large bodies together, so that any one fits even if the disk is full
_TOO_LARGE = "The body is over the limit of 16 MiB"


class CutOff(Refusal):
    def __init__(self) -> None:
        super().__init__("The body was cut off before its end, so none of it was stored; check the network")


class LargeBody:
    """Its first pieces are in memory. The rest are in a file, from when memory ran short."""

    def __init__(self, start: bytes) -> None:
        self.start = start
        self.size = len(start)
        self.pieces: list[bytes] = []
        self.file: Path | None = None

    def load(self) -> bytes:
        """It may read the disk, so it is not for the event loop."""
        rest = self.file.read_bytes() if self.file else b""
        return b"".join([self.start, *self.pieces, rest])


class Bodies:
    """Whoever is handed a `LargeBody` must `discard` it."""

    def __init__(self, data: Path) -> None:
        self._folder = data / "uploads"
        shutil.rmtree(self._folder, ignore_errors=True)  # what a crash left behind
        self._bytes_in_memory = 0
        self._disk = Threads(1)

    def receive(self, request: Request) -> bytes | LargeBody:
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
        """The file is closed again each time, so that a stalled upload holds no second descriptor."""
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            if Disk.under(self._folder).low:
                return False
            with path.open("ab") as file:
                file.write(piece)
        except OSError:
            return False
        return True


def skip_body(request: Request) -> None:
    """Waits for its end, and raises `CutOff` if that never comes. None of it is kept, so any size will do."""
    for _ in _pieces_of(request, largest=math.inf):
        pass


def _pieces_of(request: Request, largest: float) -> Iterator[bytes]:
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
