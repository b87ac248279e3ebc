"""The parameters and bodies that several endpoints share."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, PlainValidator, WithJsonSchema

from watchclock_shared.errors import BadValue, Refusal
from watchclock_shared.messages.question import LONGEST_PAGE
from watchclock_shared.time.durations import DAY, SECOND, parse_duration, spell_duration
from watchclock_web.core.context import context
from watchclock_web.core.periods import read_time

from .inputs import Input

SEARCH_SECONDS = 20
MOST_DIGITS = 15
TIME = "RFC 3339, or a date or time in the site's zone."

Words = Annotated[str, Field(min_length=1, max_length=1000)]
OptionalWords = Annotated[str | None, Field(max_length=1000)]

DURATION_SCHEMA = WithJsonSchema({"type": "string", "examples": ["90s", "10m", "1h30m", "2d"]})


class Paged(Input):
    limit: int = Field(100, ge=1, le=LONGEST_PAGE)
    cursor: str | None = Field(None, description="The `next` of the page before.")


class Ranged(Input):
    start: str | None = Field(None, alias="from", description=TIME)
    end: str | None = Field(None, alias="to", description=f"{TIME} It is not itself included.")

    def as_asked(self) -> dict[str, Any]:
        """All its parameters, as a question to the timer takes them."""
        return self.model_dump() | {
            "start": time_given("from", self.start),
            "end": time_given("to", self.end),
        }


def time_given(name: str, text: str | None) -> int | None:
    return read_time(name, text, context().site, context().now())


def number_in(text: str, of: str) -> int:
    """The number that a path gives for something, such as an entry."""
    if not text.isdecimal() or len(text) > MOST_DIGITS:
        raise Refusal(f"There is no such {of}", 404)
    return int(text)


def duration_between(shortest: int, longest: int) -> PlainValidator:
    def read(value: object) -> int:
        duration = parse_duration(str(value))
        if not shortest <= duration <= longest:
            raise BadValue(f"must be from {spell_duration(shortest)} to {spell_duration(longest)}")
        return duration

    return PlainValidator(read)


class Body(Input):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class ReasonBody(Body):
    reason: Words


class MuteBody(ReasonBody):
    duration: Annotated[int, duration_between(SECOND, 366 * DAY), DURATION_SCHEMA] = Field(alias="for")


class Dated(Paged):
    before: str | None = Field(None, description=TIME)

    def as_asked(self) -> dict[str, Any]:
        return self.model_dump() | {"before": time_given("before", self.before)}
