"""Endpoints for the occurrence book. A 200 means that the timer has committed it."""

import hashlib
from base64 import b64decode, b64encode
from functools import partial
from typing import Annotated

from flask import Response, request
from pydantic import AfterValidator, Field, model_validator

from watchclock_shared.codes import without_codes
from watchclock_shared.errors import Refusal
from watchclock_shared.features.book.messages import (
    CATEGORIES,
    LONGEST_CATEGORY,
    LONGEST_TEXT,
    MOST_PHOTOS,
    AskEntries,
    AskEntry,
    AskEntryPhoto,
    AskEntryWritten,
    AskReleasedEntries,
    AskReleasedEntry,
    CloseEntry,
    Entry,
    ReleasedEntry,
    ReleaseEntry,
    WithholdEntry,
    WriteEntry,
)
from watchclock_shared.messages.question import Page
from watchclock_shared.text.language import later, say
from watchclock_shared.text.sentence import headed
from watchclock_shared.time.durations import DAY, FOREVER, SECOND
from watchclock_web.core.access.acting import actor
from watchclock_web.core.access.callers import is_a_client
from watchclock_web.core.access.roles import even_when_put_down
from watchclock_web.core.api.endpoints import Api, as_json, takes_uploads
from watchclock_web.core.api.parameters import (
    MOST_DIGITS,
    SEARCH_SECONDS,
    TIME,
    Body,
    OptionalWords,
    Paged,
    Ranged,
    number_in,
    time_given,
)
from watchclock_web.core.commands import send_command, signed_by, signed_by_caller
from watchclock_web.core.context import ask, context
from watchclock_web.core.photographs import LARGEST_FILE, QUEUE_SECONDS, reduced_for_keeping
from watchclock_web.features.phones.deeds import PhoneBody, deed_in

api = Api()

_LONGEST_WAIT = 30 * DAY
"""Far longer than for a scan, since a late entry changes no verdict and refusing it would lose it."""
Name = Annotated[str | None, Field(max_length=200)]


def _text(text: str) -> str:
    """An entry's text, if it is not too long.

    A browser counts a line's end as one character, and then sends it as two.
    """
    text = text.replace("\r\n", "\n")
    if len(text) > LONGEST_TEXT:
        raise ValueError(
            say(
                "That has {count} characters, and an entry holds {most}; split it in two",
                count=len(text),
                most=LONGEST_TEXT,
            )
        )
    return text


def _category(category: str) -> str:
    return " ".join(category.lower().split())


class EntryBody(PhoneBody):
    text: Annotated[str, Field(min_length=1), AfterValidator(_text)] = Field(
        description=f"Up to {LONGEST_TEXT} characters."
    )
    category: Annotated[str, Field(max_length=LONGEST_CATEGORY), AfterValidator(_category)] | None = Field(
        None,
        description=f"{', '.join(CATEGORIES)}, or any other. An incident stays open until closed.",
    )
    happened_at: Name = Field(None, description=f"{TIME} By default, when it was written.")
    corrects: int | None = Field(None, ge=1, lt=10**MOST_DIGITS, description="An earlier entry's number.")
    checkpoint: Name = None
    alert: Name = None
    round: Name = None
    id: Name = Field(None, description="The same id again, from the same writer, is the same entry.")
    age_seconds: float = Field(
        0, ge=0, le=_LONGEST_WAIT // SECOND, allow_inf_nan=False, description="How long ago it was written."
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        """Drops the fields that a form sent empty."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value != ""}


class CloseBody(Body):
    note: OptionalWords = None


class EntriesQuery(Paged, Ranged):
    checkpoint: str | None = None
    alert: str | None = None
    round: str | None = None
    released: bool | None = None
    open: bool | None = Field(None, description="True for the incidents that nobody has closed.")


@api.endpoint("POST", "/entries", "guard")
@takes_uploads(MOST_PHOTOS * LARGEST_FILE)
@even_when_put_down
def write_entry(body: EntryBody) -> Entry:
    """Write in the occurrence book. A form may have up to 5 files named photo."""
    # The wall's shared login asks who is writing, unless the entry carries its writer's pass.
    deed = deed_in(body, body.dated(_LONGEST_WAIT), None if body.made_by else actor())
    happened_at = time_given("happened_at", body.happened_at)
    photos = _photos()
    command = WriteEntry(
        # Two programs may well both count from 1, so an id is the same only if the writer is.
        key=f"{deed.by.id}/id/{body.id}" if body.id else f"{deed.by.id}/content/{_digest(body, photos)}",
        key_is_content=not body.id,
        text=body.text,
        category=body.category,
        happened_at=happened_at,
        age=deed.age,
        time_uncertain=deed.when.is_uncertain,
        sent_by=deed.sent_by.name if deed.sent_by else None,
        checkpoint=body.checkpoint,
        alert=body.alert,
        round=body.round,
        corrects=body.corrects,
        photos=photos,
        **signed_by(deed.by),
    )
    send_command(command)
    return ask(AskEntryWritten(command.key))


@api.endpoint("GET", "/entries", "client", answer=Page[Entry])
def list_entries(query: EntriesQuery) -> Page[Entry] | Response:
    """The occurrence book, in order of number. A client gets only released entries, as in the report."""
    end = time_given("to", query.end)
    question = AskEntries(
        start=time_given("from", query.start) or 0,
        end=FOREVER if end is None else end,
        **query.model_dump(exclude={"start", "end"}),
    )
    if not is_a_client():
        return ask(question, seconds=SEARCH_SECONDS)
    if query.released is False or query.alert or query.open is not None:
        raise Refusal('Filtering by "released", "alert" or "open" needs the role viewer or above', 403)
    return as_json(ask(AskReleasedEntries(question), seconds=SEARCH_SECONDS), Page[ReleasedEntry])


@api.endpoint("GET", "/entries/<number>", "client", answer=Entry)
def read_entry(number: str) -> Entry | Response:
    """One entry. A client gets only a released one, as in the report."""
    if is_a_client():
        return as_json(ask(AskReleasedEntry(number_in(number, "entry"))), ReleasedEntry)
    return one_entry(number)


def one_entry(number: str) -> Entry:
    return ask(AskEntry(number_in(number, "entry")))


@api.endpoint("GET", "/entries/<number>/photos/<position>", "client", also=("image/jpeg",))
def entry_photo(number: str, position: str) -> Response:
    """One of an entry's photographs. The first is 1."""
    question = AskEntryPhoto(number_in(number, "entry"), number_in(position, "photograph"))
    if is_a_client() and question.position > ask(AskReleasedEntry(question.number)).photos:
        raise Refusal("There is no such photograph", 404)
    stored = b64decode(ask(question, seconds=SEARCH_SECONDS))
    return Response(
        context().threads("photographs").run(partial(without_codes, stored)), mimetype="image/jpeg"
    )


@api.endpoint("POST", "/entries/<number>/release", "supervisor")
def release_entry(number: str) -> Entry:
    """Let the client's report show an entry, with its photographs."""
    send_command(ReleaseEntry(number_in(number, "entry"), **signed_by_caller()))
    return one_entry(number)


@api.endpoint("DELETE", "/entries/<number>/release", "supervisor")
def withhold_entry(number: str) -> Entry:
    """Keep it from the client, released or not. A report that has been sent stays as it was."""
    send_command(WithholdEntry(number_in(number, "entry"), **signed_by_caller()))
    return one_entry(number)


@api.endpoint("POST", "/entries/<number>/close", "guard")
def close_entry(number: str, body: CloseBody) -> Entry:
    """Close an incident. 409 for any other entry."""
    send_command(CloseEntry(number_in(number, "entry"), body.note or None, **signed_by_caller()))
    return one_entry(number)


def _photos() -> list[str]:
    if stray := next((name for name in request.files if name != "photo"), None):
        raise Refusal(f'Send each photograph as "photo", not as "{stray[:40]}"', field="photo")
    # A form whose chooser was left empty sends a file with no name.
    uploads = [upload for upload in request.files.getlist("photo") if upload.filename]
    if len(uploads) > MOST_PHOTOS:
        raise Refusal(later("An entry holds up to {most} photographs", most=MOST_PHOTOS), field="photo")
    photos = []
    for position, upload in enumerate(uploads, 1):
        try:
            reduce = partial(reduced_for_keeping, upload.stream, "photo")
            photos.append(b64encode(context().threads("photographs").run(reduce, QUEUE_SECONDS)).decode())
        except Refusal as refusal:
            if len(uploads) == 1 or not refusal.field:
                raise
            which = say("Photograph {position}", position=position)
            raise Refusal(headed(which, refusal.text), refusal.status, refusal.field) from None
    return photos


def _digest(body: EntryBody, photos: list[str]) -> str:
    content = body.model_dump_json(exclude={"age_seconds", "made_by", "clocks"})
    return hashlib.sha256("\n".join([content, *photos]).encode()).hexdigest()
