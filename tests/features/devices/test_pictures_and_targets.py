"""Which picture an event keeps, and messages that make sense only beside an earlier one."""

import json

import pytest

from tests.support.parsing import JPEG, JPEG_64, NOON, SCENE, SCENE_64, events, heard, multipart, only, read
from tests.support.sites import START, device
from watchclock_ingest.features.devices.formats import FORMATS
from watchclock_ingest.reading.model import Memory
from watchclock_shared.time.durations import HOUR

SECONDS = START // 1000
LARGE_CROP = JPEG + bytes(2000)
CROSSING = {"AlarmType": "LineDetectorCrossed", "AlarmSrcID": 2, "TimeStamp": SECONDS, "RelatedID": "R1"}


def picture(**fields):
    images = [{"Type": 2, "Data": JPEG_64}, {"Type": 1, "Data": SCENE_64}]
    return {"RelatedID": "R1", "StructureInfo": {"ImageInfoList": images}, **fields}


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    "pictures",
    [[("licensePlatePicture.jpg", LARGE_CROP), ("detectionPicture.jpg", SCENE)], [("1", JPEG), ("2", SCENE)]],
    ids=["by name", "by size"],
)
def test_the_scene_is_kept_and_not_the_crop(order, pictures):
    assert only("hikvision", multipart(("anpr", {"eventType": "ANPR"}), *order(pictures))).picture == SCENE


@pytest.mark.parametrize("path", ["/NotificationInfo/TollgateInfo", "/e"])
def test_a_dahua_plate(path):
    capture = {
        "CutoutPic": {"Content": JPEG_64},
        "NormalPic": {"Content": SCENE_64},
        "Plate": {"Channel": 1},
        "SnapInfo": {"SnapTime": "2026-03-09 12:00:00"},
    }
    seen = only("dahua", {"Picture": capture}, path=path)
    assert (seen.source, seen.kind) == ("channel:1", "vehicle")
    assert seen.time == NOON
    assert seen.picture == SCENE


def test_another_of_dahuas_plate_paths_keeps_its_name():
    assert only("dahua", {"a": 1}, path="/NotificationInfo/ParkingInfo").kind == "ParkingInfo"


def test_dahuas_plate_paths_get_a_reply_of_their_own():
    reply_to = FORMATS["dahua"].reply_to
    assert json.loads(reply_to("/NotificationInfo/KeepAlive"))["Result"] is True
    assert json.loads(reply_to("/EventHttpUpload/keepalive")) == {"code": 0, "message": "success"}


@pytest.mark.parametrize(
    "bodies",
    [
        [CROSSING, picture()],
        [CROSSING, picture(AlarmType="LineDetectorCrossed", SrcID=2, TimeStamp=SECONDS + 1)],
        [CROSSING, picture(AlarmType="EnterArea", SrcID=0)],
        [picture(AlarmType="LineDetectorCrossed", SrcID=2, TimeStamp=SECONDS + 1), CROSSING],
    ],
    ids=["nothing else", "a later time", "another type and channel", "the picture first"],
)
def test_a_uniview_picture_joins_its_alarm_by_related_id(story, bodies):
    night = story(device())
    memory = Memory()
    for body in bodies:
        reading = read("uniview", body, memory=memory)
        night.send(heard(reading))
    [event] = night.until("1m").events()
    [alert] = night.alerts()
    assert alert.subject == "box/channel:2/line_crossing"
    assert event.picture == alert.picture is not None


def test_a_uniview_picture_is_the_scene():
    assert only("uniview", picture(AlarmType="EnterArea")).picture == SCENE


@pytest.mark.parametrize(
    "sent", [{"body": picture(RelatedID="R2")}, {"body": picture(), "arrival": NOON + HOUR}]
)
def test_a_uniview_picture_joins_no_other_alarm(sent):
    memory = Memory()
    read("uniview", CROSSING, memory=memory)
    assert events("uniview", memory=memory, **sent) == []


def test_two_uniview_alarms_with_one_id_stay_two():
    memory = Memory()
    read("uniview", CROSSING, memory=memory)
    assert only("uniview", CROSSING | {"TimeStamp": SECONDS + 9}, memory=memory).time == START + 9000
    assert only("uniview", CROSSING | {"AlarmType": "FireDetection"}, memory=memory).kind == "fire"
    assert [kind for _, kind, _ in events("uniview", picture(), memory=memory)] == ["line_crossing", "fire"]


def test_a_uniview_plate_needs_no_alarm():
    body = {"SrcID": 1, "StructureInfo": {"ObjInfo": {"VehicleInfoList": [{"ID": 1}]}}}
    assert events("uniview", body) == [("channel:1", "vehicle", True)]


def test_only_the_latest_alarms_are_remembered():
    memory = Memory()
    read("uniview", [CROSSING | {"RelatedID": f"R{n}"} for n in range(1500)], memory=memory)
    assert events("uniview", picture(RelatedID="R1"), memory=memory) == []
    assert len(events("uniview", picture(RelatedID="R1499"), memory=memory)) == 1


def test_the_end_of_hikvisions_motion_ends_the_person_in_it():
    memory = Memory()

    def kinds(**fields):
        sent = events("hikvision", {"eventType": "VMD", "channelID": 2, **fields}, memory=memory)
        return [(kind, active) for _, kind, active in sent]

    assert kinds(targetType="human") == [("motion", True), ("person", True)]
    assert kinds(eventType="duration", relationEvent="VMD") == [("motion", True)]
    assert kinds(eventState="inactive", channelID=3) == [("motion", False)]
    assert kinds(eventState="inactive") == [("motion", False), ("person", False)]
    assert kinds(eventState="inactive") == [("motion", False)]


def test_the_end_of_later_motion_does_not_stand_in_for_a_lost_end():
    memory = Memory()
    read("hikvision", {"eventType": "VMD", "targetType": "human"}, memory=memory)
    read("hikvision", {"eventType": "VMD"}, memory=memory)
    ended = events("hikvision", {"eventType": "VMD", "eventState": "inactive"}, memory=memory)
    assert ended == [("main", "motion", False)]


def test_the_end_of_univiews_motion_ends_the_person_in_it():
    memory = Memory()
    start = {"AlarmType": "SmartMotionDetectOn", "RelatedObjects": {"ObjectList": [{"ObjectType": 2}]}}
    assert events("uniview", start, memory=memory)[1:] == [("main", "person", True)]
    ended = events("uniview", {"AlarmType": "SmartMotionDetectOff"}, memory=memory)
    assert ended == [("main", "SmartMotionDetect", False), ("main", "person", False)]


@pytest.mark.parametrize(
    ("fields", "kinds"),
    [
        ({"eventType": "VMD", "detectionTarget": "human,vehicle"}, ["motion", "person", "vehicle"]),
        ({"eventType": "VMD", "targetType": "others"}, ["motion"]),
        ({"eventType": "fielddetection", "detectionTarget": "human"}, ["intrusion"]),
        (
            {"eventType": "mixedTargetDetection", "CaptureResult": [{"Human": {"Rect": {}}}]},
            ["mixedTargetDetection", "person"],
        ),
    ],
)
def test_what_a_hikvision_camera_says_it_saw(fields, kinds):
    assert [kind for _, kind, _ in events("hikvision", fields)] == kinds
