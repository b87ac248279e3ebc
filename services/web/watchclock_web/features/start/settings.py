"""The site's name, zone and address, from what was typed."""

import re
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.tags import means_this_computer
from watchclock_shared.site.model import Site
from watchclock_siteedit.draft import Draft
from watchclock_web.features.site_file.forms.typed import Mistyped

LONGEST_NAME = 200


def setting(site: Site, key: str) -> str:
    return str(getattr(site.settings, key) or "")


def change_setting(key: str, value: str, as_shown: str, draft: Draft) -> None:
    """`as_shown` is what the site file said when the form was drawn."""
    present = setting(draft.site, key)
    if value == present:
        return
    if as_shown != present:
        raise Refusal(f"This has meanwhile been set to “{present}”. Save again to replace that", 409)
    draft.set("site", None, key, value)


def read_name(text: str) -> str:
    name = " ".join(text.split())
    if not name:
        raise Mistyped("Type a name.")
    if len(name) > LONGEST_NAME:
        raise Mistyped(f"A name has at most {LONGEST_NAME} characters, and “{name[:30]}…” has {len(name)}.")
    return name


def read_zone(text: str) -> str:
    if text not in available_timezones():
        raise Mistyped("Choose a time zone from the list.")
    return text


def read_address(text: str, port_in_use: int | None) -> str:
    """A bare host, as `ipconfig` shows it, is taken to be on the port that the admin is using."""
    text = text.strip()
    is_bare = "://" not in text
    not_an_address = Mistyped("Type the PC's address, like http://192.168.1.20:8080.")
    try:
        parts = urlsplit(f"http://{text}" if is_bare else text)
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
    port = f":{port_in_use}" if is_bare and not has_port and port_in_use else ""
    # Watchclock is always at the root of its host, so a path can only have come with a pasted link.
    return f"{parts.scheme}://{parts.netloc}{port}"
