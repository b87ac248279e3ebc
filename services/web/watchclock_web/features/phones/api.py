"""Endpoints for a guard's phone. A 200 means that it is on the disk, whether or not the timer is up."""

import secrets
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypedDict

from flask import Response, request
from pydantic import AfterValidator, ConfigDict, Field

from watchclock_shared.errors import BadValue, Refusal
from watchclock_shared.features.panic.records import Panic
from watchclock_shared.features.phones.records import FromPhone, PhotoShows, Scan, UnreadPhoto, Who
from watchclock_shared.messages.wire import Instant
from watchclock_shared.time.durations import DAY, SECOND
from watchclock_web.core.access.acting import actor
from watchclock_web.core.access.callers import caller
from watchclock_web.core.api.endpoints import Api, takes_uploads
from watchclock_web.core.api.parameters import Body
from watchclock_web.core.commands import Confirmed
from watchclock_web.core.context import context
from watchclock_web.core.photographs import LARGEST_FILE
from watchclock_web.core.tags import KnownLabel

from .passes import maker_of, read_ticket
from .photos import Reading, ScanPhotos

api = Api()

OLDEST = DAY
_OLDEST_PANIC = 30 * DAY
_TOO_OLD = "That is over a day old, so it cannot be counted"


def _age(seconds: float) -> float:
    if seconds < 0:
        raise BadValue("must not be below 0")
    if seconds * SECOND > OLDEST:
        raise ValueError(_TOO_OLD)
    return seconds


class PhoneBody(Body):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = Field(
        None, min_length=1, max_length=200, description="The same deed under the same id counts once."
    )
    age_seconds: Annotated[float, Field(allow_inf_nan=False), AfterValidator(_age)] = Field(
        0, description="How long ago it was done, up to a day."
    )
    made_by: str | None = Field(None, max_length=2000, description="For the patrol page.")

    @property
    def age(self) -> int:
        return round(self.age_seconds * SECOND)


class PanicBody(PhoneBody):
    """A press of the panic button.

    A call for help is not refused for its age, which a phone with a wrong clock may get wrong.
    """

    age_seconds: float = Field(0, allow_inf_nan=False, description="How long ago it was pressed.")

    @property
    def age(self) -> int:
        return round(min(max(self.age_seconds * SECOND, 0), _OLDEST_PANIC))


class ScanBody(PhoneBody):
    tag: str | None = Field(None, max_length=2000, description="The tag, or the whole address in its label.")
    ticket: str | None = Field(None, max_length=2000, description="For the patrol page.")


@dataclass(kw_only=True)
class Scanned:
    ok: bool = True
    checkpoint: str
    name: str
    at: Instant


class _Deed(TypedDict):
    """The fields of `FromPhone`."""

    id: str
    by: Who
    sent_by: Who | None
    age: int


@api.endpoint("POST", "/scans", "guard")
@takes_uploads(LARGEST_FILE)
def scan(body: ScanBody) -> Scanned:
    """A visit to the checkpoint with this tag. In place of the tag, a form may have a file named photo."""
    arrived_at = context().now()
    upload = request.files.get("photo")
    if (body.tag is not None) + (body.ticket is not None) + (upload is not None) != 1:
        raise Refusal('Give either "tag", or a photograph of the label as "photo"', field="tag")
    deed = _deed(body)
    photo = None
    if body.ticket is not None:
        ticket = read_ticket(body.ticket)
        label = ticket.label
        if ticket.age > OLDEST:
            raise Refusal(_TOO_OLD, field="ticket")
        # Its id is not the guard's own, so the next guard makes no scan of it from the browser's history.
        deed = _deed(body, ticket.age) | {"id": f"ticket/{ticket.id}"}
    _require_somebody(deed)
    if upload is not None:
        reading = context().part(ScanPhotos).read(upload.stream)
        deed["age"] += max(context().now() - arrived_at, 0)  # it may have queued behind other photographs
        photo = reading.photo
        label = _label_in(reading, deed)
    elif body.tag is not None:
        label = _label_for(body.tag, deed)
    at = context().now() - deed["age"]
    _store(Scan(checkpoint=label.checkpoint, photo=photo, **deed))
    return Scanned(checkpoint=label.checkpoint, name=label.name, at=at)


@api.endpoint("POST", "/checkpoints/<checkpoint>/ok", "guard")
def im_ok(checkpoint: str, body: PhoneBody) -> Scanned:
    """A welfare check-in. 409 for a checkpoint with any other rule."""
    point = context().site.checkpoint.get(checkpoint)
    if point is None:
        raise Refusal("There is no such checkpoint", 404)
    if not point.kind.is_a_check_call:
        raise Refusal(f"{point.label} is not a welfare check, so it has to be visited", 409)
    at = context().now() - body.age
    sender = None if body.made_by else actor()  # the wall's shared login asks who it is
    _store(Scan(checkpoint=point.id, how="phone", **_deed(body, sender=sender)))
    return Scanned(checkpoint=point.id, name=point.label, at=at)


@api.endpoint("POST", "/panic", "guard")
def panic(body: PanicBody) -> Confirmed:
    """Open a critical alert in the caller's name."""
    try:
        deed = _deed(body)
    except Refusal:  # its pass does not prove whose it is, but someone needs help
        deed = _deed(body.model_copy(update={"made_by": None}))
    _store(Panic(**deed))
    return Confirmed()


@api.endpoint("GET", "/scans/photos/<name>", "supervisor", also=("image/jpeg",))
def scan_photo(name: str) -> Response:
    """The photograph that was sent as a scan."""
    content = context().part(ScanPhotos).content(name)
    if content is None:
        raise Refusal("There is no such photograph; old ones are deleted", 404)
    return Response(content, mimetype="image/jpeg")


def _deed(body: PhoneBody, age: int | None = None, sender: Who | None = None) -> _Deed:
    age = body.age if age is None else age
    maker = maker_of(body.made_by, age, sender or Who(caller().name, caller().author_id))
    # Two programs may well both count from 1, so an id is the same only if the maker is.
    own_id = f"{maker.by.id}/{body.id or secrets.token_hex(8)}"
    return _Deed(id=own_id, by=maker.by, sent_by=maker.sent_by, age=age)


def _require_somebody(deed: _Deed) -> None:
    if caller().is_shared and deed["sent_by"] is None:
        raise Refusal("This login is shared, so it cannot scan. Sign in under your own name.", 403)


def _label_for(text: str, deed: _Deed) -> KnownLabel:
    return context().web.tags.label_for(text, context().site, context().now(), deed["age"])


def _label_in(reading: Reading, deed: _Deed) -> KnownLabel:
    """A photograph that makes no visit is still put in History, since the guard may well have been there."""
    labels = [code for code in reading.codes if "/t/" in code] or reading.codes[:1]
    try:
        if not labels:
            raise Refusal("No code can be read in that photograph. Take it again, closer and lit.", 422)
        if len(labels) > 1:
            raise Refusal("That photograph shows more than one label. Take one of this label alone.", 422)
        return _label_for(labels[0], deed)
    except Refusal:
        _store(UnreadPhoto(photo=reading.photo, shows=_what_it_shows(labels), **deed))
        raise


def _what_it_shows(labels: list[str]) -> PhotoShows:
    if len(labels) != 1:
        return PhotoShows("several" if labels else "no_code")
    if former := context().web.tags.former_checkpoint(labels[0]):
        point = context().site.checkpoint.get(former)
        return PhotoShows("out_of_date", point.label if point else former)
    return PhotoShows("foreign")


def _store(record: FromPhone) -> None:
    context().threads("what phones send", 2).run(
        partial(context().web.outbox.store, record), queue_seconds=20
    )
