"""The OpenAPI document, made from the endpoints as they are declared."""

import re
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from flask import Response

from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context

from .endpoints import Endpoint
from .ingest_paths import INGEST_PATHS
from .schemas import Json, schemas_of


@dataclass
class Error:
    """Names the cause, and the parameter at fault if there is one."""

    error: str
    field: str | None = None


@needs("subscriber")
def openapi() -> Json:
    endpoints = context().parts(Endpoint)
    answers = [each.answer for each in endpoints if each.answer is not Response]
    bodies = [each.body for each in endpoints if each.body]
    schemas = schemas_of(outgoing=[Error, *answers], incoming=bodies)
    paths: Json = {}
    for each in endpoints:
        path = "/api/v1" + re.sub(r"<(\w+)>", r"{\1}", each.path)
        paths.setdefault(path, {})[each.method.lower()] = _operation(each, schemas.references)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Watchclock", "version": version("watchclock")},
        "servers": [{"url": "http://localhost:8080", "description": "The web port"}],
        "security": [{"key": []}],
        "paths": paths | INGEST_PATHS,
        "components": {
            "schemas": schemas.components,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint, references: dict[Any, Json]) -> Json:
    parameters: list[Json] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"<(\w+)>", endpoint.path)
    ]
    if endpoint.query:
        given = endpoint.query.model_json_schema()["properties"]
        parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in given.items()]
    content: Json = {media: {} for media in endpoint.other_media_types}
    if endpoint.answer in references:
        content["application/json"] = {"schema": references[endpoint.answer]}
    refusal = (
        "400 bad input, 401 no key, 403 too low a role, 404, 409, 410, or 503 not confirmed by the timer."
    )
    operation: Json = {
        "summary": endpoint.handler.__doc__ or "",
        "description": f"Needs the role {endpoint.role} or above.",
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done.", "content": content},
            "default": {
                "description": refusal,
                "content": {"application/json": {"schema": references[Error]}},
            },
        },
    }
    if endpoint.body:
        operation["requestBody"] = {"content": {"application/json": {"schema": references[endpoint.body]}}}
    return operation
