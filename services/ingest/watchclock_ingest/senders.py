"""Works out which sender a refused request came from, by the tokens and addresses that each has had."""

import json
import logging
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import TypeVar

import gevent
from werkzeug import Request
from werkzeug.datastructures import Authorization

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.server import off_the_loop
from watchclock_shared.site.model import Site
from watchclock_shared.storage.files import write_whole

from .logins import signed_with

FILENAME = "senders.json"
_TOKENS_KEPT = 4  # for each device, with its present one
_SECONDS_BETWEEN_SAVES = 5
log = logging.getLogger("ingest")

Address = IPv4Address | IPv6Address
Sender = Device | Checkpoint | Watcher
_THIS_COMPUTER = (ip_address("127.0.0.1"), ip_address("::1"))
_DOCKER_DESKTOP = ip_network("192.168.65.0/24")
_PROXY_HEADERS = {"forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip"}
_PROXY_KEYS = [f"HTTP_{name.upper().replace('-', '_')}" for name in _PROXY_HEADERS]

Owner = TypeVar("Owner")
_HEADER_NAME = re.compile(r"^([\w-]+):", re.MULTILINE)
_LOGIN = re.compile(r"^authorization:(.*)", re.MULTILINE | re.IGNORECASE)
_SEARCHED = 2048  # a head may be far longer, and it is searched once for every token


class Senders:
    """Remembers each device's tokens and each sender's address.

    It is kept in a file, since a token is often changed along with a restart. It lets nobody in.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._path = host.data / FILENAME
        self._tokens: dict[str, list[str]] = {}  # by device, the latest last
        self._addresses: dict[str, str] = {}  # by sender, where its last good token came from
        self._behind_proxy: set[str] = set()  # the senders whose address there is a proxy's
        self._site: Site | None = None
        self._unsaved = False
        self._saver: gevent.Greenlet | None = None
        self._load()
        self._follow_site()

    def note(self, sender: Sender, address: str, by_proxy: bool) -> None:
        """Notes that a sender has given its present token from that address."""
        self._follow_site()
        name = _name(sender)
        if self._addresses.get(name) != address or (name in self._behind_proxy) != by_proxy:
            self._addresses[name] = address
            if by_proxy:
                self._behind_proxy.add(name)
            else:
                self._behind_proxy.discard(name)
            self._save_soon()

    def is_behind_proxy(self, device: Device) -> bool:
        return _name(device) in self._behind_proxy

    def users_by_address(self) -> Counter[Address]:
        """How many senders each address is known for, by the site file or by their last requests."""
        return Counter(address for sender in self._all() for address in self._addresses_of(sender))

    def tokens(self) -> Iterator[tuple[str, Device]]:
        """Each device's present and former tokens, but none that has since been given to someone else."""
        self._follow_site()
        site = self._host.site
        for device in site.devices:
            for token in self._tokens.get(device.id, []):
                if site.holder.get(token, device) is device:
                    yield token, device

    def alone_at(self, caller: str, by_site_file_only: bool) -> Device | None:
        """The device at this address, unless anyone else is known to use it too."""
        address = parse_address(caller)
        if address is None:
            return None
        there = [sender for sender in self._all() if address in self._addresses_of(sender)]
        if len(there) != 1 or not isinstance(there[0], Device):
            return None
        device = there[0]
        if declared := _declared_addresses(device):
            # If it is heard from another address than its own, something in between relays for it.
            return device if address in declared else None
        return None if by_site_file_only or is_shared(address) else device

    def last_address(self, sender: Sender) -> Address | None:
        address = self._addresses.get(_name(sender))
        return parse_address(address) if address else None

    def _all(self) -> list[Sender]:
        site = self._host.site
        return [*site.devices, *site.checkpoints, *site.watchers]

    def _addresses_of(self, sender: Sender) -> set[Address]:
        last = self.last_address(sender)
        return _declared_addresses(sender) | ({last} if last else set())

    def _follow_site(self) -> None:
        """A device that is missing from the site file keeps its tokens, since it may be back in a moment."""
        site = self._host.site
        if site is self._site:
            return
        self._site = site
        for device in site.devices:
            known = self._tokens.get(device.id, [])
            if device.token and known[-1:] != [device.token]:
                former = [token for token in known if token != device.token]
                self._tokens[device.id] = [*former, device.token][-_TOKENS_KEPT:]
                self._save_soon()

    def _load(self) -> None:
        try:
            saved = json.loads(self._path.read_bytes())
            self._tokens = dict(saved["tokens"])
            self._addresses = dict(saved["addresses"])
            self._behind_proxy = set(saved.get("behind_proxy", []))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError):
            log.warning("Cannot read %s, so former tokens and addresses are forgotten", FILENAME)

    def _save_soon(self) -> None:
        self._unsaved = True
        if not self._saver:
            self._saver = gevent.spawn(self._save_while_changing)

    def _save_while_changing(self) -> None:
        while self._unsaved:
            self._unsaved = False
            saved = {
                "tokens": self._tokens,
                "addresses": self._addresses,
                "behind_proxy": sorted(self._behind_proxy),
            }
            content = json.dumps(saved).encode()
            try:
                off_the_loop(partial(write_whole, self._path, content))
            except OSError as error:
                log.warning("Cannot write %s: %s", FILENAME, error.strerror)
            # A sender that hops between addresses must not cost a disk sync for each request.
            gevent.sleep(_SECONDS_BETWEEN_SAVES)


def _name(sender: Sender) -> str:
    """A sender's class and id, since a device and a watcher may have the same id."""
    return f"{type(sender).__name__}/{sender.id}"


def _declared_addresses(sender: Sender) -> set[Address]:
    if not isinstance(sender, Device):
        return set()
    probed = parse_address(sender.probe[0]) if sender.probe else None
    return {address for address in (sender.address, probed) if address}


def parse_address(text: str) -> Address | None:
    """The IP address in a text, or None for a host name.

    A port that listens on IPv6 spells IPv4 callers its own way, which is undone.
    """
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_shared(address: Address) -> bool:
    """Whether many callers have this address, as do all on this computer or behind Docker or a router."""
    return address in _THIS_COMPUTER or address in _DOCKER_DESKTOP or address in _gateways()


def came_through_proxy(header_names: Iterable[str]) -> bool:
    return any(name.lower() in _PROXY_HEADERS for name in header_names)


def has_proxy_headers(environ: Mapping[str, object]) -> bool:
    """The same for a parsed request. Every event is asked this, so it does not list all the headers."""
    return not environ.keys().isdisjoint(_PROXY_KEYS)


@cache
def _gateways() -> set[Address]:
    """The addresses of this computer's gateways.

    Only Linux has this table, but every container runs on Linux.
    """
    try:
        routes = Path("/proc/net/route").read_text().splitlines()[1:]
    except OSError:
        return set()
    return {IPv4Address(int(route.split()[2], 16).to_bytes(4, sys.byteorder)) for route in routes}


def sender_of(request: Request, senders: Senders, on_no_path: bool = False) -> Device | None:
    """The device that sent a request: by a token of its own, present or former, or else by its address."""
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


def sender_of_broken(head: str, address: str, senders: Senders, site: Site) -> Sender | None:
    """The same for a request that could not be parsed, which may also be a job's or a watcher's."""
    header = _LOGIN.search(head)
    login = Authorization.from_header(header[1].strip()) if header and header[1].isascii() else None
    text = f"{head[:_SEARCHED]} {_password(login)}"
    scripts = [
        (token, holder) for token, holder in site.holder.items() if isinstance(holder, Checkpoint | Watcher)
    ]
    owners: list[tuple[str, Sender]] = [*senders.tokens(), *scripts]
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
