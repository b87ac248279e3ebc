"""The AsyncAPI document, which describes the MQTT topics that third parties may read."""

import re
from dataclasses import fields, make_dataclass
from importlib.metadata import version
from typing import get_args

from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.rounds.messages import RouteView
from watchclock_shared.messages.alerts import Alert, AlertEvent, Change
from watchclock_shared.messages.topics import Thing, Topics
from watchclock_shared.messages.wire import Instant
from watchclock_shared.vocabulary import SERVICES
from watchclock_web.core.access.roles import needs

from .schemas import Json, schemas_of

_STATES: dict[Thing, type] = {
    "checkpoints": CheckpointView,
    "routes": RouteView,
    "devices": DeviceView,
    "alerts": Alert,
}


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
