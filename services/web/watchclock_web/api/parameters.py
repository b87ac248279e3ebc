"""The parameters that several endpoints share."""

from pydantic import BaseModel, Field

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.question import LONGEST_PAGE
from watchclock_web.context import context
from watchclock_web.periods import read_time

SEARCH_SECONDS = 20
MOST_DIGITS = 15
TIME = "RFC 3339, or a date or time in the site's zone."


class Paged(BaseModel):
    limit: int = Field(100, ge=1, le=LONGEST_PAGE)
    cursor: str | None = Field(None, description="The `next` of the page before.")


class Ranged(BaseModel):
    start: str | None = Field(None, alias="from", description=TIME)
    end: str | None = Field(None, alias="to", description=f"{TIME} It is not itself included.")


def time_given(name: str, text: str | None) -> int | None:
    return read_time(name, text, context().site, context().now())


def number_in(text: str, of: str) -> int:
    """The number that a path gives for something, such as an entry."""
    if not text.isdecimal() or len(text) > MOST_DIGITS:
        raise Refusal(f"There is no such {of}", 404)
    return int(text)
