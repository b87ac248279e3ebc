"""JSON Schemas for the OpenAPI and AsyncAPI documents, made from the models that the code uses."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

Json = dict[str, Any]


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
