"""Builds requests for the formats, and puts what they read in a shape that suits a table."""

import base64
import json
import tomllib
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from watchclock_ingest.features.devices.formats import FORMATS
from watchclock_ingest.reading.model import Memory, Request
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.devices.site import Mapping
from watchclock_shared.messages.records import Event
from watchclock_shared.storage.pictures import picture_name

SAMPLES = Path(__file__).parents[1] / "features/devices/samples"
INDEX = json.loads((SAMPLES / "index.json").read_text())
JPEG = (SAMPLES / "axis-bare-picture.jpg").read_bytes()
JPEG_64 = base64.b64encode(JPEG).decode()
SCENE = (SAMPLES / "scene.jpg").read_bytes()
SCENE_64 = base64.b64encode(SCENE).decode()
NOON = 1773028800000  # 2026-03-09 12:00 in Singapore


def request(
    body=b"",
    query="",
    content_type="",
    path="/e",
    zone="Asia/Singapore",
    arrival=NOON,
    mapping=None,
    memory=None,
):
    if not isinstance(body, (bytes, str)):
        body = json.dumps(body)
    content = body.encode() if isinstance(body, str) else body
    return Request(
        path, query.encode(), content_type, content, ZoneInfo(zone), arrival, mapping, memory or Memory()
    )


def sample(entry):
    body = (SAMPLES / entry["body"]).read_bytes() if entry["body"] else b""
    mapping = Mapping(**tomllib.loads(entry["device_map"])) if "device_map" in entry else None
    content_type = entry["headers"].get("Content-Type", "")
    return request(body, entry["query"], content_type, entry["fixed_path"] or "/e", mapping=mapping)


def multipart(*parts):
    """Each part is a name and its content."""
    head = b'--cut\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
    return b"".join(head % (name.encode(), request(content).body) for name, content in parts) + b"--cut--\r\n"


def read(format_name, *args, **kwargs):
    return FORMATS[format_name].read(request(*args, **kwargs))


def only(format_name, *args, **kwargs):
    [sighting] = read(format_name, *args, **kwargs).sightings
    return sighting


def events(format_name, *args, **kwargs):
    return [(seen.source, seen.kind, seen.active) for seen in read(format_name, *args, **kwargs).sightings]


def refusal(format_name, *args, **kwargs):
    with pytest.raises(Refusal) as caught:
        read(format_name, *args, **kwargs)
    return caught.value


def heard(reading, device="box"):
    """The record that ingest would make of it."""
    sent = [
        Event(
            s.source,
            s.kind,
            s.active,
            s.time,
            s.id,
            s.picture and picture_name(s.picture),
            s.paired,
            s.by,
            s.badge,
        )
        for s in reading.sightings
    ]
    return Heard(device, sent, restored=reading.restored)


def reported(name):
    """An invented message in the shape of one that went wrong in a public report."""
    return json.loads((SAMPLES.with_name("reported") / f"{name}.json").read_text())
