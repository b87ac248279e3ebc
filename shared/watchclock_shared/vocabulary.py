"""The fixed words of the product: kinds of event, severities, roles, verdicts and causes."""

import unicodedata
from functools import lru_cache
from typing import Literal, get_args

Severity = Literal["info", "warning", "critical"]
Role = Literal["subscriber", "client", "viewer", "guard", "supervisor", "admin"]
How = Literal["device", "tag", "phone", "action"]
"""How a visit was made. `phone` is "I'm OK", and `action` any other sign of life for a welfare check."""
VisitProof = Literal["device", "photo", "link"]
"""What shows that a visit was made: a device's word, a photograph of the label, or only its address."""
PHONE = "(phone)"
"""What stands for the device, in the raw events of phones. No device can have it as its id."""
Status = Literal["open", "notified", "acked", "resolved"]
State = Literal["ok", "due_soon", "overdue", "cannot_tell", "muted", "off_duty"]
Verdict = Literal["missed", "excused", "unverified"]
Format = Literal[
    "native",
    "hikvision",
    "dahua",
    "uniview",
    "aibox",
    "vigi",
    "reolink",
    "unifi",
    "mapped",
    "frigate",
    "zigbee2mqtt",
]
LinkTrouble = Literal["unreachable", "wrong_login", "not_allowed", "offline"]
"""Why a device cannot be heard over MQTT. `not_allowed` is a subscription that its broker refused."""
BlindCause = Literal[
    "off", "asleep", "cannot_store", "records_lost", "silent", "offline", "video_loss", "removed", "web_down"
]
Cause = (
    BlindCause
    | Literal["unreadable", "unsupervised", "pending", "fault", "cover", "clock", "held", "presence"]
    | Literal["topic", "hub", "tunnel"]
)
"""Why some time was not watched."""
Service = Literal["ingest", "timer", "notifier", "web"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
ROLES: tuple[Role, ...] = get_args(Role)
SERVICES: tuple[Service, ...] = get_args(Service)

ALARM_KINDS = frozenset(
    {"intrusion", "line_crossing", "parking", "loitering", "fall", "fire", "panic", "tamper", "video_loss"}
)
KINDS = ALARM_KINDS | {"input", "person", "access", "vehicle", "motion", "heartbeat"}
_SYNONYMS = {"checkin": "input", "check_in": "input", "press": "input", "sos": "panic", "duress": "panic"}


def kind_named(name: str) -> str:
    """One of our kinds however it is spelled. Any other keeps its own name."""
    plain = name.strip().lower().replace("-", "_").replace(" ", "_")
    plain = _SYNONYMS.get(plain, plain)
    return plain if plain in KINDS else name.strip()


@lru_cache(maxsize=4096)  # each event's source and kind are folded several times
def fold(name: str) -> str:
    """What sources and kinds are compared by: letter case and outer spaces do not matter."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def outranks(role: Role, needed: Role) -> bool:
    """Whether a role may do what needs another. A subscriber and a client each have only their own part."""
    return role == needed or ROLES.index(role) >= max(ROLES.index(needed), ROLES.index("viewer"))


Reason = Literal[
    "visited",
    "off_duty",
    "removed",
    "withdrawn",
    "heard",
    "corrected",
    "restored",
    "superseded",
    "handled",
    "gone",
    "signed_on",
    "reached",
    "excused",
]
