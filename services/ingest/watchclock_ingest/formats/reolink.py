"""Reolink's webhook, with its default content."""

from watchclock_shared.features.devices.vendor_kinds import kinds_by_name

from .bare import bare_is_sign_of_life
from .body import messages
from .dates import time_in
from .documents import load_json
from .fields import numbered, table
from .model import Reading, Request, Sighting
from .readings import gather, kind_in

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
