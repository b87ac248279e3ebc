"""The webhook of UniFi Protect's Alarm Manager."""

from collections.abc import Iterator

from watchclock_ingest.reading.body import messages
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import load_json
from watchclock_ingest.reading.fields import listed, picture_in, table, text
from watchclock_ingest.reading.model import Reading, Request, Sighting
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.vendor_kinds import kinds_by_name

from .common import badge_in, bare_is_sign_of_life, gather, kind_in, name_in

_KINDS = kinds_by_name("unifi")
_BACK = ("device_connected", "device_reconnected")  # each ends a `video_loss`
_TEST_ID = "testEventId"


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    documents, picture = messages(request, load_json)
    if not documents:
        # The webhook's GET looks like this whatever happened. With no query, it passes for a bare test.
        raise Refusal("The request has no body; set the webhook's method to POST.")
    sightings = (sighting for document in documents for sighting in _sightings(table(document), request))
    return gather(sightings, picture, "alarm.triggers with a key")


def _sightings(message: dict[str, object], request: Request) -> Iterator[Sighting]:
    alarm = table(message.get("alarm"))
    picture = picture_in(alarm.get("thumbnail"))
    sent_at = time_in(message.get("timestamp"), request)
    seen = set()
    for trigger in map(table, listed(alarm.get("triggers"))):
        source = text(trigger.get("device")) or "main"
        kind = kind_in(trigger.get("key"), _KINDS)
        active = text(trigger.get("key")).lower() not in _BACK
        event_id = text(trigger.get("eventid"))
        # Of other triggers, these fields hold such things as a number plate.
        holder = trigger if kind == "access" else {}
        by = name_in(table(holder.get("group")).get("name"))
        badge = badge_in(holder.get("value"))
        # A trigger may be listed twice, with times a few milliseconds apart, so time is not compared.
        if (source, kind, active, event_id, by, badge) in seen:
            continue
        seen.add((source, kind, active, event_id, by, badge))
        time = time_in(trigger.get("timestamp"), request) or sent_at
        # Every press of the test button has the same id, which would merge two presses into one.
        own_id = event_id if event_id and event_id != _TEST_ID and time else None
        yield Sighting(source, kind, active, time=time, id=own_id, picture=picture, by=by, badge=badge)
