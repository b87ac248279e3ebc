"""What a reader of MQTT messages is handed, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any

from watchclock_ingest.reading.documents import load_json
from watchclock_ingest.reading.fields import table, text
from watchclock_ingest.reading.model import Request, Sighting
from watchclock_shared.errors import Refusal
from watchclock_shared.vocabulary import LinkTrouble

LARGEST_PAYLOAD = 4 * 2**20
_LONGEST_AVAILABILITY = 200
_ONLINE = {"online": True, "offline": False}


class Lost(Exception):
    """The connection to a broker has ended, or could not be made. The text is fit to show."""

    def __init__(self, trouble: LinkTrouble, words: str) -> None:
        super().__init__(words)
        self.trouble: LinkTrouble = trouble


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    payload: bytes  # of one that is over `LARGEST_PAYLOAD`, only a little more than that
    retained: bool = False
    """The broker had kept it as the topic's last word, for however long."""
    queued: bool = False
    """It may have waited at the broker while we were away."""
    qos: int = 0
    number: int = 0  # the broker's, by which a message at QoS 1 is acknowledged
    resent: bool = False


@dataclass(frozen=True, slots=True)
class SourceState:
    online: bool
    last_sent_at: int | None = None
    part_of: str | None = None  # see `Link`


@dataclass(slots=True)
class News:
    """What one message told us. With nothing set it was chatter, such as a battery report."""

    sightings: list[Sighting] = field(default_factory=list)
    sender_online: bool | None = None
    sources: dict[str, SourceState] = field(default_factory=dict)


class Reader:
    """Reads one device's messages in order. It may remember things, since events are often changes."""

    def read(self, message: Message, request: Request) -> News:
        """What a message tells us, given also as the `request` that `formats/` takes. Raises `Refusal` if it
        is unreadable.

        A retained message must give no sightings.
        """
        raise NotImplementedError

    def unvouched_since(self, source: str, now: int) -> int | None:
        """Since when we would not be told if this folded source stopped working. None if we would."""
        raise NotImplementedError

    def interrupted(self, heard_until: int) -> list[Sighting]:
        """Messages after that time may have been missed. Gives the ends of what can no longer be trusted."""
        return []

    def abandoned(self, heard_until: int) -> list[Sighting]:
        """Gives the ends of all that is going on, when no more messages will ever be read."""
        return self.interrupted(heard_until)

    def expire(self, now: int) -> list[Sighting]:
        """Gives the ends of what has not been mentioned for too long."""
        return []

    def remembered(self) -> dict[str, Any]:
        """What should outlast a restart, as new JSON values. It must not change with every message."""
        return {}

    def recall(self, remembered: dict[str, Any]) -> None:
        """Takes back what `remembered` gave. `interrupted` is called next."""


def refuse_if_too_large(message: Message) -> None:
    if len(message.payload) > LARGEST_PAYLOAD:
        raise Refusal("The message is over 4 MiB.", 413)


def json_object(message: Message) -> dict[str, object]:
    refuse_if_too_large(message)
    document = load_json(message.payload)
    if not isinstance(document, dict):
        raise Refusal("The message is not a JSON object; check the device's format and topic.")
    return table(document)


def says_online(message: Message) -> bool | None:
    """Whether it says `online` or `offline`, bare or as the `state` of an object. None for anything else."""
    if len(message.payload) > _LONGEST_AVAILABILITY:
        return None
    word = message.payload.decode(errors="replace").strip()
    if word.startswith("{"):
        try:
            word = text(json_object(message).get("state"))
        except Refusal:
            return None
    return _ONLINE.get(word.lower())
