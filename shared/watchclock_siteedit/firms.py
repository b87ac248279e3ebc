"""The edits that link a site and a control room, at each end."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from pydantic import ValidationError

from watchclock_shared.errors import BadValue, Refusal
from watchclock_shared.features.uplink.site import SitesAddress
from watchclock_shared.messages.wire import adapter
from watchclock_shared.site.tables import new_token
from watchclock_shared.vocabulary import fold

from .checkpoints import id_from_name
from .draft import Draft

_TOKEN_LENGTH = 32  # it crosses the internet, and nobody types it


def watch_sites(names: list[str], draft: Draft) -> None:
    """Adds a watched site for each name that is not there already."""
    known = {fold(each.label) for each in draft.site.watched_sites}
    ids = set(draft.site.watched_site)
    for name in names:
        if fold(name) not in known:
            site_id = id_from_name(name, ids)
            ids.add(site_id)
            draft.add("watched_site", {"id": site_id, "name": name, "token": new_token(_TOKEN_LENGTH)})


def read_sites_address(typed: str) -> str:
    """One that is copied from a mail may come in pieces, or in angle brackets."""
    try:
        url: str = adapter(SitesAddress).validate_python("".join(typed.split()).strip("<>\"'"))
    except ValidationError as error:
        cause = error.errors()[0]["ctx"]["error"]
        raise Refusal(
            f"The address {cause.complaint if isinstance(cause, BadValue) else 'cannot be read'}"
        ) from None
    return url


def join_control_room(url: str, name: str, keys: Mapping[str, object], draft: Draft) -> None:
    """A new address for a control room that the site already has takes the place of the old."""
    rooms = draft.site.control_rooms
    same = (each for each in rooms if urlsplit(each.url).netloc == urlsplit(url).netloc or each.name == name)
    if room := next(same, None):
        draft.update("control_room", room.id, {"url": url, **keys})
    else:
        room_id = id_from_name(name, draft.site.control_room)
        draft.add("control_room", {"id": room_id, "name": name, "url": url, **keys})
