"""Our own format: JSON, a form or a query. The query supplies whatever the body leaves out."""

from collections.abc import Iterator

from watchclock_ingest.reading.body import Part, unpack
from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.documents import decode, parse_form, parse_json
from watchclock_ingest.reading.fields import is_active, listed, picture_in, text
from watchclock_ingest.reading.model import Reading, Request, Sighting
from watchclock_shared.errors import Refusal
from watchclock_shared.vocabulary import kind_named

from .common import badge_in, bare_is_sign_of_life, gather, name_in

_NAMES = frozenset({"source", "kind", "time", "id", "active", "picture", "by", "badge"})
_ALIASES = {"camera_id": "source", "event": "kind", "timestamp": "time"}
# A multipart field named "event" may be either a kind or the whole event as JSON.
_NEVER_JSON = (_NAMES | _ALIASES.keys()) - {"event"}


@bare_is_sign_of_life
def read(request: Request) -> Reading:
    parts, picture = unpack(request)
    shared = _fields(parse_form(decode(request.query))) if request.query else {}
    form, documents = _form_and_documents(parts)
    if form:
        shared |= _fields(form)
    if "picture" in shared:
        picture = picture_in(shared.pop("picture")) or picture
    if not documents:
        return gather([_sighting(shared, request)], picture, '"kind"')
    return gather(_sightings(documents, shared, request), picture, '"kind"')


def _form_and_documents(parts: list[Part]) -> tuple[dict[str, str], list[object]]:
    form = {}
    documents = []
    for name, content in parts:
        value = decode(content)
        if value.startswith(("{", "[")) and name.lower() not in _NEVER_JSON:
            documents.append(parse_json(value))
        elif name:
            form[name] = value
        elif not _is_binary(content):
            form.update(parse_form(value))
    return form, documents


def _is_binary(content: bytes) -> bool:
    """Whether it is a clip, or a picture of a type that we do not keep. Zeros at the end are only padding."""
    return b"\0" in content.rstrip(b"\0")


def _fields(sent: dict[str, str] | dict[str, object]) -> dict[str, object]:
    """The fields that were sent, by our own names and without the blank ones.

    A blank `active` stays, to be refused.
    """
    fields: dict[str, object] = {}
    for name, value in sent.items():
        name = name.strip().lower()
        if value is None or (value == "" and name != "active"):
            continue
        if name in _NAMES:
            fields[name] = value
        elif name in _ALIASES:
            fields.setdefault(_ALIASES[name], value)
    return fields


def _sightings(documents: list[object], shared: dict[str, object], request: Request) -> Iterator[Sighting]:
    # Cut once here, or a huge field would be cut again for every event in the list.
    defaults: dict[str, object] = {name: text(value) for name, value in shared.items()}
    for document in documents:
        for number, event in enumerate(listed(document), 1):
            if not isinstance(event, dict):
                raise Refusal(f'Event {number} is not an object; write it like {{"source": "east-corner"}}.')
            try:
                yield _sighting(defaults | _fields(event), request)
            except Refusal as refusal:
                if event is document:
                    raise  # it came alone, so its number would say nothing
                raise Refusal(f"Event {number}: {refusal}") from None


def _sighting(fields: dict[str, object], request: Request) -> Sighting:
    kind = kind_named(text(fields["kind"])) if "kind" in fields else "input"
    if not kind:
        raise Refusal('"kind" is not a word; send one such as "input", or leave it out.')
    source = text(fields.get("source"))
    if not source and kind != "heartbeat":
        raise Refusal('There is no "source"; name one in the JSON, form or query, like source=east-corner.')
    return Sighting(
        source=source,
        kind=kind,
        active=is_active(fields.get("active")),
        time=time_in(fields["time"], request) if "time" in fields else None,
        id=text(fields.get("id")) or None,
        picture=picture_in(fields.get("picture")),
        by=name_in(fields.get("by")),
        badge=badge_in(fields.get("badge")),
    )
