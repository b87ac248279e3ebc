"""Uniview's LAPI notifications: an alarm, and then its picture in a request of its own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from watchclock_ingest.reading.body import messages
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import decode, parse_json
from watchclock_ingest.reading.fields import listed, numbered, picture_in, table, text
from watchclock_ingest.reading.model import Earlier, Reading, Request, Sighting
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED, kinds_by_name

from .common import badge_in, bare_is_sign_of_life, gather, kind_in, name_in

REPLY = b'{"ResponseCode":0}'
FIXED_PATHS = ("/LAPI/",)
_KINDS = kinds_by_name("uniview")
_SIGNS_OF_LIFE = ("/keepalive", "/heartreportinfo")
_SOURCE_TYPES = {"8": "channel", "9": "input"}
_OBJECT_TYPES = {"1": "vehicle", "2": "person", "3": "vehicle", "4": "person"}  # 3 is a bike, 4 a face
_STATE = re.compile(r"(?<=.)(?:On|Off|Cleared)$")
_ENDINGS = ("Off", "Cleared", "FumesAlarmEnd", "IPCOnline")
_WHOLE_SCENE = "1"
_MATCHED = "1"


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    if request.path.startswith(FIXED_PATHS) and request.path.lower().endswith(_SIGNS_OF_LIFE):
        return Reading()
    documents, picture = messages(request, _load)
    return gather(_sightings(documents, request), picture, "AlarmType")


def _load(content: bytes) -> object:
    document = decode(content)
    return parse_json(document[5:] if document[:5].lower() == "json=" else document)


def _sightings(documents: list[object], request: Request) -> Iterator[Sighting]:
    for document in documents:
        for message in map(table, listed(document)):
            fields = message | table(message.get("alarminfo"))
            if "libmatinfolist" in fields:
                yield _verification(fields, request)
            elif "structureinfo" in fields:
                yield from _picture(fields, request)
            else:
                yield from _alarm(fields, request)


def _alarm(fields: dict[str, object], request: Request) -> Iterator[Sighting]:
    seen = _sighting(fields, request)
    if seen.id and seen.active:
        for earlier in request.memory.events_with(seen.id, request.arrival):
            # Its picture overtook it, and is already the event.
            if earlier.from_picture and (earlier.source, earlier.kind) == (seen.source, seen.kind):
                seen.time = earlier.time
    _remember(seen, request, from_picture=False)
    yield seen
    # What set off an alarm, such as an intrusion, must not pass for the guard. So only motion is read.
    if "motion" in seen.kind.lower():
        objects = map(table, listed(table(fields.get("relatedobjects")).get("objectlist")))
        named = filter(None, (_OBJECT_TYPES.get(text(each.get("objecttype"))) for each in objects))
        for kind in request.memory.targets(seen.source, seen.kind, seen.active, named):
            yield replace(seen, kind=kind)


def _picture(fields: dict[str, object], request: Request) -> Iterator[Sighting]:
    """Its type, channel and time may be missing, or differ from its alarm's. Only `RelatedID` is sure.

    It is given the alarm's own, so the timer takes it for a repeat and adds the picture to the event.
    """
    seen = _sighting(fields, request)
    structure = table(fields["structureinfo"])
    seen.picture = _scene(structure)
    alarms = request.memory.events_with(seen.id, request.arrival) if seen.id else []
    for alarm in alarms:
        yield replace(seen, source=alarm.source, kind=alarm.kind, active=True, time=alarm.time)
    if alarms:
        return
    if not seen.kind:
        # A number-plate camera sends no alarm first. Any other device is at least plainly alive.
        seen.kind = "vehicle" if table(structure.get("objinfo")).get("vehicleinfolist") else "heartbeat"
    _remember(seen, request, from_picture=True)
    yield seen


def _scene(structure: dict[str, object]) -> bytes | None:
    """The picture of the whole scene, and not a crop of a plate, a face or a figure."""
    images = map(table, listed(structure.get("imageinfolist")))
    scene_first = sorted(images, key=lambda image: text(image.get("type")) != _WHOLE_SCENE)
    return next(filter(None, (picture_in(image.get("data")) for image in scene_first)), None)


def _remember(seen: Sighting, request: Request, from_picture: bool) -> None:
    if seen.id and seen.active and seen.kind not in ("", "heartbeat"):
        request.memory.note(
            seen.id, Earlier(seen.source, seen.kind, seen.time, request.arrival, from_picture)
        )


def _verification(fields: dict[str, object], request: Request) -> Sighting:
    """An access terminal's record of a face or a card, and of whether it knew them."""
    candidates = map(table, listed(fields["libmatinfolist"]))
    matches = [each for each in candidates if text(each.get("matchstatus")) == _MATCHED]
    person = table(matches[0].get("matchpersoninfo")) if matches else {}
    faces = map(table, listed(fields.get("faceinfolist")))
    pictures = (table(face.get(name)).get("data") for face in faces for name in ("panoimage", "faceimage"))
    return Sighting(
        source="main",
        kind="access" if matches else ACCESS_DENIED,
        time=time_in(fields.get("timestamp"), request),
        id=text(fields.get("seq")) or None,
        picture=next(filter(None, map(picture_in, pictures)), None),
        by=name_in(person.get("personname")),
        badge=badge_in(person.get("personcode"), person.get("cardid")),
    )


def _sighting(fields: dict[str, object], request: Request) -> Sighting:
    word = text(fields.get("alarmtype"))
    kind = kind_in(_STATE.sub("", word), _KINDS)
    return Sighting(
        source=_source(fields, kind),
        kind=kind,
        active=not word.endswith(_ENDINGS),
        time=time_in(fields.get("timestamp"), request),
        id=text(fields.get("relatedid")) or None,
    )


def _source(alarm: dict[str, object], kind: str) -> str:
    number = alarm.get("alarmsrcid", alarm.get("srcid"))
    source_type = text(alarm.get("alarmsrctype"))
    if not source_type:
        return numbered("input" if kind == "input" else "channel", number)
    if source_type in _SOURCE_TYPES:
        return numbered(_SOURCE_TYPES[source_type], number)
    # The other types number disks and the like, which must not be taken for a channel or an input.
    return "main"
