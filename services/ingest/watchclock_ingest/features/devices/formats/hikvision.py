"""Hikvision's EventNotificationAlert, as XML or JSON."""

from collections.abc import Container, Iterator

from watchclock_ingest.reading.body import messages
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import decode, parse_json, parse_xml
from watchclock_ingest.reading.fields import listed, numbered, table, text
from watchclock_ingest.reading.model import Reading, Request, Sighting
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.vendor_kinds import kinds_by_name

from . import contact_id, hikvision_access
from .common import Meaning, badge_in, bare_is_sign_of_life, code_in, gather, kind_in, name_in

Alert = dict[str, list[object]]  # every value of each field that we read, at whatever depth
_KINDS = kinds_by_name("hikvision")
_FIELDS = frozenset(
    {"eventtype", "eventstate", "datetime", "relationevent", "employeenostring", "uuid", "serialno"}
    | {"inputioportid", "dyninputioportid", "channelid", "dynchannelid"}
    | {"majoreventtype", "subeventtype", "cardtype", "name", "employeeno", "cardno", "doorno"}
    | {"standardcidcode", "code", "zone", "targettype", "detectiontarget"}
)
_BADGE_FIELDS = ("employeenostring", "employeeno", "cardno")
_TARGETS = {"human": "person", "face": "person", "vehicle": "vehicle", "nonmotor": "vehicle"}
# What set off an alarm, such as an intrusion, must not pass for the guard. So only these types' are read.
_WITH_TARGETS = ("vmd", "mixedtargetdetection")
_SNAPSHOTS = ("facecapture", "facesnap", "anpr", "mixedtargetdetection")  # no inactive event follows
# Panels have codes of their own, in the form of Contact ID, and some send no standard one beside them.
_OWN_PANEL_CODES = {"103": "intrusion", "759": "intrusion", "810": "panic"}


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    documents, picture = messages(request, _load)
    sightings = (
        sighting for document in documents for alert in document for sighting in _sightings(alert, request)
    )
    restored: list[str] = []
    reading = gather(_with_heartbeats(sightings, restored), picture, "eventType")
    reading.restored = list(dict.fromkeys(restored))
    return reading


def _with_heartbeats(sightings: Iterator[Sighting], restored: list[str]) -> Iterator[Sighting]:
    """Turns each inactive videoloss into the heartbeat that it is. Its channel is added to `restored`."""
    for sighting in sightings:
        if sighting.kind == "video_loss" and not sighting.active:
            sighting.kind = "heartbeat"
            if sighting.source.startswith("channel:"):
                restored.append(sighting.source)
        yield sighting


def _load(content: bytes) -> list[Alert]:
    document = decode(content)
    if document.startswith(("{", "[")):
        return [_from_json(item) for item in listed(parse_json(document))]
    if not document.startswith("<"):
        raise Refusal("The body is neither XML nor JSON.")
    # Fields are taken from any depth, as a stray < in a name makes the parser nest what follows it.
    alerts: list[Alert] = [{}]
    for element in parse_xml(document).iter("*"):
        name = str(element.tag).rpartition(":")[2].lower()
        if name == "eventnotificationalert" and alerts[-1]:
            alerts.append({})
        elif name in _FIELDS:
            alerts[-1].setdefault(name, []).append(element.text)
    return alerts


def _from_json(document: object) -> Alert:
    alert: Alert = {}
    queue = [document]
    for node in queue:
        if isinstance(node, list):
            queue += [item for item in node if isinstance(item, dict)]
        for name, value in table(node).items():
            if isinstance(value, (dict, list)):
                queue.append(value)
                if name in _TARGETS and value:  # a mixed detection has an object for each thing seen
                    alert.setdefault("targettype", []).append(name)
            elif name in _FIELDS:
                alert.setdefault(name, []).append(value)
    return alert


def _first(alert: Alert, *names: str) -> str:
    """The first value that is not blank, trying the names in order."""
    for name in names:
        for value in alert.get(name, ()):
            if found := text(value):
                return found
    return ""


def _sightings(alert: Alert, request: Request) -> Iterator[Sighting]:
    word = _first(alert, "eventtype")
    source = _door(alert, _source(alert, word), request.named_sources)
    active = _first(alert, "eventstate").lower() in ("active", "")
    time = time_in(_first(alert, "datetime"), request)
    own_id = _first(alert, "uuid", "serialno") or None
    for each in _types(alert, word):
        meaning = _meaning(alert, each)
        paired = False if each.lower() in _SNAPSHOTS else None
        seen = Sighting(source, meaning.kind, active and meaning.active, time, own_id, paired=paired)
        if each.lower() == "accesscontrollerevent":  # in other events, a `name` may be a zone's
            seen.by = name_in(_first(alert, "name"))
            seen.badge = badge_in(*(_first(alert, name) for name in _BADGE_FIELDS))
        yield seen
        merely_goes_on = active and each != word
        if each.lower() in _WITH_TARGETS and not merely_goes_on:
            for kind in request.memory.targets(source, each.lower(), active, _targets(alert)):
                yield Sighting(source, kind, active, time, own_id, paired=paired)


def _source(alert: Alert, word: str) -> str:
    if word.lower() == "cidevent" and (zone := _first(alert, "zone")):
        return numbered("input", zone)
    if port := _first(alert, "inputioportid", "dyninputioportid"):
        return numbered("input", port)
    return numbered("channel", _first(alert, "channelid", "dynchannelid"))


def _door(alert: Alert, controller: str, named: Container[str]) -> str:
    """The event's source: its door, unless the site file names the whole controller and not that door."""
    number = code_in(_first(alert, "doorno"))  # they count from 1
    door = f"door:{number}"
    return door if number and (door in named or controller not in named) else controller


def _types(alert: Alert, word: str) -> list[str]:
    """The types of event in an alert. A `duration` gives one for each kind that is still going on."""
    if word.lower() != "duration" or not _first(alert, "relationevent"):
        return [word]
    related = map(text, listed(alert["relationevent"]))
    return list({kind_in(each, _KINDS): each for each in related}.values())


def _meaning(alert: Alert, word: str) -> Meaning:
    if word.lower() == "cidevent":
        return _panel_meaning(alert, word)
    if word.lower() == "accesscontrollerevent":
        known = hikvision_access.meaning(
            major=code_in(_first(alert, "majoreventtype")),
            minor=code_in(_first(alert, "subeventtype")),
            card_type=code_in(_first(alert, "cardtype")),
            names_someone=bool(_first(alert, "employeenostring")),
        )
        return known or Meaning(word)
    return Meaning(kind_in(word, _KINDS))


def _panel_meaning(alert: Alert, word: str) -> Meaning:
    """What an alarm panel's event means.

    A panel's `eventState` is active even for a restore, which only the code tells.
    """
    standard = _first(alert, "standardcidcode")
    own = _first(alert, "code")
    kind = contact_id.kind_of(standard) or contact_id.kind_of(own) or _OWN_PANEL_CODES.get(own[-3:])
    return Meaning(kind or word, active=not (contact_id.is_restore(standard) or contact_id.is_restore(own)))


def _targets(alert: Alert) -> set[str]:
    """The kinds of thing that the camera saw. One field may name several, as in `human,vehicle`."""
    values = alert.get("targettype", []) + alert.get("detectiontarget", [])
    words = {word.strip() for value in values for word in text(value).lower().split(",")}
    return {_TARGETS[word] for word in words & _TARGETS.keys()}
