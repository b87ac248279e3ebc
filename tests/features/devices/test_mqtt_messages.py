"""From a broker's messages to records, on a virtual clock and with no socket."""

import base64
import json

import pytest

from tests.support import sites
from tests.support.mqtt_line import GONE, Line
from tests.support.parsing import JPEG
from tests.support.users_broker import frigate_event
from watchclock_ingest.features.devices.subscriptions.model import LARGEST_PAYLOAD, Lost
from watchclock_shared.features.devices.records import Link, Unreadable
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND

SIGN = Link("box")


@pytest.fixture
def line(tmp_path):
    return lambda *arguments, **keys: Line(tmp_path, *arguments, **keys)


@pytest.fixture
def frigate(line):
    return line("frigate")


@pytest.fixture
def zigbee(line):
    return line("zigbee2mqtt")


def test_frigate_follows_a_person_through_a_camera_and_its_zones(frigate):
    assert frigate.track("new").events() == ["+person yard"]
    assert frigate.track("update", zones=["gate"]).events() == ["+person gate"]
    assert frigate.track("update", zones=["gate"], stationary=True).records() == []
    assert frigate.track("update", zones=["door"]).events() == ["-person gate", "+person door"]
    assert frigate.track("end", zones=["door"]).events() == ["-person yard", "-person door"]
    assert frigate.track("end", zones=["door"]).records() == []


def test_frigate_ends_a_presence_with_its_last_object_and_renews_it_for_each_arrival(frigate):
    frigate.track("new", "a").records()
    frigate.wait(SECOND)
    [heard] = frigate.track("new", "b").records()
    assert [event.active for event in heard.events] == [False, True]
    assert {event.time for event in heard.events} == {frigate.time.now}
    assert frigate.track("end", "a").events() == []
    assert frigate.track("end", "b").events() == ["-person yard"]


def test_frigate_counts_only_real_people_and_vehicles_that_have_moved(frigate):
    assert frigate.track("new", "a", false_positive=True).events() == []
    assert frigate.track("new", "b", label="cat").events() == []
    assert frigate.track("update", "c", label="car", stationary=True).events() == []
    assert frigate.track("update", "c", label="car").events() == ["+vehicle yard"]
    assert frigate.track("update", "d", stationary=True).events() == ["+person yard"]
    assert frigate.track("end", "e", camera="hall").events() == ["+person hall", "-person hall"]


def test_an_outage_ends_each_presence_where_it_began_but_is_not_cut_short_by_that(frigate):
    frigate.track("new").records()
    last_heard = frigate.time.now
    frigate.wait(20 * SECOND)
    frigate.intake.lost(GONE)
    assert frigate.records() == [Link("box", "unreachable")]
    frigate.wait(HOUR)
    frigate.intake.answered()
    sign, heard = frigate.records()
    assert sign == SIGN
    assert [(event.active, event.time) for event in heard.events] == [(False, last_heard)]
    assert heard.time is None
    assert frigate.track("update").events() == ["+person yard"]


def test_an_object_whose_end_was_lost_is_given_up(frigate):
    frigate.track("new").records()
    frigate.wait(5 * MINUTE)
    frigate.intake.answered()
    assert frigate.events() == []
    frigate.wait(10 * SECOND)
    frigate.intake.answered()
    assert frigate.events() == ["-person yard"]


def test_a_restart_of_frigate_ends_its_presences(frigate):
    frigate.track("new").records()
    assert frigate.hear("frigate/available", "offline").records() == [Link("box", "offline")]
    assert frigate.hear("frigate/available", "online").events() == ["-person yard"]


def test_a_restart_of_ours_keeps_zones_and_ends_presences(line):
    before = line("frigate").track("new", zones=["gate"])
    after = line("frigate", settled=False)
    after.intake.reader.recall(json.loads(json.dumps(before.intake.reader.remembered())))
    after.intake.interrupted()
    after.intake.answered()
    assert sorted(after.events()) == ["-person gate", "-person yard"]
    records = after.hear("frigate/yard/status/detect", "offline").records()
    assert Link("box", "offline", "yard", MINUTE, part_of="yard", also=("gate",)) in records


def test_a_camera_that_detects_nothing_is_offline_with_its_zones(frigate):
    frigate.track("new", zones=["gate"]).track("end").records()
    offline = [Link("box", "offline", "yard", MINUTE, part_of="yard", also=("gate",))]
    assert frigate.hear("frigate/yard/detect/state", "OFF").records() == offline
    assert frigate.hear("frigate/yard/status/detect", "online").records() == []
    online = [Link("box", source="yard", also=("gate",))]
    assert frigate.hear("frigate/yard/detect/state", "ON").records() == online
    assert frigate.hear("frigate/yard/status/detect", "offline").records() == offline
    assert frigate.track("new", "b").records()[:1] == online


@pytest.mark.parametrize(
    ("state", "events"),
    [
        ({"action": "single", "battery": 90}, ["+input yard/East"]),
        ({"action": "hold"}, ["+input yard/East"]),
        ({"action": "release"}, ["-input yard/East"]),
        ({"action": "on_press_release"}, ["-input yard/East"]),
        ({"action": "brightness_stop"}, ["-input yard/East"]),
        ({"click": "single"}, ["+input yard/East"]),
        ({"action": "emergency"}, ["+panic yard/East"]),
        ({"action": "sos", "sos": True}, ["+panic yard/East"]),
        ({"action": "fall"}, ["+motion yard/East"]),
        ({"action": ""}, []),
        ({"action": None, "tamper": False, "contact": True}, []),
    ],
)
def test_zigbee_actions(zigbee, state, events):
    assert zigbee.hear("zigbee2mqtt/yard/East", state).events() == events


@pytest.mark.parametrize(
    ("key", "on", "kind"),
    [
        ("smoke", True, "fire"),
        ("sos", True, "panic"),
        ("tamper", True, "tamper"),
        ("occupancy", True, "person"),
        ("contact", False, "input"),
    ],
)
def test_a_zigbee_sensor_is_an_event_only_when_it_changes(zigbee, key, on, kind):
    assert zigbee.hear("zigbee2mqtt/hall", {key: on}).events() == [f"+{kind} hall"]
    assert zigbee.hear("zigbee2mqtt/hall", {key: on, "battery": 80}).records() == []
    zigbee.hear("zigbee2mqtt/bridge/state", "offline").hear("zigbee2mqtt/bridge/state", "online")
    assert zigbee.hear("zigbee2mqtt/hall", {key: on, "battery": 80}).events() == []
    assert zigbee.hear("zigbee2mqtt/hall", {key: not on}).events() == [f"-{kind} hall"]


def test_a_cache_that_we_first_hear_at_zigbee2mqtts_restart_is_no_visit_but_may_be_a_fire(zigbee):
    zigbee.hear("zigbee2mqtt/bridge/state", "offline").hear("zigbee2mqtt/bridge/state", "online")
    assert zigbee.hear("zigbee2mqtt/hall", {"contact": False, "smoke": True}).events() == ["+fire hall"]


def test_neither_a_retained_fire_nor_one_from_before_an_outage_hides_the_next(zigbee):
    assert zigbee.hear("zigbee2mqtt/hall", {"smoke": True}, retained=True).records() == []
    assert zigbee.hear("zigbee2mqtt/hall", {"smoke": True}).events() == ["+fire hall"]
    zigbee.intake.lost(GONE)
    zigbee.intake.answered()
    assert zigbee.hear("zigbee2mqtt/hall", {"smoke": True}).events() == ["+fire hall"]


@pytest.mark.parametrize(
    ("topic", "payload"),
    [
        ("east", {"battery": 90}),
        ("east", ""),
        ("east/action", "single"),
        ("east/set", {"action": "single"}),
        ("east/left/set/state", "ON"),
        ("east/get", {"smoke": True}),
        ("bridge/devices", [{"friendly_name": "east"}]),
        pytest.param("bridge/definitions", b"{" * (LARGEST_PAYLOAD + 1), id="huge"),
        ("bridge/logging", {"action": "single"}),
    ],
)
def test_zigbee_chatter_stores_nothing(zigbee, topic, payload):
    assert zigbee.hear(f"zigbee2mqtt/{topic}", payload).records() == []


def test_a_zigbee2mqtt_that_sends_no_json_is_unreadable(zigbee):
    info = {"config": {"advanced": {"output": "attribute"}}}
    [unreadable] = zigbee.hear("zigbee2mqtt/bridge/info", info, retained=True).records()
    assert "set its output to json" in unreadable.cause


@pytest.mark.parametrize("spell", [str, lambda word: {"state": word}])
def test_one_button_goes_offline_and_says_how_long_it_has_been_quiet(zigbee, spell):
    zigbee.hear("zigbee2mqtt/yard/East", {"action": "single", "battery": 5}).records()
    zigbee.wait(HOUR)
    zigbee.hear("zigbee2mqtt/yard/East", {"battery": 5})  # the cache, and not the button
    zigbee.wait(HOUR)
    topic = "zigbee2mqtt/yard/East/availability"
    assert zigbee.hear(topic, spell("offline")).records() == [Link("box", "offline", "yard/East", 2 * HOUR)]
    assert zigbee.hear(topic, spell("offline")).records() == []
    assert zigbee.hear(topic, spell("online")).records() == [Link("box", source="yard/East")]
    zigbee.intake.lost(GONE)
    zigbee.hear(topic, spell("online"), retained=True).intake.answered()
    assert zigbee.records()[1:] == [SIGN, Link("box", source="yard/East")]


@pytest.mark.parametrize(
    ("format", "topic", "payload"),
    [
        ("frigate", "frigate/events", frigate_event("new", at=sites.START)),
        ("zigbee2mqtt", "zigbee2mqtt/east", {"action": "single", "occupancy": True}),
        ("zigbee2mqtt", "zigbee2mqtt/east", "not JSON"),
        ("native", "box", {"source": "east"}),
    ],
)
def test_a_retained_message_is_never_an_event(line, format, topic, payload):
    assert line(format, topic=topic).hear(topic, payload, retained=True).records() == []


def test_a_retained_offline_comes_before_any_sign_and_is_told_again_each_minute(line):
    it = line("frigate", settled=False).hear("frigate/available", "offline", retained=True)
    for _ in range(7):
        it.intake.answered()
        it.wait(10 * SECOND)
    assert it.records() == [Link("box", "offline")] * 2
    assert it.track("new").records()[0] == SIGN


def test_trouble_is_told_on_each_change_and_each_minute(zigbee):
    for _ in range(13):
        zigbee.intake.lost(GONE)
        zigbee.wait(5 * SECOND)
    zigbee.intake.lost(Lost("wrong_login", "Refused"))
    assert [link.trouble for link in zigbee.records()] == ["unreachable", "unreachable", "wrong_login"]


def test_a_queued_press_is_dated_at_the_start_of_the_outage_unless_it_has_a_time(zigbee):
    zigbee.intake.lost(GONE)
    zigbee.records()
    zigbee.wait(HOUR)
    zigbee.hear("zigbee2mqtt/east", {"action": "single"}, queued=True)
    zigbee.hear("zigbee2mqtt/east", {"action": "single", "last_seen": sites.START + MINUTE}, queued=True)
    records = zigbee.records()
    assert [heard.events[0].time for heard in records] == [sites.START, sites.START + MINUTE]
    assert [heard.time for heard in records] == [None, None]


def test_a_message_that_is_sent_again_is_stored_once(zigbee):
    for number, resent in ((1, False), (1, True), (2, True)):
        zigbee.hear("zigbee2mqtt/east", {"action": "single"}, qos=1, number=number, resent=resent)
    assert zigbee.events() == ["+input east"] * 2


def test_native_messages_with_a_picture_and_a_last_will(line, tmp_path):
    it = line("native", topic="box/#")
    fall = {"source": "hall", "kind": "fall", "picture": base64.b64encode(JPEG).decode()}
    [heard] = it.hear("box/events", fall).records()
    assert next(tmp_path.rglob(heard.events[0].picture)).read_bytes() == JPEG
    assert it.hear("box/status", "Offline").records() == [Link("box", "offline")]
    assert it.hear("box/status", "Online").records() == [SIGN]


def test_a_device_with_a_heartbeat_must_speak_itself(line):
    it = line("native", topic="box", heartbeat="30s")
    it.intake.answered()
    assert it.hear("box", {"kind": "heartbeat"}).records() == []
    it.intake.answered()
    it.intake.answered()
    assert it.records() == [SIGN]


def test_a_mapped_device_with_no_source_field_is_told_apart_by_topic(line):
    it = line("mapped", '[device.map]\nkind = "event"', topic="buttons/+")
    assert it.hear("buttons/east", {"event": "press"}).events() == ["+input buttons/east"]


@pytest.mark.parametrize("payload", [b"\xff{", b"[1]", b"{" * (LARGEST_PAYLOAD + 1)], ids=len)
@pytest.mark.parametrize(
    ("format", "topic"), [("frigate", "frigate/events"), ("zigbee2mqtt", "z2m/east"), ("native", "box")]
)
def test_a_flood_of_unreadable_messages_is_one_record(line, format, topic, payload):
    it = line(format, topic=topic).hear(topic, payload).hear(topic, payload)
    assert [type(record) for record in it.records()] == [Unreadable]
    assert [note.address for note in it.notes() if note.outcome == "unreadable"] == [topic, topic]


def test_the_setup_page_is_not_shown_the_password(zigbee):
    zigbee.hear("zigbee2mqtt/east", "it is hunter2").hear("zigbee2mqtt/bridge/info", {"note": "hunter2"})
    assert "hunter2" not in repr(zigbee.notes())
    assert "it is [hidden]" in repr(zigbee.notes())


def test_a_native_message_says_who_it_was(line):
    swipe = {"source": "gate", "kind": "access", "by": "Aisha", "badge": "G42"}
    [heard] = line("native", topic="box/#").hear("box/events", swipe).records()
    assert [(event.by, event.badge) for event in heard.events] == [("Aisha", "G42")]
