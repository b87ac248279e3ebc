"""Endpoints for a guard's scans. A 200 means that it is on the disk, whether or not the timer is up."""

from dataclasses import dataclass, replace
from typing import IO

from flask import Response, request
from pydantic import Field

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import PhotoShows, Scan, UnreadPhoto
from watchclock_shared.messages.evidence import Position
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import later
from watchclock_web.core.access.acting import actor
from watchclock_web.core.access.callers import caller
from watchclock_web.core.access.roles import even_when_put_down
from watchclock_web.core.api.endpoints import Api, takes_uploads
from watchclock_web.core.context import context
from watchclock_web.core.photographs import LARGEST_FILE
from watchclock_web.core.tags import KnownLabel

from .dating import Dated
from .deeds import FOR_THE_PAGE, Deed, LocatedBody, PhoneBody, deed_in, require_recent, store
from .passes import read_ticket
from .photos import Reading, ScanPhotos

api = Api()


class ScanBody(LocatedBody):
    tag: str | None = Field(None, max_length=2000, description="The tag, or the whole address in its label.")
    ticket: str | None = Field(None, max_length=2000, description=FOR_THE_PAGE)
    confirmed: bool = Field(False, description=FOR_THE_PAGE)


@dataclass(kw_only=True)
class Scanned:
    ok: bool = True
    checkpoint: str
    name: str
    at: Instant
    time_uncertain: bool


@api.endpoint("POST", "/scans", "guard")
@takes_uploads(LARGEST_FILE)
@even_when_put_down
def scan(body: ScanBody) -> Scanned:
    """A visit to the checkpoint with this tag. In place of the tag, a form may have a file named photo."""
    upload = request.files.get("photo")
    if (body.tag is not None) + (body.ticket is not None) + (upload is not None) != 1:
        raise Refusal('Give either "tag", or a photograph of the label as "photo"', field="tag")
    ticket = None if body.ticket is None else read_ticket(body.ticket)
    # A label's address that the browser opened by itself counts from when the guard confirmed it.
    opened_at = context().now() - ticket.age if ticket and not body.confirmed else None
    deed = deed_in(body, body.dated() if opened_at is None else Dated(opened_at, False, opened_at))
    require_recent(deed)
    if caller().is_shared and deed.sent_by is None:
        raise Refusal(later("This login is shared, so it cannot scan. Sign in under your own name."), 403)
    if upload is not None:
        label = _scan_photograph(upload.stream, deed, body.position())
    elif ticket:
        # Its id is not the guard's own, so the next guard makes no scan of it from the browser's history.
        label = _scan_link(ticket.label, replace(deed, id=f"ticket/{ticket.id}"), body.position())
    else:
        label = _scan_link(_label_for(body.tag or "", deed), deed, body.position())
    return _scanned(label.checkpoint, label.name, deed)


@api.endpoint("POST", "/checkpoints/<checkpoint>/ok", "guard")
@even_when_put_down
def im_ok(checkpoint: str, body: PhoneBody) -> Scanned:
    """A welfare check-in, which makes the check the caller's. 409 for a checkpoint with any other rule."""
    point = context().site.checkpoint.get(checkpoint)
    if point is None:
        raise Refusal(later("There is no such checkpoint"), 404)
    if not point.kind.is_a_check_call:
        raise Refusal(
            later("{place} is not a welfare check, so it has to be visited", place=point.label), 409
        )
    sender = None if body.made_by else actor()  # the wall's shared login asks who it is
    deed = deed_in(body, body.dated(), sender)
    require_recent(deed)
    store(Scan(checkpoint=point.id, how="phone", **deed.as_record()))
    return _scanned(point.id, point.label, deed)


@api.endpoint("GET", "/scans/photos/<name>", "supervisor", also=("image/jpeg",))
def scan_photo(name: str) -> Response:
    """The photograph that was sent as a scan."""
    content = context().part(ScanPhotos).content(name)
    if content is None:
        raise Refusal("There is no such photograph; old ones are deleted", 404)
    return Response(content, mimetype="image/jpeg")


def _scanned(checkpoint: str, name: str, deed: Deed) -> Scanned:
    return Scanned(checkpoint=checkpoint, name=name, at=deed.when.at, time_uncertain=deed.when.is_uncertain)


def _scan_link(label: KnownLabel, deed: Deed, position: Position | None) -> KnownLabel:
    if context().site.needs_photo_at(label.checkpoint):
        raise Refusal(later("{place} needs a photograph of its label", place=label.name), 422, field="photo")
    store(Scan(checkpoint=label.checkpoint, proof="link", position=position, **deed.as_record()))
    return label


def _scan_photograph(upload: IO[bytes], deed: Deed, position: Position | None) -> KnownLabel:
    photos = context().part(ScanPhotos)
    reading = photos.read(upload)
    label = _label_in(reading, deed)
    if photos.is_a_copy(label.checkpoint, reading, deed.id):
        store(
            UnreadPhoto(photo=reading.photo, shows=PhotoShows("sent_before", label.name), **deed.as_record())
        )
        raise Refusal(later("That picture has been sent before. Take a new one, at the label."), 422)
    store(
        Scan(
            checkpoint=label.checkpoint,
            photo=reading.photo,
            proof="photo",
            position=position,
            **deed.as_record(),
        )
    )
    photos.remember(label.checkpoint, reading, deed.id)
    return label


def _label_for(text: str, deed: Deed) -> KnownLabel:
    return context().web.tags.label_for(text, context().site, context().now(), deed.age)


def _label_in(reading: Reading, deed: Deed) -> KnownLabel:
    """A photograph that makes no visit is still put in History, since the guard may well have been there."""
    labels = [code for code in reading.codes if "/t/" in code] or reading.codes[:1]
    try:
        if not labels:
            raise Refusal(
                later("No code can be read in that photograph. Take it again, closer and lit."), 422
            )
        if len(labels) > 1:
            raise Refusal(
                later("That photograph shows more than one label. Take one of this label alone."), 422
            )
        return _label_for(labels[0], deed)
    except Refusal:
        store(UnreadPhoto(photo=reading.photo, shows=_what_it_shows(labels), **deed.as_record()))
        raise


def _what_it_shows(labels: list[str]) -> PhotoShows:
    if len(labels) != 1:
        return PhotoShows("several" if labels else "no_code")
    if former := context().web.tags.former_checkpoint(labels[0]):
        point = context().site.checkpoint.get(former)
        return PhotoShows("out_of_date", point.label if point else former)
    return PhotoShows("foreign")
