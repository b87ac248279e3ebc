import json

import pytest

from tests.support.parsing import JPEG, JPEG_64, NOON, events, multipart, only, read, refusal
from watchclock_ingest.features.devices.formats import FORMATS
from watchclock_ingest.reading.model import Reading

VENDORS = ["hikvision", "dahua", "uniview", "aibox", "vigi", "reolink", "unifi"]
SECONDS = NOON // 1000


def alert(**fields):
    inner = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f'<EventNotificationAlert xmlns="urn:example">{inner}</EventNotificationAlert>'


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("dahua", {"code": 0, "message": "success"}),
        ("uniview", {"ResponseCode": 0}),
        ("aibox", {"Result": {"Code": 0}}),
    ],
)
def test_the_reply_that_a_vendor_waits_for(name, reply):
    assert json.loads(FORMATS[name].reply) == reply


@pytest.mark.parametrize("name", VENDORS)
@pytest.mark.parametrize("body", ['{"password": "hunter2"}', "hunter2", '{"hunter2', "<hunter2/>", "7", JPEG])
def test_a_foreign_message_is_refused_without_being_quoted(name, body):
    refused = refusal(name, body)
    assert refused.status == 400
    assert "hunter2" not in str(refused)


@pytest.mark.parametrize("spell", [lambda fields: alert(**fields), json.dumps], ids=["xml", "json"])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"eventType": "regionEntrance", "channelID": 3}, ("channel:3", "intrusion", True)),
        ({"eventType": "PIR", "channelID": "", "dynChannelID": 4}, ("channel:4", "motion", True)),
        ({"eventType": "shelteralarm"}, ("main", "tamper", True)),
        ({"eventType": "parking", "inputIOPortID": "", "channelID": 1}, ("channel:1", "parking", True)),
        ({"eventType": "loitering"}, ("main", "loitering", True)),
        ({"eventType": "IO", "channelID": 1, "dynInputIOPortID": 5}, ("input:5", "input", True)),
        ({"eventType": "IO", "inputIOPortID": 1, "eventState": "Inactive"}, ("input:1", "input", False)),
        ({"eventType": "IO", "inputIOPortID": 1, "eventState": "inac"}, ("input:1", "input", False)),
        ({"eventType": "diskfull"}, ("main", "diskfull", True)),
        ({"eventType": "AccessControllerEvent", "employeeNoString": "G1"}, ("main", "access", True)),
        ({"eventType": "AccessControllerEvent"}, ("main", "AccessControllerEvent", True)),
        (
            {"eventType": "AccessControllerEvent", "employeeNoString": " "},
            ("main", "AccessControllerEvent", True),
        ),
    ],
)
def test_hikvision(spell, fields, expected):
    assert events("hikvision", spell(fields)) == [expected]


@pytest.mark.parametrize("name", ["R&D", "a < b", "<Gate>", "&nbsp;", "\x00\x01", "&#xD800;"])
def test_hikvision_reads_past_an_odd_name(name):
    body = alert(channelName=name, uuid=name, eventType="IO", eventState="inactive", inputIOPortID=2)
    assert events("hikvision", body) == [("input:2", "input", False)]


def test_hikvision_xml_with_a_prefix_and_an_unknown_encoding():
    body = '\n<?xml version="1.0" encoding="x"?><h:A xmlns:h="urn:x"><h:eventType>VMD</h:eventType></h:A>'
    assert events("hikvision", body) == [("main", "motion", True)]


def test_hikvision_duration_repeats_each_related_event():
    related = [{"relationEvent": "linedetection"}, {"relationEvent": "VMD"}]
    assert events("hikvision", {"eventType": "duration", "channelID": 2, "DurationList": related}) == [
        ("channel:2", "line_crossing", True),
        ("channel:2", "motion", True),
    ]


def test_hikvision_alerts_in_a_list_stay_apart():
    body = f"<List>{alert(eventType='IO', inputIOPortID=1)}{alert(eventType='VMD', channelID=2)}</List>"
    assert events("hikvision", body) == [("input:1", "input", True), ("channel:2", "motion", True)]


@pytest.mark.parametrize(
    ("fields", "restored"),
    [
        ({"eventType": "heartBeat", "eventState": "active", "channelID": 1}, []),
        ({"eventType": "videoloss", "eventState": "inactive", "channelID": ""}, []),
        ({"eventType": "videoloss", "eventState": "inactive", "dynChannelID": 7}, ["channel:7"]),
    ],
)
def test_hikvision_heartbeats(fields, restored):
    assert read("hikvision", alert(dateTime="2026-03-09T04:00:0000:00", **fields)) == Reading(
        [], NOON, restored
    )


@pytest.mark.parametrize("broken", [b"BM\x00\x01", b"{", b"<svg/>"])
def test_a_broken_picture_does_not_cost_the_event(broken):
    seen = only("hikvision", multipart(("picture", broken), ("anything", alert(eventType="VMD"))))
    assert seen.kind == "motion"
    assert seen.picture is None


@pytest.mark.parametrize(
    "spell",
    [
        lambda code, action: {"Code": code, "Action": action, "Index": 0, "Data": {"Action": "Start"}},
        lambda code, action: {"Events": [{"Code": code, "Action": action, "Index": "0"}]},
        lambda code, action: f"Code={code};action={action};index=0",
        lambda code, action: f'Code={code};action={action};index=0;data={{"Name": "x;action=Start;index=9',
    ],
    ids=["json", "batch", "text", "cut-text"],
)
@pytest.mark.parametrize(
    ("code", "action", "expected"),
    [
        ("CrossLineDetection", "Pulse", ("channel:0", "line_crossing", True)),
        ("WanderDetection", "Start", ("channel:0", "loitering", True)),
        ("SmartMotionHuman", "Start", ("channel:0", "person", True)),
        ("SmartMotionHuman", "Stop", ("channel:0", "person", False)),
        ("AlarmLocal", "Pulse", ("input:0", "input", True)),
        ("AlarmLocal", "Stop", ("input:0", "input", False)),
        ("AlarmLocal", "State", ("input:0", "input", False)),
        ("VideoLoss", "Start", ("channel:0", "video_loss", True)),
        ("VideoLoss", "Stop", ("channel:0", "video_loss", False)),
        ("LeftDetection", "Start", ("channel:0", "LeftDetection", True)),
    ],
)
def test_dahua(spell, code, action, expected):
    assert events("dahua", spell(code, action)) == [expected]


@pytest.mark.parametrize(
    ("detail", "time"),
    [
        (f'{{"RealUTC": {SECONDS}, "LocaleTime": "2026-01-01 00:00:00"}}', NOON),
        ('{"RealUTC": 0, "LocaleTime": "2026-03-09 12:00:00", "Obj', NOON),
        (f'{{"UTC": {SECONDS}}}', None),
        ('{"RealUTC": 177302880', None),
    ],
)
def test_dahua_time(detail, time):
    assert only("dahua", f"Code=AlarmLocal;action=Start;index=1;data={detail}").time == time


def test_dahua_text_may_hold_several_events():
    body = "Code=AlarmLocal;action=Start;index=1\r\nCode=VideoLoss;action=Stop\r\n"
    assert events("dahua", body) == [("input:1", "input", True), ("main", "video_loss", False)]


def test_a_bad_event_does_not_cost_its_batch():
    body = {"Events": [None, {"Index": 1}, {"Code": "AlarmLocal", "Action": "Start", "Index": 1}]}
    assert events("dahua", body) == [("input:1", "input", True)]


@pytest.mark.parametrize(
    ("name", "path", "body"),
    [
        ("dahua", "/e", "Heartbeat\r\n"),
        ("dahua", "/e", {"Code": "Heartbeat", "Action": "Pulse"}),
        ("dahua", "/PictureHttpUpload/keepalive", "anything"),
        ("uniview", "/LAPI/V1.0/System/Keepalive", "{}"),
        ("uniview", "/LAPI/V1.0/System/Event/Notification/Structure", {"StructureInfo": {}}),
        ("vigi", "/e", {"event_list": []}),
        ("vigi", "/e", {"event_list": [{"event_type": ["TEST"]}]}),
        ("reolink", "/e", {"alarm": {"type": "TEST", "channel": 0}}),
        ("hikvision", "/e", {"eventType": "cidEvent", "CIDEvent": {"code": 1602}}),
        ("dahua", "/NotificationInfo/KeepAlive", {"Active": "keepAlive", "DeviceID": "a"}),
        ("dahua", "/NotificationInfo/DeviceInfo", {"DeviceName": "Gate"}),
        ("dahua", "/e", {"Active": "keepAlive", "DeviceID": "a"}),
        ("dahua", "/e", {"DeviceModel": "EXAMPLE", "DeviceID": "a"}),
        ("uniview", "/LAPI/V1.0/PACS/Controller/HeartReportInfo", {"RefId": "a"}),
    ],
)
def test_signs_of_life(name, path, body):
    assert read(name, body, path=path) == Reading()


@pytest.mark.parametrize(
    ("word", "source_type", "expected"),
    [
        ("LineDetectorCrossed", 8, ("channel:1", "line_crossing", True)),
        ("FieldDetectorObjectsInsideCleared", "8", ("channel:1", "intrusion", False)),
        ("InputAlarmOn", "9", ("input:1", "input", True)),
        ("InputAlarmOff", 9, ("input:1", "input", False)),
        ("InputAlarmCleared", None, ("input:1", "input", False)),
        ("MotionAlarmOn", 8, ("channel:1", "MotionAlarm", True)),
        ("FaceDetection", 8, ("channel:1", "person", True)),
        ("VideoLossAlarmOff", 8, ("channel:1", "video_loss", False)),
        ("IPCOffline", 8, ("channel:1", "video_loss", True)),
        ("IPCOnline", 8, ("channel:1", "video_loss", False)),
        ("FumesAlarmBegin", 8, ("channel:1", "fire", True)),
        ("FumesAlarmEnd", 8, ("channel:1", "fire", False)),
        ("SmokingAlarm", 8, ("channel:1", "SmokingAlarm", True)),
        ("DiskOffline", 0, ("main", "DiskOffline", True)),
    ],
)
def test_uniview(word, source_type, expected):
    alarm = {"AlarmType": word, "AlarmSrcType": source_type, "AlarmSrcID": "1", "TimeStamp": str(SECONDS)}
    seen = only("uniview", {"AlarmInfo": alarm})
    source, kind, active = expected
    assert seen.source == source
    assert seen.kind == kind
    assert seen.active == active
    assert seen.time == NOON


def test_a_uniview_picture_matches_its_alarm():
    common = {"AlarmType": "LineDetectorCrossed", "TimeStamp": SECONDS, "RelatedID": "R1"}
    alarm = only("uniview", {"AlarmInfo": {**common, "AlarmSrcType": 8, "AlarmSrcID": 2}})
    images = {"ImageInfoList": [{"Data": ""}, {"Data": JPEG_64}]}
    follower = only("uniview", {**common, "SrcID": "2", "StructureInfo": images})
    assert alarm.id == "R1"
    assert alarm.picture is None
    alarm.picture = JPEG
    assert follower == alarm


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        ("Intrude", "intrusion"),
        ("TouchFence", "line_crossing"),
        ("Fire", "fire"),
        ("Smoke", "fire"),
        ("StaffAway", "StaffAway"),
    ],
)
def test_aibox(word, kind):
    media = {"MediaName": "Gate", "MediaUrl": "rtsp://admin:hunter2@192.0.2.42/1"}
    body = {"Result": {"Type": word}, "Media": media, "Time": "2026-03-09 12:00:00", "ImageData": "?"}
    seen = only("aibox", body)
    assert seen.source == "channel:Gate"
    assert seen.kind == kind
    assert seen.time == NOON
    assert seen.picture is None
    assert "hunter2" not in repr(seen)


def test_an_aibox_keepalive_tells_its_clock():
    assert read("aibox", {"MsgType": "Keepalive", "Info": {"Time": NOON}}) == Reading(time=NOON)


def test_names_in_another_encoding_stay_distinct():
    body = '{"Result": {"Type": "Intrude"}, "Media": {"MediaName": "%s"}}'
    assert len({only("aibox", (body % name).encode("gbk")).source for name in ("东门", "西门")}) == 2


def test_vigi():
    entries = [
        {"camera": "3", "dateTime": "2026-03-09 12:00:00", "event_type": ["PEOPLE", "VEHICLE"]},
        {"dateTime": 20260309120000, "event_type": "TAMPERING"},
    ]
    assert [
        (s.source, s.kind, s.time) for s in read("vigi", {"camera": 1, "event_list": entries}).sightings
    ] == [
        ("channel:3", "person", NOON),
        ("channel:3", "vehicle", NOON),
        ("channel:1", "tamper", NOON),
    ]


@pytest.mark.parametrize(("word", "kind"), [("VEHICLE", "vehicle"), ("MD", "motion"), ("VISITOR", "VISITOR")])
def test_reolink(word, kind):
    seen = only(
        "reolink", {"alarm": {"type": word, "channel": 2, "alarmTime": "2026-03-08T23:00:00.000-0500"}}
    )
    assert seen.source == "channel:2"
    assert seen.kind == kind
    assert seen.time == NOON


def test_unifi_keeps_different_triggers():
    pairs = [("A", "person"), ("A", "ring"), ("B", "person"), ("A", "person")]
    triggers = [{"device": device, "key": key, "eventId": "e1"} for device, key in pairs]
    sightings = read("unifi", {"alarm": {"triggers": triggers}, "timestamp": NOON}).sightings
    assert [(s.source, s.kind, s.time, s.id) for s in sightings] == [
        (*pair, NOON, "e1") for pair in pairs[:3]
    ]


@pytest.mark.parametrize("fields", [{"eventId": "testEventId", "timestamp": NOON}, {"eventId": "fixed"}])
def test_unifi_gives_no_id_that_could_merge_two_tests(fields):
    assert only("unifi", {"alarm": {"triggers": [{"device": "A", "key": "motion", **fields}]}}).id is None


def test_a_unifi_get_with_a_query_says_to_post():
    assert "POST" in str(refusal("unifi", query="camera=gate"))
