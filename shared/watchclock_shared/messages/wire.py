"""Messages are plain dataclasses. This turns them into JSON and back, checking types on the way in."""

from datetime import UTC
from functools import cache
from typing import Annotated, Any, TypeVar, cast

from pydantic import BeforeValidator, PlainSerializer, TypeAdapter, WithJsonSchema

from watchclock_shared.time.correction import IS_A_TIME
from watchclock_shared.time.instants import parse_time, rfc3339

T = TypeVar("T")

Instant = Annotated[
    int,
    IS_A_TIME,
    BeforeValidator(lambda value: parse_time(value, UTC, 0) if isinstance(value, str) else value),
    PlainSerializer(rfc3339, return_type=str),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
"""Milliseconds in Python, RFC 3339 in JSON."""


@cache
def adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def encode(value: object, shape: Any = None) -> bytes:
    return adapter(cast(Any, shape or type(value))).dump_json(value, by_alias=True)


def encode_for_storage(value: object) -> str:
    """Encodes without nulls, which are a third of an alert.

    Each field that may be None must default to it.
    """
    return adapter(cast(Any, type(value))).dump_json(value, by_alias=True, exclude_none=True).decode()


def decode(shape: type[T], payload: bytes | str) -> T:
    return cast(T, adapter(cast(Any, shape)).validate_json(payload))
