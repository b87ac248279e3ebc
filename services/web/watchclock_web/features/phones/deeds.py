"""Who did what a phone or a program has sent, and when. Scans, entries and all else go through here."""

import math
import secrets
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypedDict

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from watchclock_shared.errors import BadValue, Refusal
from watchclock_shared.features.checkpoints.words import SENT_LATE_AFTER
from watchclock_shared.features.phones.records import FromPhone, Who
from watchclock_shared.messages.evidence import Position
from watchclock_shared.messages.wire import decode
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import DAY, SECOND
from watchclock_web.core.access.callers import caller
from watchclock_web.core.api.parameters import Body
from watchclock_web.core.context import context

from .dating import Dated, Leg, date
from .passes import maker_of, time_of_contact

OLDEST = DAY
TOO_OLD = later("That is over a day old, so it cannot be counted")
FOR_THE_PAGE = "For the patrol page."


def _age(seconds: float) -> float:
    if seconds < 0:
        raise BadValue("must not be below 0")
    if seconds * SECOND > OLDEST:
        raise ValueError(TOO_OLD)
    return seconds


class PhoneBody(Body):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = Field(
        None, min_length=1, max_length=200, description="The same deed under the same id counts once."
    )
    age_seconds: Annotated[float, Field(allow_inf_nan=False), AfterValidator(_age)] = Field(
        0, description="How long ago it was done, up to a day."
    )
    made_by: str | None = Field(None, max_length=2000, description=FOR_THE_PAGE)
    clocks: str | None = Field(None, max_length=2000, description=FOR_THE_PAGE)

    def dated(self, oldest: int = OLDEST) -> Dated:
        """When it was done. A program says so, and the patrol page gives its clocks' readings."""
        now = context().now()
        if self.clocks is None:
            age = round(min(max(self.age_seconds * SECOND, 0), oldest))
            return Dated(now - age, age > SENT_LATE_AFTER and not caller().key_token, now - age)
        try:
            contact, before, after = decode(tuple[str, Leg, Leg], self.clocks)
        except ValidationError:
            return Dated(now, True, now)
        if (contact_at := time_of_contact(contact)) is None:
            return date(now - oldest, None, after, now)
        return date(contact_at, before, after, now)


class LocatedBody(PhoneBody):
    """Its position is dropped unless the site has switched `location` on."""

    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    accuracy_metres: float | None = Field(None, ge=0, le=2e7, description="Give all three, or none.")

    def position(self) -> Position | None:
        if self.latitude is None or self.longitude is None or self.accuracy_metres is None:
            return None
        found = Position(round(self.latitude, 6), round(self.longitude, 6), math.ceil(self.accuracy_metres))
        return found if context().site.settings.location else None


class RecordFields(TypedDict):
    """The fields of `FromPhone`."""

    id: str
    by: Who
    sent_by: Who | None
    age: int
    time_uncertain: bool


@dataclass(frozen=True)
class Deed:
    id: str
    by: Who
    sent_by: Who | None
    when: Dated

    @property
    def age(self) -> int:
        """How long ago it was done, as of this moment, since reading a photograph takes time."""
        return max(context().now() - self.when.at, 0)

    def as_record(self) -> RecordFields:
        return RecordFields(
            id=self.id, by=self.by, sent_by=self.sent_by, age=self.age, time_uncertain=self.when.is_uncertain
        )


def deed_in(body: PhoneBody, when: Dated, sender: Who | None = None) -> Deed:
    """The deed that a request tells of. Its sender is the caller, unless another is given."""
    maker = maker_of(body.made_by, when, sender or Who(caller().name, caller().author_id))
    # Two programs may well both count from 1, so an id is the same only if the maker is.
    return Deed(f"{maker.by.id}/{body.id or secrets.token_hex(8)}", maker.by, maker.sent_by, when)


def require_recent(deed: Deed) -> None:
    if deed.age > OLDEST + SECOND:
        raise Refusal(TOO_OLD, field="age_seconds")


def store(record: FromPhone) -> None:
    """Returns once it is on the disk."""
    context().threads("what phones send", 2).run(
        partial(context().web.outbox.store, record), queue_seconds=20
    )
