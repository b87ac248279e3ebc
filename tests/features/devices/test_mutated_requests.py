"""Whatever is done to a sample, every format gives a valid reading or a refusal.

FUZZ_EXAMPLES=20000 makes a long run, with a fresh seed.
"""

import json
import os
import unicodedata
from dataclasses import replace

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.parsing import INDEX, JPEG, JPEG_64, NOON, multipart, request, sample
from watchclock_ingest.features.devices.formats import FORMATS
from watchclock_ingest.features.watchers.reports import read_report
from watchclock_ingest.reading.excerpt import excerpt
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.site import Mapping
from watchclock_shared.storage.pictures import picture_name

LONG_RUN = int(os.environ.get("FUZZ_EXAMPLES", "0"))
fuzz = settings(
    max_examples=LONG_RUN or 200,
    derandomize=not LONG_RUN,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

YEAR_3000 = 32503680000000
MAPPING = Mapping(
    events="alarm.triggers || Events",
    kind="key || Code || kind",
    source="join(':', [device, to_string(ceil(timestamp))]) || max_by(@, &id)",
    time="timestamp || time",
    id="eventId",
    active="active",
    picture="picture",
)
NATIVE = {
    "source": "a",
    "kind": "fall",
    "time": "9 Mar 2026 12:00 +08",
    "id": 1,
    "active": 1,
    "picture": JPEG_64,
}
REQUESTS = [
    *map(sample, INDEX),
    request([NATIVE, {"kind": "heartbeat"}]),
    request(multipart(("source", "a"), ("event", NATIVE), ("file", JPEG))),
    request({"time": NOON, "conditions": ["a", {"key": 1, "title": "b", "detail": "c", "severity": "info"}]}),
    request({"eventType": "duration", "channelID": 1, "DurationList": [{"relationEvent": "VMD"}]}),
    request({"AlarmType": "MotionAlarmOn", "RelatedObjects": {"ObjectList": [{"ObjectType": 2}]}}),
    request({"LibMatInfoList": [{"MatchStatus": 1}], "FaceInfoList": [{"PanoImage": {"Data": JPEG_64}}]}),
    request({"camera": 1, "event_list": [{"dateTime": "20260309062000", "event_type": ["MOTION"]}]}),
]
DOCUMENTS = [json.loads(sent.body) for sent in REQUESTS if sent.body.startswith((b"{", b"["))]
MARKS = [
    *(
        b"\r\n",
        b"\x00",
        b"\xff",
        b"\\ud800",
        b"\xed\xa0\x80",
        b"&",
        b"<",
        b"<!--",
        b"&#xD800;",
        b'"',
        b"%",
        b"--",
    ),
    *(
        b"9" * 300,
        b"\r\nContent-Transfer-Encoding: base64",
        b"\r\nContent-Transfer-Encoding: uue",
        b"; name*=x''%",
    ),
]
DATE_PIECES = [
    "2026",
    "03",
    "9",
    "12",
    "99",
    "0",
    "1e9",
    "Mar",
    "Mon",
    "pm",
    "UTC",
    "inf",
    "²",
    "٣",
    *"-/:.,+ TZh",
]

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(st.characters(exclude_categories=())),
    st.sampled_from(["heartbeat", "videoloss", "\ud800" * 150, "x" * 600, "a\n", "On", 10**400]),
)
values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(st.text(max_size=2), scalars, max_size=2)


def check_text(text, longest=200):
    assert 0 < len(text) <= longest
    assert not any(unicodedata.category(character) in ("Cc", "Cs") for character in text)


def check_time(time):
    assert time is None or (type(time) is int and 0 <= time < YEAR_3000)


def attempt(read, sent):
    try:
        return read(sent)
    except Refusal as refusal:
        assert refusal.status in (400, 413)
        check_text(str(refusal))
        return None


def check(sent):
    sent = replace(sent, mapping=MAPPING)
    for reading in filter(None, (attempt(known.read, sent) for known in FORMATS.values())):
        check_time(reading.time)
        for source in reading.restored:
            check_text(source)
        for seen in reading.sightings:
            for text in (seen.source, seen.kind, "none" if seen.id is None else seen.id):
                check_text(text)
            check_time(seen.time)
            assert seen.kind != "heartbeat"
            assert type(seen.active) is bool
            assert seen.picture is None or picture_name(seen.picture)
    conditions, time = attempt(read_report, sent) or ([], None)
    check_time(time)
    for condition in conditions:
        check_text(condition.key, 500)
        check_text(condition.title or "none")
        check_text(condition.detail or "none", 1000)
    assert len(excerpt(sent, ["q7m2x9c4v8b1n5k3"]).encode().decode()) <= 1500


def mutated(data, node):
    if not node or not isinstance(node, (dict, list)) or data.draw(st.integers(0, 7)) == 7:
        return data.draw(values | st.just([node, node]))
    copy = node.copy()
    at = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    if data.draw(st.integers(0, 7)) == 7:
        del copy[at]
    else:
        copy[at] = mutated(data, node[at])
    return copy


@fuzz
@given(st.sampled_from(REQUESTS), st.data())
def test_mutated_bytes(sent, data):
    field = "body" if sent.body else "query"
    content = getattr(sent, field)
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.sampled_from([0, 1, 8, 5000]))
        content = content[:start] + data.draw(st.binary(max_size=6) | st.sampled_from(MARKS)) + content[end:]
    check(replace(sent, **{field: content}))


@fuzz
@given(st.sampled_from(DOCUMENTS), st.data())
def test_mutated_structure(document, data):
    for _ in range(data.draw(st.integers(1, 3))):
        document = mutated(data, document)
    check(request(json.dumps(document)))


@fuzz
@given(st.lists(st.sampled_from(DATE_PIECES), max_size=14).map("".join))
def test_no_date_costs_the_event(spelled):
    [seen] = FORMATS["native"].read(request({"source": "a", "time": spelled})).sightings
    check_time(seen.time)
