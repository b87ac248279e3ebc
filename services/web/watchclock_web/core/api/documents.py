"""The OpenAPI and AsyncAPI documents, made from the endpoints and the models that the code uses."""

import re
from dataclasses import dataclass, fields, make_dataclass
from importlib.metadata import version
from typing import Any, get_args

from flask import Response
from pydantic import TypeAdapter

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.features.control_room.link import OperatorAnswer, OperatorClaim, SiteReply, SiteReport
from watchclock_shared.features.control_room.messages import SiteView
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.rounds.messages import RouteView
from watchclock_shared.messages.alerts import Alert, AlertEvent, Change
from watchclock_shared.messages.topics import Thing, Topics
from watchclock_shared.messages.wire import Instant
from watchclock_shared.vocabulary import SERVICES
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context

from .endpoints import Endpoint
from .ingest_paths import INGEST_PATHS, site_paths

Json = dict[str, Any]

_STATES: dict[Thing, type] = {
    "checkpoints": CheckpointView,
    "routes": RouteView,
    "devices": DeviceView,
    "sites": SiteView,
    "alerts": Alert,
}


@dataclass(frozen=True)
class Schemas:
    references: dict[Any, Json]  # for each model, what stands where it is used
    components: Json  # the definitions that those refer to


def schemas_of(outgoing: list[Any], incoming: list[Any]) -> Schemas:
    wanted: list[Any] = [(shape, "serialization", TypeAdapter(shape)) for shape in dict.fromkeys(outgoing)]
    wanted += [(shape, "validation", TypeAdapter(shape)) for shape in dict.fromkeys(incoming)]
    by_shape_and_mode, shared = TypeAdapter.json_schemas(wanted, ref_template="#/components/schemas/{model}")
    references = {shape: schema for (shape, _mode), schema in by_shape_and_mode.items()}
    return Schemas(references, components=shared["$defs"])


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
    schemas = schemas_of(
        outgoing=[Error, SiteReply, OperatorAnswer, *answers], incoming=[SiteReport, OperatorClaim, *bodies]
    )
    paths: Json = {}
    for each in endpoints:
        path = "/api/v1" + re.sub(r"<(\w+)>", r"{\1}", each.path)
        paths.setdefault(path, {})[each.method.lower()] = _operation(each, schemas.references)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Watchclock", "version": version("watchclock")},
        "servers": [{"url": "http://localhost:8080", "description": "The web port"}],
        "security": [{"key": []}],
        "paths": paths
        | INGEST_PATHS
        | site_paths(
            *(schemas.references[each] for each in (SiteReport, SiteReply, OperatorClaim, OperatorAnswer))
        ),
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


@needs("subscriber")
def asyncapi() -> Json:
    topics = Topics("{site}")
    retained = {thing: _with_as_of(thing, view) for thing, view in _STATES.items()}
    schemas = schemas_of(outgoing=[AlertEvent, *retained.values()], incoming=[])
    channels = {}
    for change in get_args(Change):
        meaning = "Not retained; may come twice."
        channels[f"alert_{change}"] = _channel(topics.alert(change), meaning, schemas.references[AlertEvent])
    for thing, shape in retained.items():
        meaning = "Retained. An empty message means that it has ended."
        address = topics.state(thing, "{id}")
        channels[f"state_{thing}"] = _channel(address, meaning, schemas.references[shape])
    channels["status"] = _status_channel(topics)
    login = {"type": "userPassword", "description": "A key's id and token."}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Watchclock", "version": version("watchclock")},
        "servers": {"broker": {"host": "localhost:1883", "protocol": "mqtt", "security": [login]}},
        "channels": channels,
        "operations": {
            name: {
                "action": "send",
                "channel": {"$ref": f"#/channels/{name}"},
                "bindings": {"mqtt": {"qos": 1}},
            }
            for name in channels
        },
        "components": {"schemas": schemas.components},
    }


def _with_as_of(thing: Thing, view: type) -> type:
    """The model of a retained message, which is the API's view with one more field."""
    view_fields = [(field.name, field.type) for field in fields(view)]
    shape = make_dataclass(f"Retained{view.__name__}", [*view_fields, ("as_of", Instant)])
    shape.__doc__ = f"One of the API's {thing}, and the time up to which it was judged."
    return shape


def _status_channel(topics: Topics) -> Json:
    payload = {"type": "string", "enum": ["online", "offline"]}
    channel = _channel(f"{topics.root}/status/{{service}}", "Retained.", payload, media="text/plain")
    channel["parameters"]["service"] = {"enum": list(SERVICES)}
    return channel


def _channel(address: str, description: str, payload: Json, media: str = "application/json") -> Json:
    return {
        "address": address,
        "description": description,
        "parameters": {name: {} for name in re.findall(r"{(\w+)}", address)},
        "messages": {"message": {"contentType": media, "payload": payload}},
    }
