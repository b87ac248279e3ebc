"""Dahua's event upload, and what its number-plate cameras push (ITSAPI).

An event is JSON, a batch under `Events`, or `Code=..;data={..}` text. The plate cameras have paths, messages
and a reply of their own.
"""

import re
from collections.abc import Iterator

from watchclock_ingest.reading.body import messages
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import decode, parse_json
from watchclock_ingest.reading.fields import listed, numbered, picture_in, table, text
from watchclock_ingest.reading.model import MOST_ITEMS, Reading, Request, Sighting
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED, kinds_by_name

from .common import badge_in, bare_is_sign_of_life, gather, kind_in, name_in

_PLATES_PATH = "/NotificationInfo/"
_PLATES_REPLY = b'{"Result":true,"Message":"Success"}'
_PLATE_KINDS = {"tollgateinfo": "vehicle", "keepalive": "heartbeat", "deviceinfo": "heartbeat"}
_WIDEST_FIRST = ("normalpic", "vehiclepic", "cutoutpic")

REPLY = b'{"code":0,"message":"success"}'
FIXED_PATHS = ("/EventHttpUpload/", "/PictureHttpUpload/", _PLATES_PATH)
REPLIES_BY_PATH = ((_PLATES_PATH, _PLATES_REPLY),)
_KINDS = kinds_by_name("dahua")
_SIGNS_OF_LIFE = ("/keepalive", "/deviceinfo")
_PATROL_CARD = "3"
_DURESS_CARD = "5"
_DURESS_PIN = "13"  # a `Method`
_IS_A_PATROL_CARD = "25"  # the `ErrorCode` that says why the door stayed shut
_WITHOUT_A_BADGE = ("4", "5")  # the `Method` of a door opened from afar, or by its exit button
_LINE = re.compile(r"^(?=Code=)", re.MULTILINE | re.IGNORECASE)
_DATA = re.compile(r"; ?data=", re.IGNORECASE)
# The detail may be cut short, so its fields are picked out one by one; a value that was cut is left.
_DETAIL = re.compile(
    r'"(RealUTC|LocaleTime|EventID|Status|ErrorCode|Method|CardType|CardNo|CardName|UserID)"'
    r'\s*:\s*(?:"([^"]{0,80})"|([\d.]{1,30}|true|false)(?=[\s,}]))'
)


def _plate_sighting(message: dict[str, object], request: Request) -> Sighting:
    """What a number-plate camera's message tells of. Its kind is empty for any other message."""
    capture = table(message.get("picture"))
    snap = table(capture.get("snapinfo"))
    pictures = (picture_in(table(capture.get(name)).get("content")) for name in _WIDEST_FIRST)
    return Sighting(
        source=numbered("channel", table(capture.get("plate")).get("channel")),
        kind=_plate_kind(message, request.path),
        time=time_in(snap.get("accuratetime"), request) or time_in(snap.get("snaptime"), request),
        picture=next(filter(None, pictures), None),
    )


def _plate_kind(message: dict[str, object], path: str) -> str:
    """The kind of a number-plate camera's message.

    These messages have no type, so the path names them. Some firmware lets the installer change it.
    """
    if message and path.startswith(_PLATES_PATH):
        return kind_in(path.removeprefix(_PLATES_PATH).strip("/"), _PLATE_KINDS)
    if table(message.get("picture")).keys() & {"plate", "snapinfo"}:
        return "vehicle"
    if text(message.get("active")).lower() == "keepalive" or {"devicemodel", "deviceid"} <= message.keys():
        return "heartbeat"
    return ""


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    if request.path.startswith(FIXED_PATHS) and request.path.lower().endswith(_SIGNS_OF_LIFE):
        return Reading()
    documents, picture = messages(request, _load)
    return gather(_sightings(documents, request), picture, "Code")


def _load(content: bytes) -> object:
    document = decode(content)
    if document.lower() in ("heartbeat", "keepalive"):
        return {"code": document}
    if _LINE.match(document):
        _before_first, *entries = _LINE.split(document, MOST_ITEMS + 1)
        return [_from_text(entry) for entry in entries]
    return parse_json(document)


def _from_text(entry: str) -> dict[str, object]:
    head, *detail = _DATA.split(entry, 1)
    pairs = (pair.partition("=") for pair in head.split(";", 20))
    found = (match.groups() for match in _DETAIL.finditer("".join(detail)))
    data = {name: quoted or number for name, quoted, number in found}
    return {**{name.strip(): value for name, _, value in pairs}, "data": data}


def _sightings(documents: list[object], request: Request) -> Iterator[Sighting]:
    for document in documents:
        for message in listed(document):
            for event in map(table, listed(table(message).get("events", message))):
                yield _sighting(event, request) if "code" in event else _plate_sighting(event, request)


def _sighting(event: dict[str, object], request: Request) -> Sighting:
    # `Data` has an `Action` of its own, which is about the object seen, so ours is read from `event`.
    # The `UTC` field is never read, since despite its name it may hold local time.
    data = event | table(event.get("data"))
    kind = kind_in(event.get("code"), _KINDS)
    is_at_a_door = kind.lower() == "accesscontrol"
    if is_at_a_door:
        kind = _access_kind(data) or kind
    return Sighting(
        source=numbered("input" if kind == "input" else "channel", event.get("index")),
        kind=kind,
        active=event.get("action") is None or text(event["action"]).lower() in ("start", "pulse"),
        time=time_in(data.get("realutc"), request) or time_in(data.get("localetime"), request),
        id=text(data.get("eventid")) or None,
        paired=False if text(event.get("action")).lower() == "pulse" else None,
        by=name_in(data.get("cardname")) if is_at_a_door else None,
        badge=badge_in(data.get("userid"), data.get("cardno")) if is_at_a_door else None,
    )


def _access_kind(data: dict[str, object]) -> str | None:
    """The kind of an event at a door, or None if nobody presented a badge, a face or a PIN."""
    card_type = text(data.get("cardtype"))
    status = text(data.get("status")).lower()
    if card_type == _DURESS_CARD or text(data.get("method")) == _DURESS_PIN:
        return "panic"
    if text(data.get("method")) in _WITHOUT_A_BADGE:
        return None
    error = text(data.get("errorcode"))
    # A patrol card is recorded without opening the door. If the door opens, the code means nothing.
    if error == _IS_A_PATROL_CARD or status in ("1", "true"):
        return "access"
    if error not in ("", "0") or (status in ("0", "false") and card_type != _PATROL_CARD):
        return ACCESS_DENIED
    return "access" if text(data.get("userid")) or text(data.get("cardno")) else None
