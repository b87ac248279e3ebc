"""Reolink's webhook, with its default content."""

from watchclock_ingest.reading.body import messages
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import load_json
from watchclock_ingest.reading.fields import numbered, table
from watchclock_ingest.reading.model import Reading, Request, Sighting
from watchclock_shared.features.devices.vendor_kinds import kinds_by_name

from .common import bare_is_sign_of_life, gather, kind_in

_KINDS = kinds_by_name("reolink")


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    documents, picture = messages(request, load_json)
    alarms = (table(table(document).get("alarm")) for document in documents)
    return gather((_sighting(alarm, request) for alarm in alarms), picture, "alarm.type")


def _sighting(alarm: dict[str, object], request: Request) -> Sighting:
    return Sighting(
        source=numbered("channel", alarm.get("channel")),
        kind=kind_in(alarm.get("type"), _KINDS),
        time=time_in(alarm.get("alarmtime"), request),
    )
