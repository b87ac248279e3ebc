"""Replies that Apprise takes for success, though the push did not arrive."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

_SAY_SUCCESS_FALSE = {"Join", "QQ", "Synology"}


@dataclass(frozen=True, slots=True)
class Exchange:
    """One HTTP request, and its reply after any redirects."""

    method: str
    url: str
    final_method: str
    final_url: str
    body: bytes


# Services that answer 200 to a push which they refuse. Each function gives the code of the refusal, if
# the reply's JSON holds one.
_CODES: dict[str, Callable[[Any], object]] = {
    "Vonage": lambda reply: _status_other_than("0", reply["messages"]),
    "ClickSend": lambda reply: _status_other_than("SUCCESS", reply["data"]["messages"]),
    "DingTalk": lambda reply: int(reply["errcode"]),
    "WeComBot": lambda reply: int(reply["errcode"]),
}


def redirect_error(exchanges: Sequence[Exchange]) -> str | None:
    """The error of a push that was redirected elsewhere, if it was.

    A redirect counts as delivery only if the same request went on to the same path. That allows a move to
    HTTPS or to another host. It does not allow a login page, nor a POST that became a GET and so lost the
    push.
    """
    for exchange in exchanges:
        if exchange.method == "GET" and exchange is not exchanges[-1]:
            continue  # it only looked something up, as Matrix does to find its server
        if exchange.final_method != exchange.method or _path(exchange.final_url) != _path(exchange.url):
            return "it redirects elsewhere, perhaps to a login page; give its url the final address"
    return None


def error_in_body(service: str, exchanges: Sequence[Exchange]) -> str | None:
    for exchange in exchanges:
        try:
            reply = json.loads(exchange.body)
            if service in _SAY_SUCCESS_FALSE and reply["success"] is False:
                return "it refused the push"
            code = _CODES[service](reply) if service in _CODES else None
        except (ValueError, LookupError, TypeError):
            continue  # to call an unfamiliar reply a refusal would repeat a push that may have arrived
        if code:
            # Only a plain code is repeated, since a service's own words may quote a secret.
            is_plain = re.fullmatch(r"-?\d{1,9}|[A-Z_]{1,40}", str(code))
            return f"it refused the push with code {code}" if is_plain else "it refused the push"
    return None


def _status_other_than(accepted: str, messages: Any) -> object:
    return next((each["status"] for each in messages if str(each["status"]) != accepted), None)


def _path(url: str) -> str:
    return urlsplit(url).path.rstrip("/")
