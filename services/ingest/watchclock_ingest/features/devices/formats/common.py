"""What all formats do alike, from what a message says to the record that is stored."""

from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import NamedTuple

from watchclock_ingest.pictures import PictureStore
from watchclock_ingest.reading.body import inflate
from watchclock_ingest.reading.fields import text
from watchclock_ingest.reading.model import MOST_ITEMS, Reading, Request, Sighting
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.people.messages import LONGEST_BADGE, LONGEST_NAME
from watchclock_shared.messages.records import Event
from watchclock_shared.site.model import Settings
from watchclock_shared.vocabulary import kind_named

_BARE_BODIES = (b"", b"{}", b"[]", b"test")
_LONGEST = 64  # room for padding, or for compression's own header


def kind_in(value: object, kinds: Mapping[str, str]) -> str:
    """Our kind for a vendor's word.

    `kinds` has the vendor's words in lower case. A word that it lacks keeps its own name.
    """
    word = text(value)
    return kinds.get(word.lower()) or kind_named(word)


def gather(sightings: Iterable[Sighting], picture: bytes | None, kind_field: str) -> Reading:
    """Makes a request's sightings into its reading.

    A sighting with no kind is dropped, so that it cannot cost the rest of its batch. If none has a kind, the
    request is refused, and `kind_field` names the field that was looked for.
    """
    reading = Reading()
    readable = False
    count = 0
    for count, sighting in enumerate(sightings, 1):
        if count > MOST_ITEMS:
            raise Refusal("The request lists more than 10,000 events.", 413)
        readable = readable or bool(sighting.kind)
        if sighting.kind == "heartbeat":
            reading.time = sighting.time or reading.time
        elif sighting.kind:
            sighting.picture = sighting.picture or picture
            reading.sightings.append(sighting)
    if count and not readable:
        raise Refusal(f"The message has no {kind_field}; check the device's make in Setup.")
    return reading


def bare_is_sign_of_life(read: Callable[[Request], Reading]) -> Callable[[Request], Reading]:
    """The format reads it first, since a `[device.map]` may make an event even of `{}`."""

    @wraps(read)
    def read_or_accept(request: Request) -> Reading:
        try:
            return read(request)
        except Refusal:
            if _is_bare(request):
                return Reading()
            raise

    return read_or_accept


def _is_bare(request: Request) -> bool:
    """Whether a request says nothing, as a test button's does.

    One with a query tried to say something, so it may be a press at a mistyped URL.
    """
    if request.query or len(request.body) > _LONGEST:
        return False
    return inflate(request.body).strip(b" \t\r\n\0").lower() in _BARE_BODIES


def name_in(value: object) -> str | None:
    return text(value, LONGEST_NAME) or None


def badge_in(*values: object) -> str | None:
    """The first that is a number of someone's. Terminals fill a field that they do not use with zeros.

    Callers put the employee number before the card's, since it is the same for a card, a face and a PIN.
    """
    numbers = (text(value, LONGEST_BADGE) for value in values)
    return next((number for number in numbers if number.strip("0")), None)


class Meaning(NamedTuple):
    kind: str
    active: bool = True


def code_in(spelled: str) -> int | None:
    """The number that a code spells, or None for anything but a short whole number."""
    return int(spelled) if spelled.isascii() and spelled.isdigit() and len(spelled) < 10 else None


def save_pictures(reading: Reading, pictures: PictureStore, settings: Settings) -> None:
    """Saves each sighting's picture, and waits for the disk.

    Many sightings may share one picture, which is saved once.
    """
    names: dict[bytes, str | None] = {}
    for sighting in reading.sightings:
        if picture := sighting.picture:
            if picture not in names:
                names[picture] = pictures.save(picture, settings)
            sighting.had_picture = True
            sighting.picture_name = names[picture]
            sighting.picture = None


def heard_from(device: str, reading: Reading) -> Heard:
    """The record of a reading whose pictures have been saved."""
    events = [
        Event(
            source=sighting.source,
            kind=sighting.kind,
            active=sighting.active,
            time=sighting.time,
            id=sighting.id,
            picture=sighting.picture_name,
            paired=sighting.paired,
            by=sighting.by,
            badge=sighting.badge,
        )
        for sighting in reading.sightings
    ]
    time = max((event.time for event in events if event.time is not None), default=reading.time)
    return Heard(device, events, time=time, restored=reading.restored)
