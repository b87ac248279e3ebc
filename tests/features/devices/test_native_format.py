import pytest

from tests.support.parsing import JPEG, JPEG_64, NOON, events, multipart, only, read, refusal
from watchclock_ingest.reading.model import Reading, Sighting

FORM = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    "sent",
    [
        {"body": {"source": "gate", "kind": "input", "time": NOON, "id": 7}},
        {"body": [{"camera_id": "gate", "event": "checkin", "timestamp": NOON, "id": "7"}]},
        {"body": {"SOURCE": " gate ", "Event": "Press", "Time": NOON, "ID": 7.0, "active": None}},
        {"body": f'\ufeff {{"source": "gate", "time": {NOON}, "id": 7}}\n', "content_type": FORM},
        {"body": f'{{"source": "gate", "time": {NOON}, "id": 7}}'.encode("utf-16")},
        {"body": f"source=gate&kind=&time={NOON}&id=7\n", "content_type": "application/json"},
        {"body": multipart(("Source", "gate"), ("time", NOON), ("id", 7))},
        {"body": multipart(("event", {"source": "gate", "time": NOON}), ("id", 7))},
        {"query": "source=gate&time=2026-03-09T12:00:00+08:00&id=7"},
        {"query": "source=gate&id=7", "body": {"time": NOON, "source": ""}},
        {"query": "source=other&id=7", "body": {"time": NOON, "camera_id": "gate"}},
        {"query": f"source=gate&id=7&time={NOON}", "body": "Someone pressed the button"},
    ],
)
def test_every_spelling_of_one_event(sent):
    assert only("native", **sent) == Sighting("gate", "input", True, NOON, "7")


@pytest.mark.parametrize(
    ("sent", "picture"),
    [
        ({"body": {"picture": JPEG_64}}, JPEG),
        ({"body": {"picture": f"data:image/jpeg;base64,{JPEG_64}"}}, JPEG),
        ({"body": f"picture={JPEG_64}"}, JPEG),
        ({"body": multipart(("any", JPEG))}, JPEG),
        ({"body": JPEG}, JPEG),
        ({"body": {"picture": "PHN2Zy8+"}}, None),
        ({"body": {"picture": "http://192.0.2.1/a.jpg"}}, None),
        ({"body": {"picture": ["é"]}}, None),
        ({"body": multipart(("picture", b"\x00\xfe"))}, None),
        ({"body": b"RIFF" + bytes(range(256)) * 12_000}, None),
    ],
)
def test_pictures(sent, picture):
    assert only("native", query="source=gate", **sent).picture == picture


def test_the_picture_goes_with_each_event():
    body = multipart(("events", [{"source": "a"}, {"source": "b"}]), ("file", JPEG))
    assert [seen.picture for seen in read("native", body).sightings] == [JPEG, JPEG]


@pytest.mark.parametrize("value", [True, 1, "1", "TRUE", "on", "yes", "active"])
def test_active(value):
    assert only("native", {"source": "gate", "active": value}).active


@pytest.mark.parametrize("value", [False, 0, 0.0, "0", "False", " off ", "no", "inactive"])
def test_a_release(value):
    assert not only("native", {"source": "gate", "active": value}).active


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("sorce=a", '"source"'),
        ({"kind": "input"}, '"source"'),
        ({"source": " \x00"}, '"source"'),
        ({"source": {"a": 1}}, '"source"'),
        ([{"source": "a"}, {}], 'Event 2: There is no "source"'),
        ([{"source": "a"}, "b"], "Event 2 is not an object"),
        ({"source": "a", "kind": ["fire"]}, '"kind"'),
        ({"source": "a", "active": "maybe"}, '"active"'),
        ({"source": "a", "active": 2}, '"active"'),
        ({"source": "a", "active": []}, '"active"'),
        ("source=a&active=", '"active"'),
        ('{"source": "a", "active": fal', "not JSON"),
    ],
)
def test_a_refusal_names_its_cause(body, cause):
    refused = refusal("native", body)
    assert refused.status == 400
    assert cause in str(refused)


def test_a_heartbeat_needs_no_source_and_is_no_event():
    assert read("native", query=f"kind=Heartbeat&time={NOON}") == Reading(time=NOON)
    assert events("native", [{"kind": "heartbeat", "source": "a"}, {"source": "b", "kind": "Door ajar"}]) == [
        ("b", "Door ajar", True)
    ]


@pytest.mark.parametrize(
    ("sent", "source"), [("East\r\nGate", "East Gate"), ("a\ud800", "a%00"), ("东门", "东门"), (0, "0")]
)
def test_an_odd_name_is_cleaned(sent, source):
    assert only("native", {"source": sent}).source == source


def test_long_ids_stay_distinct():
    ids = [only("native", {"source": "a", "id": "x" * 300 + end}).id for end in "aba"]
    assert ids[0] == ids[2] != ids[1]
    assert len(ids[0]) == 200


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-09T04:00:00Z",
        "2026-03-09t04:00:00.000000000z",
        "2026-03-09T12:00:00+0800",
        "2026-03-09T12:00:00+8:00",
        "2026-03-09T04:00:00 00:00",
        "2026-03-09T09:30:00.000 0530",
        "2026-03-09 12:00",
        "2026-03-09 04:00:00 UTC",
        "2026/03/09 12:00:00",
        "20260309T040000Z",
        "20260309120000",
        "9 March 2026 12:00 pm",
        "Mon Mar  9 12:00:00 2026",
        "Mon, 09 Mar 2026 04:00:00 GMT",
        "Mon Mar 09 2026 12:00:00 GMT+0800 (Singapore Standard Time)",
        NOON // 1000,
        NOON / 1000 + 0.0001,
        str(NOON),
        NOON * 1000,
        NOON * 1_000_000,
    ],
)
def test_times(value):
    assert only("native", {"source": "a", "time": value}).time == NOON


@pytest.mark.parametrize("value", ["13/03/2026 12:00", "03/13/2026 12:00"])
def test_a_day_that_cannot_be_a_month(value):
    assert only("native", {"source": "a", "time": value}).time == NOON + 4 * 86_400_000


@pytest.mark.parametrize(
    "value",
    [
        *(
            "03/04/2026 12:00",
            "13/03/26 12:00",
            "2026-03-09 12:00 CST",
            "2026-03-09",
            "12:00",
            "9 March 12:00",
        ),
        *("2026-02-30T00:00:00", "1969-12-31T23:59:59Z", "3000-01-01T00:00:00Z", "2026-03-09T12:00+99:00"),
        *("soon", 0, -1, True, 20260309, 1e300, float("nan"), [NOON], "9" * 5000),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_odd_or_ambiguous_time_is_left_out(value):
    assert only("native", {"source": "a", "time": value}) == Sighting("a", "input")


@pytest.mark.parametrize("arrival", [1792888200000, 1792891800000])
def test_the_repeated_hour_is_read_nearest_the_arrival(arrival):
    seen = only(
        "native", {"source": "a", "time": "2026-10-25 01:30:00"}, zone="Europe/London", arrival=arrival
    )
    assert seen.time == arrival


@pytest.mark.parametrize(
    ("spelled", "time"),
    [
        ("2026-03-09T05:00:00.000+01:00[Europe/Berlin]", NOON),
        ("2026-03-09T05:00:00 01:00[!Europe/Berlin][u-ca=iso8601]", NOON),
        ("2026-03-09T04:00Z[UTC]", NOON),
        ("2026-03-09T12:00+08:00[+08:00]", NOON),
        ("2026-03-09T12:00+08:00[Mars/Olympus]", NOON),
        ("2026-03-09T05:00:00[Europe/Berlin]", NOON),
        ("2026-03-09T12:00:00[u-ca=iso8601]", NOON),
        ("2026-03-09T12:00:00[Mars/Olympus]", None),
        ("2026-03-09T12:00:00[Europe]", None),
        ("2026-03-09T12:00:00[/Berlin]", None),
        ("2026-03-09T12:00:00[__init__/x]", None),
        ("[Europe/Berlin]", None),
    ],
)
def test_a_time_with_its_zones_name(spelled, time):
    assert only("native", {"source": "gate", "time": spelled}).time == time
