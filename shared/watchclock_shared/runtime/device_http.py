"""HTTP as devices speak it: what gunicorn is told to put up with, and what is wrong with the rest.

None of this applies to the web service. It has cookies to protect, and a proxy in front of it must never
disagree with it about where a request ends.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any, Literal, Protocol, runtime_checkable

import gevent
from gevent import socket
from gunicorn.http import errors
from werkzeug import Response

from .connections import Connection

LONGEST_HEAD = 64 * 1024
LONGEST_HEADER = 16 * 1024
LENIENT_SETTINGS = {
    "permit_unconventional_http_method": True,
    "casefold_http_method": True,
    "permit_unconventional_http_version": True,
    "permit_obsolete_folding": True,
    "strip_header_spaces": True,
    "limit_request_field_size": LONGEST_HEADER,
    "limit_request_line": 0,  # gunicorn offers 8190 bytes or no limit, so `DeviceConnection` sets one
}
BODY_ERRORS = (OSError, errors.ParseException)
"""What reading a body raises if it stops short, or if its chunks are malformed."""

_TLS_GREETING = b"\x16\x03"
_HEAD_OF_SUCCESS = b"HTTP/1.1 200 "
_PADDING = b" \t\r\n\0"
_LIKE_A_REQUEST = re.compile(rb"\A(?:[A-Za-z]+ +/|(?:GET|POST|PUT|HEAD) )| HTTP/1\.")
_REQUEST_LINE = re.compile(rb"\S+ (?P<url>\S.*) HTTP/\d\.\d")
_PIECE = 128 * 1024
_SECONDS_TO_SKIP_A_BODY = 30
_SECONDS_TO_LINGER = 2

Flaw = Literal[
    "cut_off",
    "tls",
    "space_in_url",
    "url_not_ascii",
    "bare_line_feed",
    "first_line",
    "header",
    "no_length",
    "long_url",
    "long_headers",
]


@dataclass(frozen=True, slots=True)
class BrokenRequest:
    head: bytes  # as much as arrived. It may hold a token, so it is never to be logged or sent back.
    address: str
    flaw: Flaw


@runtime_checkable
class ServesDevices(Protocol):
    """An app that is served leniently, and is told of each request that still could not reach it."""

    def hear_broken_request(self, broken: BrokenRequest) -> Response: ...


class DeviceConnection(Connection):
    """Keeps the head of each request until gunicorn has parsed it, since gunicorn's errors do not."""

    def __init__(self, accepted: Any, address: str) -> None:
        super().__init__(accepted, address)
        self._head: bytes | None = b""  # None while what arrives is a body
        self._last_request: Any = None
        self._held = b""

    def sendall(self, data: bytes, flags: int = 0) -> None:
        """Holds the head of a 200 back until its body is there too, so that a reply is one packet."""
        if self._head is None and not self._held and data.startswith(_HEAD_OF_SUCCESS):
            self._held = data
        else:
            held, self._held = self._held, b""
            super().sendall(held + data, flags)

    def recv(self, size: int, flags: int = 0) -> bytes:
        if self._head is None:
            return super().recv(size, flags)
        # gunicorn would go on waiting for the end of a line, and a client that speaks TLS for our greeting.
        if len(self._head) >= LONGEST_HEAD or self._head.startswith(_TLS_GREETING):
            raise errors.LimitRequestHeaders("the head will not end")
        received = super().recv(min(size, LONGEST_HEAD - len(self._head)), flags)
        self._head += received
        return received

    def begin_request(self, request: Any) -> None:
        self._head = None
        self._last_request = request

    def end_request(self) -> bool:
        """Skips what the app left of the body, and says whether the connection can take another request.

        A client that is still sending when we close is sent a reset, and never sees its reply.
        """
        if self._held:
            self.sendall(b"")  # that reply had no body
        request = self._last_request
        give_up_at = monotonic() + _SECONDS_TO_SKIP_A_BODY
        try:
            while not request.body.failed and request.body.read(_PIECE):
                if monotonic() > give_up_at:
                    return False
                gevent.sleep(0)  # a read that finds its bytes waiting gives no other request a turn
        except BODY_ERRORS:
            return False
        if request.body.failed:
            return False
        self._head = request.unreader.take_buffered()
        request.unreader.unread(self._head)
        return True

    def take_broken_request(self, error: BaseException | None) -> BrokenRequest | None:
        """What has arrived and will never reach the app. With no `error` from gunicorn, it just stopped."""
        head = (self._head or b"").lstrip(_PADDING)
        self._head = None
        if not head:
            return None
        last = self._last_request
        if last is None or _LIKE_A_REQUEST.search(head):
            return BrokenRequest(head, self.address, _flaw(head, error))
        if last.method in ("POST", "PUT") and not _gave_its_length(last):
            return BrokenRequest(_head_of(last), self.address, "no_length")
        return None  # stray bytes after a request that was read in full

    def reply_and_linger(self, reply: Response) -> None:
        """Sends a reply and reads on for a moment, since closing on unread bytes would destroy it."""
        headers = "".join(f"{name}: {value}\r\n" for name, value in reply.headers)
        head = f"HTTP/1.1 {reply.status}\r\nConnection: close\r\n{headers}\r\n"
        with suppress(OSError), gevent.Timeout(_SECONDS_TO_LINGER, False):
            self.sendall(head.encode() + reply.get_data())
            self.shutdown(socket.SHUT_WR)
            while self.recv(_PIECE):
                gevent.sleep(0)


def _flaw(head: bytes, error: BaseException | None) -> Flaw:
    if head.startswith(_TLS_GREETING):
        return "tls"
    if error is None:
        return "cut_off"
    if isinstance(error, errors.LimitRequestHeaders):
        return "long_headers" if b"\n" in head else "long_url"
    lines = head.partition(b"\r\n\r\n")[0]
    request_line = _REQUEST_LINE.fullmatch(lines.splitlines()[0])
    if request_line is None:
        return "first_line"
    if b" " in request_line["url"]:
        return "space_in_url"
    if not request_line["url"].isascii():
        return "url_not_ascii"
    if lines.count(b"\n") != lines.count(b"\r\n"):
        return "bare_line_feed"
    if isinstance(error, errors.InvalidRequestLine | errors.InvalidRequestMethod):
        return "first_line"
    return "header"


def _gave_its_length(request: Any) -> bool:
    return any(name in ("CONTENT-LENGTH", "TRANSFER-ENCODING") for name, _ in request.headers)


def _head_of(request: Any) -> bytes:
    lines = [f"{request.method} {request.uri}", *(f"{name}: {value}" for name, value in request.headers)]
    return "\r\n".join(lines).encode("latin-1")
