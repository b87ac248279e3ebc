"""TP-Link VIGI's alarm server messages."""

from collections.abc import Iterator

from watchclock_ingest.reading.body import messages
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import load_json
from watchclock_ingest.reading.fields import listed, numbered, table
from watchclock_ingest.reading.model import Reading, Request, Sighting
from watchclock_shared.features.devices.vendor_kinds import kinds_by_name

from .common import bare_is_sign_of_life, gather, kind_in

_KINDS = kinds_by_name("vigi")


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    documents, picture = messages(request, load_json)
    sightings = (sighting for document in documents for sighting in _sightings(table(document), request))
    return gather(sightings, picture, "event_list with an event_type")


def _sightings(message: dict[str, object], request: Request) -> Iterator[Sighting]:
    message_source = numbered("channel", message.get("camera"))
    for event in map(table, listed(message.get("event_list"))):
        source = numbered("channel", event["camera"]) if "camera" in event else message_source
        time = time_in(event.get("datetime"), request)
        for word in listed(event.get("event_type")):
            yield Sighting(source, kind_in(word, _KINDS), time=time)
