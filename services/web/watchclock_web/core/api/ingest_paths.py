"""Ingest's part of the OpenAPI document. It reads requests by format, not by one model."""

from typing import Any

from pydantic import TypeAdapter

from watchclock_shared.features.watchers.records import Condition

_REPLIES = {
    "200": "Stored on disk.",
    "400": "Unreadable; the reply names the cause.",
    "401": "Unknown token.",
    "413": "Over 16 MiB, or over 10,000 events or conditions.",
    "429": "Over 60,000 requests in a minute for this token.",
    "503": "It cannot be stored now; send it again.",
}
_TEXT = {"type": "string"}
_TIME = {"type": ["string", "number"], "description": "RFC 3339, a local time, or an epoch."}
_EVENT = {
    "type": "object",
    "properties": {
        "source": _TEXT,
        "kind": {"type": "string", "default": "input"},
        "time": _TIME,
        "id": _TEXT,
        "active": {"type": "boolean", "default": True},
        "by": _TEXT,
        "badge": _TEXT,
        "picture": {"type": "string", "contentEncoding": "base64"},
    },
}
_REPORT = {
    "type": "object",
    "required": ["conditions"],
    "properties": {
        "time": _TIME,
        "conditions": {"type": "array", "items": TypeAdapter(Condition).json_schema()},
    },
}
_TEXTS = {"type": "object", "additionalProperties": _TEXT}
_STATUS = {"enum": ["firing", "resolved"]}
_WEBHOOK = {
    "type": "object",
    "description": "The webhook of Alertmanager or Grafana.",
    "required": ["status", "alerts"],
    "properties": {
        "status": _STATUS,
        "receiver": _TEXT,
        "groupKey": _TEXT,
        "truncatedAlerts": {"type": "integer"},
        "alerts": {
            "type": "array",
            "items": {
                "type": "object",
                "properties": {
                    "status": _STATUS,
                    "fingerprint": _TEXT,
                    "labels": _TEXTS,
                    "annotations": _TEXTS,
                    "startsAt": _TIME,
                    "endsAt": _TIME,
                },
            },
        },
    },
}
_KUMA_STATUS = {
    "name": "status",
    "in": "query",
    "description": "As for Uptime Kuma: anything but up is a failure.",
    "schema": _TEXT,
}


def _path(summary: str, methods: list[str], parameters: list[str], body: object = None) -> dict[str, Any]:
    path: dict[str, Any] = {
        "servers": [{"url": "http://localhost:8081", "description": "The ingest port"}],
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": _TEXT} for name in parameters
        ],
    }
    for method in methods:
        path[method] = {
            "summary": summary,
            "security": [],
            "responses": {status: {"description": meaning} for status, meaning in _REPLIES.items()},
        }
        if body and method in ("post", "put"):
            path[method]["requestBody"] = {"content": {"application/json": {"schema": body}}}
    return path


def _ping(summary: str, parameters: list[str]) -> dict[str, Any]:
    path = _path(summary, methods=["head", "get", "post"], parameters=parameters)
    path["parameters"].append(_KUMA_STATUS)
    return path


INGEST_PATHS = {
    "/e/{token}": _path(
        "An event in the device's format. A native event's fields may also be a query or a form.",
        methods=["get", "post", "put"],
        parameters=["token"],
        body={"oneOf": [_EVENT, {"type": "array", "items": _EVENT}]},
    ),
    "/ping/{token}": _ping("A job succeeded, unless `status` says otherwise.", ["token"]),
    "/ping/{token}/{outcome}": _ping(
        "The outcome is start, fail, log, an exit status, or the job's slug for a success.",
        ["token", "outcome"],
    ),
    "/ping/{token}/{slug}/{outcome}": _ping(
        "The same after a slug, as for Healthchecks. The slug is the job's id.", ["token", "slug", "outcome"]
    ),
    "/watch/{token}": _path(
        "Everything that a script sees now, or one group of alerts from Alertmanager or Grafana.",
        methods=["put", "post"],
        parameters=["token"],
        body={"anyOf": [_REPORT, _WEBHOOK]},
    ),
}


def site_paths(
    report: dict[str, Any], reply: dict[str, Any], claim: dict[str, Any], operator: dict[str, Any]
) -> dict[str, Any]:
    """Those of a control room, given the schemas of what a site sends and is answered."""
    operators = _path("Asks who an operator is.", ["post"], ["token"], claim)
    operators["post"]["responses"]["200"] = {
        "description": "Who he is now.",
        "content": {"application/json": {"schema": operator}},
    }
    reports = _path("A site's report. GET only tries the address.", ["get", "post"], ["token"], report)
    pictures = _path(
        "Asks for, or hands in, a picture. Its name is its SHA-256, and .jpg, .png or .gif.",
        methods=["head", "put"],
        parameters=["token", "name"],
    )
    limits = {
        "413": {"description": "A report is over 256 KiB, or a picture over 8 MiB."},
        "429": {"description": "This site sends too much, or too often."},
    }
    replied = {
        "description": "Any news that follows its cursor is on disk.",
        "content": {"application/json": {"schema": reply}},
    }
    for method in ("get", "post"):
        reports[method]["responses"] |= limits | {"200": replied}
    for method in ("head", "put"):
        pictures[method]["responses"] |= limits
    return {
        "/sites/{token}": reports,
        "/sites/{token}/pictures/{name}": pictures,
        "/sites/{token}/operators": operators,
    }
