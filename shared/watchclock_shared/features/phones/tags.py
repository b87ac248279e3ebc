"""Tags: making one, what its label holds, and whether the site's `url` is fit to be printed."""

import socket
from ipaddress import IPv4Address, IPv6Address
from typing import Literal
from urllib.parse import urlsplit

from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import new_token


def new_tag() -> str:
    return new_token()


def label_url(site: Site, tag: str) -> str:
    return f"{(site.address or '').rstrip('/')}/t/{tag}"


def why_labels_cannot_be_printed(
    site: Site, called: str = "the url in [site]", owner: str = "[site]"
) -> str | None:
    """What keeps phones from opening the site's `url`, if anything. A label stays on its wall for years.

    A page, whose reader has no site file before him, says what the url and its table are to be `called`.
    """
    url = site.address or ""
    match fault_for_phones(url):
        case "missing":
            return (
                f"{owner} has no url, and each label must hold the address at which phones reach Watchclock"
            )
        case "this_computer":
            host = urlsplit(url).hostname
            return f"{called} names {host}, which on a phone means the phone itself"
        case "incomplete":
            return f"{called} names {urlsplit(url).hostname}, but an address in numbers has four of them"
        case "query":
            return f"{called} has a ? or a # in it, after which a label's tag would be ignored"
        case "login":
            return f"{called} holds a login, which anyone could read from a label"
        case None:
            return None


def fault_for_phones(url: str) -> Literal["missing", "this_computer", "incomplete", "query", "login"] | None:
    """What makes the site's url unfit to begin an address that a phone is given."""
    if not url:
        return "missing"
    if means_this_computer(urlsplit(url).hostname or ""):
        return "this_computer"
    if is_incomplete(urlsplit(url).hostname or ""):
        return "incomplete"
    if "?" in url or "#" in url:
        return "query"
    if "@" in urlsplit(url).netloc:
        return "login"
    return None


def is_incomplete(host: str) -> bool:
    """Whether it is numbers that are no whole address. A browser takes 192.168.1 for 192.168.0.1."""
    try:
        IPv4Address(host)
    except ValueError:
        return host.replace(".", "").isdecimal()
    return False


def means_this_computer(host: str) -> bool:
    """Whether it leads each device back to itself. No name is looked up."""
    name = host.lower().rstrip(".")
    if name in ("localhost", "localhost.localdomain") or name.endswith(".localhost"):
        return True
    address: IPv4Address | IPv6Address
    try:
        if ":" in name:
            address = IPv6Address(name)
            address = address.ipv4_mapped or address
        else:
            address = IPv4Address(socket.inet_aton(name))  # as a browser does, it takes "127.1" too
    except (OSError, ValueError):
        return False
    return address.is_loopback or address.is_unspecified
