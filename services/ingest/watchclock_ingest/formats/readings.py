"""The last step of every format: from what its messages said to a reading."""

from collections.abc import Iterable, Mapping

from watchclock_shared.errors import Refusal
from watchclock_shared.vocabulary import kind_named

from .fields import text
from .model import MOST_ITEMS, Reading, Sighting


def kind_in(value: object, kinds: Mapping[str, str]) -> str:
    """`kinds` has the vendor's words in lower case. A word that it lacks keeps its own name."""
    word = text(value)
    return kinds.get(word.lower()) or kind_named(word)


def gather(sightings: Iterable[Sighting], picture: bytes | None, kind_field: str) -> Reading:
    """A sighting with no kind is dropped, so that it cannot cost the rest of its batch.

    If none has a kind, the request is refused, and `kind_field` names the field that was looked for.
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
