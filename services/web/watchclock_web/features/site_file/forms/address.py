"""The address at which phones reach Watchclock, from what was typed."""

import re
from urllib.parse import urlsplit

from watchclock_shared.features.phones.tags import is_incomplete, means_this_computer

from .pickers import Mistyped


def read_address(text: str, port_in_use: int | None = None) -> str:
    """The address alone, with no path. On plain HTTP, one with no port is on the one that the admin uses."""
    text = text.strip()
    not_an_address = Mistyped(f"Type the PC's address, like http://192.168.1.20:{port_in_use or 8080}.")
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        has_port = parts.port is not None
    except ValueError:
        raise not_an_address from None
    host = parts.hostname or ""
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", host):
        raise not_an_address
    if "@" in parts.netloc:
        raise Mistyped("Leave the login out of the address, since anyone could read it from a label.")
    if means_this_computer(host):
        raise Mistyped(f"On a phone, {host} means the phone itself. Type the PC's address on the network.")
    if is_incomplete(host):
        raise Mistyped(f"{host} is not a whole address. It has four numbers up to 255, like 192.168.1.20.")
    port = f":{port_in_use}" if parts.scheme == "http" and not has_port and port_in_use else ""
    # Watchclock is always at the root of its host, so a path can only have come with a pasted link.
    return f"{parts.scheme}://{parts.netloc}{port}"
