import pytest

from tests.support.parsing import JPEG, JPEG_64, NOON, events, only, read, refusal
from watchclock_ingest.reading.model import Reading, Sighting
from watchclock_shared.features.devices.site import Mapping

BOX = Mapping(
    events="alarms",
    source="camera",
    kind="type",
    time="at",
    id="serial",
    active="state",
    picture="snapshot.data",
    kinds={"ManDown": "fall", "alive": "heartbeat", "7": "press"},
)


def test_every_field():
    alarm = {"camera": 4, "type": "MANDOWN", "at": NOON, "serial": 9, "snapshot": {"data": JPEG_64}}
    assert only("mapped", {"alarms": [alarm]}, mapping=BOX) == Sighting("4", "fall", True, NOON, "9", JPEG)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"alarms": [{"type": 7, "state": "off"}]}, [("main", "input", False)]),
        ({"alarms": {"type": "Helmet"}}, [("main", "Helmet", True)]),
        ([{"type": "Person", "camera": "a"}], [("a", "person", True)]),
        (
            {"camera": "a", "alarms": [{"type": "fire"}, {"type": "fire", "camera": "b"}]},
            [("a", "fire", True), ("b", "fire", True)],
        ),
        ({"alarms": []}, []),
    ],
)
def test_shapes(body, expected):
    assert events("mapped", body, mapping=BOX) == expected


def test_a_word_may_mean_a_heartbeat():
    assert read("mapped", {"type": "Alive", "at": NOON, "state": "fine"}, mapping=BOX) == Reading(time=NOON)


def test_expressions_may_compute_and_may_fail():
    mapping = Mapping(kind="'input'", source="join(':', ['input', port])", active="level == 'high'")
    assert events("mapped", [{"port": "1", "level": "high"}, {"level": "low"}], mapping=mapping) == [
        ("input:1", "input", True),
        ("main", "input", False),
    ]


@pytest.mark.parametrize(
    ("body", "mapping", "cause"),
    [
        ({"other": 1}, BOX, "no kind"),
        ({"type": 7, "state": "maybe"}, BOX, '"active"'),
        ({"type": 7, "state": {}}, BOX, '"active"'),
        ({"type": 7}, None, "[device.map]"),
    ],
)
def test_refusals(body, mapping, cause):
    assert cause in str(refusal("mapped", body, mapping=mapping))


@pytest.mark.parametrize(
    "body",
    [
        {"alarms": [{"type": [7, "ManDown", "mandown", None, "alive"]}]},
        {"type": [7, "ManDown"], "alarms": [{}]},
    ],
    ids=["its own", "the batch's"],
)
def test_each_of_a_list_of_kinds_is_an_event(body):
    assert events("mapped", body, mapping=BOX) == [("main", "input", True), ("main", "fall", True)]


def test_an_empty_list_of_kinds_is_no_kind():
    assert "no kind" in str(refusal("mapped", {"type": []}, mapping=BOX))


def test_kinds_count_towards_the_limit_on_events():
    body = {"type": list(range(200)), "alarms": [{}] * 200}
    assert refusal("mapped", body, mapping=BOX).status == 413


def test_the_url_names_the_source_where_the_message_does_not():
    body = [{"type": 7}, {"type": 7, "camera": "own"}]
    sent = events("mapped", body, query="Source=north%20gate", mapping=BOX)
    assert [source for source, _, _ in sent] == ["north gate", "own"]
