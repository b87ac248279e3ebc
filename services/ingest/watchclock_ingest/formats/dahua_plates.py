"""What Dahua's number-plate cameras push (ITSAPI). It has paths, messages and a reply of its own."""

from .dates import time_in
from .fields import numbered, picture_in, table, text
from .model import Request, Sighting
from .readings import kind_in

PATH = "/NotificationInfo/"
REPLY = b'{"Result":true,"Message":"Success"}'

_KINDS = {"tollgateinfo": "vehicle", "keepalive": "heartbeat", "deviceinfo": "heartbeat"}
_WIDEST_FIRST = ("normalpic", "vehiclepic", "cutoutpic")


def sighting(message: dict[str, object], request: Request) -> Sighting:
    """Its kind is empty if the message is not one of these."""
    capture = table(message.get("picture"))
    snap = table(capture.get("snapinfo"))
    pictures = (picture_in(table(capture.get(name)).get("content")) for name in _WIDEST_FIRST)
    return Sighting(
        source=numbered("channel", table(capture.get("plate")).get("channel")),
        kind=_kind(message, request.path),
        time=time_in(snap.get("accuratetime"), request) or time_in(snap.get("snaptime"), request),
        picture=next(filter(None, pictures), None),
    )


def _kind(message: dict[str, object], path: str) -> str:
    """These messages have no type, so the path names them. Some firmware lets the installer change it."""
    if message and path.startswith(PATH):
        return kind_in(path.removeprefix(PATH).strip("/"), _KINDS)
    if table(message.get("picture")).keys() & {"plate", "snapinfo"}:
        return "vehicle"
    if text(message.get("active")).lower() == "keepalive" or {"devicemodel", "deviceid"} <= message.keys():
        return "heartbeat"
    return ""
