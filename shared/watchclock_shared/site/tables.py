"""What every table of the site file is made of: its base classes, and the sorts of value that keys take."""

import re
import secrets
import string
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from watchclock_shared.errors import BadValue
from watchclock_shared.text.language import known_language, languages
from watchclock_shared.time.durations import DAY, SECOND, parse_duration
from watchclock_shared.time.duty import Duty, time_of_day
from watchclock_shared.vocabulary import fold, kind_named

TimeOfDay = Annotated[int, PlainValidator(lambda value: time_of_day(str(value)) % DAY)]

Text = Annotated[str, Field(min_length=1, max_length=200)]
Kind = Annotated[Text, AfterValidator(kind_named)]


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _id(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", value):
        raise BadValue("is not an id; use up to 64 lower-case letters, digits and hyphens", value)
    return value


def _token(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._~-]{8,128}", value):
        raise ValueError("a token is 8 to 128 letters, digits or hyphens; 16 random ones suit every camera")
    return value


def _duration(value: object) -> int:
    duration = parse_duration(str(value))
    if duration < SECOND:
        raise BadValue('must be at least "1s"')
    return duration


def _duration_or_none_at_all(value: object) -> int:
    return parse_duration(str(value))


def _duty(value: object) -> Duty:
    lines = _listed(value)
    if not isinstance(lines, list) or not lines:
        raise ValueError('list at least one window, like ["mon-fri 22:00-06:00"], or leave duty out')
    return Duty.parse(tuple(map(str, lines)))


def _web_address(value: str) -> str:
    try:
        parts = urlsplit(value)
    except ValueError:  # its words may quote the address's login
        raise BadValue("must be a web address; percent-encode any odd character in it") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise BadValue("must be a web address that starts with http:// or https://")
    return value


def _language(value: object) -> str:
    by_name = (code for code, name in languages().items() if fold(name) == fold(str(value)))
    if code := known_language([str(value), *by_name]):
        return code
    raise BadValue(f"is not a language that Watchclock has; use one of {', '.join(languages())}", value)


LanguageCode = Annotated[str, BeforeValidator(_language)]
Lowered = BeforeValidator(_lower)
Listed = BeforeValidator(_listed)
Id = Annotated[str, Lowered, AfterValidator(_id)]
Token = Annotated[str, AfterValidator(_token)]
Duration = Annotated[int, PlainValidator(_duration)]
DurationOrZero = Annotated[int, PlainValidator(_duration_or_none_at_all)]

DutyHours = Annotated[Duty, PlainValidator(_duty)]

WebAddress = Annotated[str, AfterValidator(_web_address)]


class Table(BaseModel):
    """Any table of the site file. An unknown key is a mistake, since it may be a misspelt one."""

    model_config = ConfigDict(
        defer_build=True, extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        lowered = {key.lower(): value for key, value in values.items()}
        if len(lowered) < len(values):
            raise ValueError("a key appears twice, in different letter case; keep one spelling")
        return lowered


class Entry(Table):
    """A table with an id, by which other tables, topics and stored records refer to it."""

    id: Id
    """Up to 64 lower-case letters, digits and hyphens. History belongs to it, so rename with `name`."""
    name: Text | None = None
    """Any text. People are shown the id if there is none."""

    @property
    def own_name(self) -> str:
        """Its name as the site file gives it, which others may have too."""
        return self.name or self.id

    @property
    def label(self) -> str:
        return self.own_name


class Destination(Entry):
    """Somewhere that the notifier sends to. Its Apprise `url` is a secret."""

    url: str = Field(min_length=1, repr=False)
    """An Apprise URL with one recipient, so that a retry sends nobody a second copy."""
    language: LanguageCode | None = None
    """The language that it is sent in, or else the site's."""


def new_token(length: int = 16) -> str:
    """A random token. It has 16 characters by default, since cameras take no longer a password."""
    return "".join(secrets.choice(string.ascii_lowercase + string.digits) for _ in range(length))
