"""Works out which device a refused request came from, when that is clear."""

import re
from collections.abc import Iterable
from typing import TypeVar

from werkzeug import Request
from werkzeug.datastructures import Authorization

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site.model import Site

from .auth import signed_with
from .senders import Senders
from .shared_addresses import came_through_proxy

Owner = TypeVar("Owner")
_HEADER_NAME = re.compile(r"^([\w-]+):", re.MULTILINE)
_LOGIN = re.compile(r"^authorization:(.*)", re.MULTILINE | re.IGNORECASE)
_SEARCHED = 2048  # a head may be far longer, and it is searched once for every token


def sender_of(request: Request, senders: Senders, on_no_path: bool = False) -> Device | None:
    """By a token of its own, present or former, anywhere in the request's head. Or else by its address."""
    login = request.authorization
    if device := _owner_of_token_in(f"{request.full_path[:_SEARCHED]} {_password(login)}", senders.tokens()):
        return device
    if login and login.type == "digest":
        for token, device in senders.tokens():
            if signed_with(token, login, request):
                return device
    if came_through_proxy(name for name, _ in request.headers):
        return None
    # An installer who has tried a device's URL may go on to browse from the same laptop.
    is_browsing = on_no_path and request.method == "GET" and not request.query_string
    return senders.alone_at(request.remote_addr or "", by_site_file_only=is_browsing)


def sender_of_broken(
    head: str, address: str, senders: Senders, site: Site
) -> Device | Checkpoint | Watcher | None:
    """The same for a request that could not be parsed, which may also be a job's or a watcher's."""
    header = _LOGIN.search(head)
    login = Authorization.from_header(header[1].strip()) if header and header[1].isascii() else None
    text = f"{head[:_SEARCHED]} {_password(login)}"
    scripts = [
        (token, holder) for token, holder in site.holder.items() if isinstance(holder, Checkpoint | Watcher)
    ]
    owners: list[tuple[str, Device | Checkpoint | Watcher]] = [*senders.tokens(), *scripts]
    if owner := _owner_of_token_in(text, owners):
        return owner
    if came_through_proxy(_HEADER_NAME.findall(head)):
        return None
    return senders.alone_at(address, by_site_file_only=False)


def _password(login: Authorization | None) -> str:
    return (login.token or login.get("password") or "")[:_SEARCHED] if login else ""


def _owner_of_token_in(text: str, owners: Iterable[tuple[str, Owner]]) -> Owner | None:
    """The longest wins, since one token may be part of another."""
    found = {token: owner for token, owner in owners if token in text}
    return found[max(found, key=len)] if found else None
