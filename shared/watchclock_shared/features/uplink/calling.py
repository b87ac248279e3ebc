"""Makes one HTTP request to a control room. It blocks, so it belongs on a thread of its own."""

import socket
from dataclasses import dataclass
from http import HTTPStatus
from ipaddress import ip_address
from typing import TypeVar
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import MaxRetryError, NameResolutionError

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import LARGEST_REPORT, SiteReply
from watchclock_shared.messages.wire import decode

from .site import ONLY_HTTPS

T = TypeVar("T")
_PATIENCE_SECONDS = (5, 10)  # to connect, and then for each piece of the answer
_WRONG_TOKEN = "It does not know this site's token, which is wrong or was replaced; copy the address again"
_NO_SUCH_NAME = "Its name cannot be looked up"
_NO_CONTROL_ROOM = "What answers at that address is not a control room; check its port, and any proxy"


@dataclass(frozen=True, slots=True)
class Answer:
    """What came back. With no `status` nothing did, and `failure` says why. Neither holds the address."""

    status: int | None = None
    body: bytes = b""
    failure: str = ""

    def as_reply(self) -> SiteReply:
        return self.read(SiteReply)

    def read(self, shape: type[T]) -> T:
        """The control room's answer, or a refusal in words that a guard may see."""
        match self.status:
            case None:
                raise Refusal(self.failure)
            case HTTPStatus.UNAUTHORIZED:
                raise Refusal(_WRONG_TOKEN)
            case HTTPStatus.BAD_REQUEST | HTTPStatus.REQUEST_ENTITY_TOO_LARGE | HTTPStatus.TOO_MANY_REQUESTS:
                raise Refusal(f"It refused this site's report ({self.status})")
            case status if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                raise Refusal(f"It answers, but cannot take reports now ({status})")
        try:
            return decode(shape, self.body)
        except ValueError:
            raise Refusal(_NO_CONTROL_ROOM) from None


class Caller:
    """Keeps its TLS connection open between calls. It honours the usual proxy variables."""

    def __init__(self, through_proxies: bool = True) -> None:
        self._session = requests.Session()
        self._session.trust_env = through_proxies

    def call(self, method: str, url: str, body: bytes = b"") -> Answer:
        parts = urlsplit(url)
        headers = {"User-Agent": "Watchclock"}
        if method == "POST":
            headers["Content-Type"] = "application/json"
        try:
            if parts.scheme == "http":
                if _is_public(parts.hostname or ""):
                    return Answer(failure=f"Its address {ONLY_HTTPS}")
                headers["Connection"] = "close"  # with no proxy between, a thousand would fill its port
            with self._session.request(
                method,
                url,
                data=body,
                headers=headers,
                timeout=_PATIENCE_SECONDS,
                allow_redirects=False,
                stream=True,
            ) as reply:
                content = b""
                for piece in reply.iter_content(LARGEST_REPORT):
                    content += piece
                    if len(content) > LARGEST_REPORT:
                        return Answer(failure=_NO_CONTROL_ROOM)
                return Answer(reply.status_code, content)
        except (OSError, ValueError) as error:
            return Answer(failure=_why(error))

    def close(self) -> None:
        self._session.close()


def try_address(url: str) -> SiteReply:
    """Asks a control room who it is. That counts as no report."""
    caller = Caller()
    try:
        return caller.call("GET", url).as_reply()
    finally:
        caller.close()


def _is_public(host: str) -> bool:
    return any(ip_address(found[4][0]).is_global for found in socket.getaddrinfo(host, None))


def _why(error: Exception) -> str:
    """Our own words, since the library's would quote the token."""
    match error:
        case requests.exceptions.SSLError():
            return (
                "Its certificate is not trusted, or it does not speak HTTPS; check this computer's date too"
            )
        case requests.exceptions.ProxyError():
            return "The proxy cannot be reached"
        case requests.exceptions.Timeout():
            return "It does not answer in time"
        case socket.gaierror():
            return _NO_SUCH_NAME
        case requests.exceptions.ConnectionError(args=(MaxRetryError(reason=NameResolutionError()),)):
            return _NO_SUCH_NAME
    return "There is no connection to it"
