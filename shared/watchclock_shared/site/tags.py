"""Tags: making one, what its label holds, and whether the site's `url` is fit to be printed."""

import socket
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import urlsplit

from .model import Site
from .tokens import new_token


def new_tag() -> str:
    return new_token()


def label_url(site: Site, tag: str) -> str:
    return f"{(site.settings.url or '').rstrip('/')}/t/{tag}"


def why_labels_cannot_be_printed(site: Site) -> str | None:
    """A label stays on its wall for years, so none is made with an address that no phone can open."""
    url = site.settings.url
    if not url:
        return "[site] has no url, and each label must hold the address at which phones reach Watchclock"
    host = urlsplit(url).hostname or ""
    if means_this_computer(host):
        return f"the url in [site] names {host}, which on a phone means the phone itself"
    if "?" in url or "#" in url:
        return "the url in [site] has a ? or a # in it, after which a label's tag would be ignored"
    if "@" in urlsplit(url).netloc:
        return "the url in [site] holds a login, which anyone could read from a label"
    return None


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
