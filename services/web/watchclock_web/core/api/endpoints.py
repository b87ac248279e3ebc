"""Declares an endpoint once, for Flask and for the OpenAPI document alike."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, get_type_hints

from flask import Blueprint, Response, current_app, request
from pydantic import BaseModel

from watchclock_shared.messages.wire import encode
from watchclock_shared.vocabulary import Role
from watchclock_web.core.access.roles import needs

from .inputs import read_body, read_query

Handler = TypeVar("Handler", bound=Callable[..., Any])


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """One operation of the API, with the models of what it takes and gives."""

    method: str
    path: str
    role: Role
    handler: Callable[..., Any]
    query: type[BaseModel] | None
    body: type[BaseModel] | None
    answer: Any
    other_media_types: tuple[str, ...]

    def add_to(self, blueprint: Blueprint) -> None:
        @needs(self.role)
        @wraps(self.handler)
        def view(**arguments: Any) -> Response:
            if self.query:
                arguments["query"] = read_query(self.query)
            if self.body:
                arguments["body"] = read_body(self.body)
            result = self.handler(**arguments)
            return result if isinstance(result, Response) else as_json(result, self.answer)

        blueprint.add_url_rule(self.path, view_func=view, methods=[self.method])


def as_json(value: object, shape: Any) -> Response:
    return Response(encode(value, shape), mimetype="application/json")


class Api:
    """One feature's endpoints, under /api/v1."""

    def __init__(self) -> None:
        self.endpoints: list[Endpoint] = []

    def endpoint(
        self, method: str, path: str, role: Role, answer: Any = None, also: tuple[str, ...] = ()
    ) -> Callable[[Handler], Handler]:
        """Declares a handler, whose `query` and `body` are read from the request by their annotations.

        Its docstring becomes the summary in the OpenAPI document. A handler that may return a file
        names its JSON model in `answer`, and the file's media types in `also`.
        """

        def declare(handler: Handler) -> Handler:
            hints = get_type_hints(handler)
            declared = Endpoint(
                method=method,
                path=path,
                role=role,
                handler=handler,
                query=hints.get("query"),
                body=hints.get("body"),
                answer=answer or hints["return"],
                other_media_types=also,
            )
            self.endpoints.append(declared)
            return handler

        return declare


def takes_uploads(largest_body: int) -> Callable[[Handler], Handler]:
    """Lets a view or an endpoint take a form with files in it, of up to so many bytes."""

    def mark(view: Handler) -> Handler:
        view.largest_body = largest_body  # type: ignore[attr-defined]
        return view

    return mark


def allow_uploads() -> None:
    """Raises the limit on the present request's body, if its view takes files."""
    view = current_app.view_functions.get(request.endpoint or "")
    if request.mimetype == "multipart/form-data" and hasattr(view, "largest_body"):
        request.max_content_length = view.largest_body  # type: ignore[union-attr]
