"""The AI boxes whose messages carry a `BoardId`. `Media.MediaUrl` may hold a password, and is never read."""

from watchclock_ingest.reading.body import messages
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import load_json
from watchclock_ingest.reading.fields import listed, numbered, picture_in, table, text
from watchclock_ingest.reading.model import Reading, Request, Sighting
from watchclock_shared.features.devices.vendor_kinds import kinds_by_name

from .common import bare_is_sign_of_life, gather, kind_in

REPLY = b'{"Result":{"Code":0}}'
_KINDS = kinds_by_name("aibox")


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    documents, picture = messages(request, load_json)
    sightings = (_sighting(table(message), request) for document in documents for message in listed(document))
    return gather(sightings, picture, "Result.Type")


def _sighting(message: dict[str, object], request: Request) -> Sighting:
    fields = table(message.get("info")) | message
    kind = kind_in(text(table(fields.get("result")).get("type")) or fields.get("summary"), _KINDS)
    if not kind and kind_in(fields.get("msgtype"), _KINDS) == "heartbeat":
        kind = "heartbeat"
    return Sighting(
        source=numbered("channel", table(fields.get("media")).get("medianame")),
        kind=kind,
        time=time_in(fields.get("timestamp"), request) or time_in(fields.get("time"), request),
        id=text(fields.get("alarmid")) or None,
        picture=picture_in(fields.get("imagedata")) or picture_in(fields.get("imagedatalabeled")),
    )
