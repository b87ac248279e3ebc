import gzip
import subprocess
import sys
import zlib

import pytest

from tests.support.parsing import events, multipart, read, refusal
from watchclock_ingest.features.devices.formats import FORMATS
from watchclock_ingest.reading.model import LARGEST_BODY
from watchclock_shared.features.devices.site import Mapping

MAPPING = Mapping(kind="kind")
BATCHES = {
    "native": lambda count: [{"source": "a"}] * count,
    "mapped": lambda count: [{"kind": "a"}] * count,
    "hikvision": lambda count: [{"eventType": "IO"}] * count,
    "dahua": lambda count: "Code=AlarmLocal;action=Start\n" * count,
    "uniview": lambda count: [{"AlarmType": "a"}] * count,
    "aibox": lambda count: [{"Result": {"Type": "a"}}] * count,
    "vigi": lambda count: {"event_list": [{"event_type": ["a"] * (count - 1)}, {"event_type": "b"}]},
    "unifi": lambda count: {"alarm": {"triggers": [{"key": "a", "device": n} for n in range(count)]}},
}


@pytest.mark.parametrize("name", BATCHES)
def test_ten_thousand_events_and_no_more(name):
    assert len(read(name, BATCHES[name](10_000), mapping=MAPPING).sightings) == 10_000
    assert refusal(name, BATCHES[name](10_001), mapping=MAPPING).status == 413


@pytest.mark.parametrize(
    "compress", [bytes, zlib.compress, gzip.compress, lambda b: zlib.compress(b, wbits=-15)]
)
def test_sixteen_mebibytes_and_no_more(compress):
    body = b'{"source": "a"}'.ljust(LARGEST_BODY)
    assert events("native", compress(body)) == [("a", "input", True)]
    assert refusal("native", compress(body + b" ")).status == 413


def test_sixty_four_levels_and_no_more():
    def as_json(depth):
        return '{"source": "a", "x": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

    def as_xml(depth):
        return "<a><eventType>IO</eventType>" + "<b>" * (depth - 1) + "</b>" * (depth - 1) + "</a>"

    assert events("native", as_json(64)) == [("a", "input", True)]
    assert events("hikvision", as_xml(64)) == [("main", "input", True)]
    for depth in (65, 5000):
        assert "64 levels" in str(refusal("native", as_json(depth)))
        assert "64 levels" in str(refusal("hikvision", as_xml(depth)))


@pytest.mark.parametrize("name", FORMATS)
def test_endless_nesting_is_unreadable(name):
    assert refusal(name, "[" * 2_000_000, mapping=MAPPING).status == 400


def test_brackets_in_a_name_are_not_nesting():
    assert events("native", {"source": "[" * 100}) == [("[" * 100, "input", True)]


@pytest.mark.parametrize(
    ("name", "body", "status"),
    [
        ("native", "[" + "{}," * 1_000_000 + "{}]", 413),
        ("native", "a=1&" * 20_000, 400),
        ("hikvision", "<a>" + "<b/>" * 1_000_000, 400),
        ("hikvision", "--cut\n\n" * 10_002, 413),
        ("hikvision", multipart(("a", "\n" * 600_000)), 400),
        (
            "hikvision",
            "--cut\nContent-Type: message/rfc822\n\n" + "Content-Type: message/rfc822\n\n" * 2000,
            400,
        ),
        ("hikvision", "--cut\n" + "Content-Type:\x1cmessage/rfc822\n\n" * 2000, 400),
    ],
    ids=["objects", "fields", "tags", "parts", "lines", "nested-parts", "disguised-parts"],
)
def test_a_body_that_would_be_costly_to_parse(name, body, status):
    assert refusal(name, body).status == status


def test_entities_are_not_expanded(tmp_path):
    file = tmp_path / "private"
    file.write_text("9")
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    doctype = f'<!DOCTYPE a [<!ENTITY e0 "9">{laughs}<!ENTITY file SYSTEM "{file.as_uri()}">]>'
    for entity in ("e0", "e9", "file"):
        body = f"{doctype}<a><eventType>VMD</eventType><channelID>1&{entity};</channelID></a>"
        assert events("hikvision", body) == [("channel:1", "motion", True)]


def test_heavy_libraries_wait_until_they_are_needed():
    script = "import sys, watchclock_ingest.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"lxml", "jmespath", "dateutil", "flask", "paho", "sqlalchemy"} & set(loaded.stdout.split())
