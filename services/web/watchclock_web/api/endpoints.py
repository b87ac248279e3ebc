"""Declares an endpoint once, for Flask and for the OpenAPI document alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from flask import Blueprint, Response, request
from pydantic import BaseModel

from watchclock_shared.messages.wire import encode
from watchclock_shared.vocabulary import Role

from ..access.roles import needs
from .inputs import read_body, read_query

Handler = TypeVar("Handler", bound=Callable[..., Any])
api = Blueprint("api", __name__, url_prefix="/api/v1")


@dataclass(frozen=True)
class Endpoint:
    """One operation of the API, with the models of what it takes and gives."""

    method: str
    path: str
    role: Role
    summary: str
    query: type[BaseModel] | None
    body: type[BaseModel] | None
    answer: Any
    other_media_types: tuple[str, ...]


ENDPOINTS: list[Endpoint] = []
_LARGEST_BODIES: dict[str, int] = {}  # by the view's name


def take_uploads(view: str, largest_body: int) -> None:
    """For a page whose form has a file in it. `view` is its name, with that of its blueprint."""
    _LARGEST_BODIES[view] = largest_body


def allow_uploads() -> None:
    if request.mimetype == "multipart/form-data" and request.endpoint in _LARGEST_BODIES:
        request.max_content_length = _LARGEST_BODIES[request.endpoint]


def endpoint(
    method: str,
    path: str,
    role: Role,
    answer: Any = None,
    also: tuple[str, ...] = (),
    largest_body: int | None = None,
) -> Callable[[Handler], Handler]:
    """The handler's `query` and `body` parameters are read from the request by their annotations.

    Its docstring becomes the summary in the OpenAPI document. A handler that may return a file
    names its JSON model in `answer`, and the file's media types in `also`. One that takes files says
    how many bytes in `largest_body`.
    """

    def register(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        declared = Endpoint(
            method=method,
            path=path,
            role=role,
            summary=handler.__doc__ or "",
            query=hints.get("query"),
            body=hints.get("body"),
            answer=answer or hints["return"],
            other_media_types=also,
        )
        ENDPOINTS.append(declared)
        if largest_body:
            _LARGEST_BODIES[f"{api.name}.{handler.__name__}"] = largest_body

        @needs(role)
        def view(**arguments: Any) -> Response:
            if declared.query:
                arguments["query"] = read_query(declared.query)
            if declared.body:
                arguments["body"] = read_body(declared.body)
            result = handler(**arguments)
            if isinstance(result, Response):
                return result
            return Response(encode(result, declared.answer), mimetype="application/json")

        api.add_url_rule(path, handler.__name__, view, methods=[method])
        return handler

    return register
