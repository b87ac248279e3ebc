"""Any box that sends JSON. The site file says where each field is."""

from collections.abc import Iterator
from dataclasses import dataclass

from watchclock_ingest.reading.body import messages
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import decode, load_json, parse_form
from watchclock_ingest.reading.fields import is_active, listed, picture_in, table, text
from watchclock_ingest.reading.model import Reading, Request, Sighting
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.site import Mapping

from .common import badge_in, bare_is_sign_of_life, gather, kind_in, name_in


@dataclass(slots=True)
class _Found:
    texts: dict[str, str]
    kinds: list[str] | None  # None where the expression found nothing
    picture: bytes | None


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    mapping = request.mapping
    if mapping is None:
        raise Refusal('format = "mapped" needs a [device.map] table that says where each field is.')
    documents, picture = messages(request, load_json)
    return gather(_sightings(documents, mapping, request), picture, "kind where [device.map] looks for it")


def _sightings(documents: list[object], mapping: Mapping, request: Request) -> Iterator[Sighting]:
    kinds = {text(word).lower(): text(kind) for word, kind in mapping.kinds.items()}
    usual_source = _source_in_url(request) or "main"
    for document in documents:
        events = _search(mapping.events, document)
        # JMESPath cannot reach up from an event, yet boxes often name the camera once for a whole batch.
        envelope = _Found({}, None, None) if events is None else _find(mapping, kinds, document)
        for event in listed(document if events is None else events):
            own = _find(mapping, kinds, event)
            texts = envelope.texts | own.texts
            time = time_in(texts.get("time"), request)
            # An event with no kind is passed on too, so that a request with only such events is refused.
            for kind in (envelope.kinds if own.kinds is None else own.kinds) or [""]:
                yield Sighting(
                    source=texts.get("source") or usual_source,
                    kind=kind,
                    active=kind in ("", "heartbeat") or is_active(texts.get("active")),
                    time=time,
                    id=texts.get("id") or None,
                    picture=own.picture or envelope.picture,
                    by=name_in(texts.get("by")),
                    badge=badge_in(texts.get("badge")),
                )


def _source_in_url(request: Request) -> str:
    """The source in the query, for senders whose messages do not say which one they are."""
    return text(table(parse_form(decode(request.query))).get("source")) if request.query else ""


def _find(mapping: Mapping, kinds: dict[str, str], node: object) -> _Found:
    names = ("source", "time", "id", "active", "by", "badge")
    values = {name: _search(getattr(mapping, name), node) for name in names}
    words = _search(mapping.kind, node)
    return _Found(
        texts={name: text(value) for name, value in values.items() if value is not None},
        kinds=None if words is None else list(dict.fromkeys(kind_in(word, kinds) for word in listed(words))),
        picture=picture_in(_search(mapping.picture, node)),
    )


def _search(expression: str | None, node: object) -> object:
    if expression is None:
        return None
    import jmespath

    try:
        return jmespath.search(expression, node)
    except (ValueError, TypeError, ArithmeticError):
        # A function was given the wrong type, as join() is by a keepalive that lacks the field.
        return None
