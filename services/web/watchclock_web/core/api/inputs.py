"""Reads a request's query or body into a model, and names the first mistake in plain words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from flask import request
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from watchclock_shared.complaints import complaint_about, whole_message
from watchclock_shared.errors import Refusal

M = TypeVar("M", bound=BaseModel)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# What a person calls each field whose own name is not a noun.
_NOUNS = {
    "for": "duration",
    "every": "interval",
    "from": "start",
    "to": "end",
    "up_to": "last alert",
    "ids": "list of alerts",
    "age_seconds": "age",
    "corrects": "number of the corrected entry",
    "happened_at": "time",
    "redate": "answer",
}

# One slash, then printable ASCII with no backslash. Browsers take "//host" and "/\host" for another site.
_PATH_ON_THIS_SITE = re.compile(r"/([\w?][!-\[\]-~]*)?", re.ASCII)


def read_query(model: type[M]) -> M:
    """A parameter that is repeated becomes one with commas. One left empty, as by a form, is not given."""
    given = {name: ",".join(values) for name, values in request.args.lists() if any(values)}
    with _refusing_mistakes():
        return model.model_validate(given)


def read_body(model: type[M]) -> M:
    """Reads the body into a model: as JSON if it looks so, since curl calls everything a form."""
    may_hold_files = request.mimetype == "multipart/form-data"
    body = b"" if may_hold_files else request.get_data().removeprefix(_BYTE_ORDER_MARK).strip()
    with _refusing_mistakes():
        if body.startswith((b"{", b"[")) or (body and request.is_json):
            return model.model_validate_json(body)
        return model.model_validate(request.form.to_dict())


@contextmanager
def _refusing_mistakes() -> Iterator[None]:
    try:
        yield
    except ValidationError as invalid:
        error = invalid.errors()[0]
        field = str(error["loc"][0]) if error["loc"] else None
        raise Refusal(_sentence(field, error), field=field) from None


def _sentence(field: str | None, error: ErrorDetails) -> str:
    """Words a mistake for a dialog to show as it is. A program finds the field's name beside it."""
    if message := whole_message(error):
        return message[0].upper() + message[1:]
    if field is None:
        return (
            "The body is not valid JSON"
            if error["type"] == "json_invalid"
            else "The body must be a JSON object"
        )
    if error["type"] == "extra_forbidden":
        return f'This request has no use for "{field}"'
    subject = f"The {_NOUNS.get(field, field.replace('_', ' '))}"
    if error["type"] in ("missing", "string_too_short"):
        return f"{subject} is required"
    return complaint_about(subject, error)


def local_path(parameter: str) -> str | None:
    """That parameter of the request, unless it could lead to another site."""
    return if_local(request.values.get(parameter, ""))


def if_local(path: str) -> str | None:
    return path if _PATH_ON_THIS_SITE.fullmatch(path) else None


class Input(BaseModel):
    """The base of a query or a body. Its validator is built at first use, since most are never used."""

    model_config = ConfigDict(defer_build=True)
