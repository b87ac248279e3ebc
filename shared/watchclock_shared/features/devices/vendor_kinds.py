"""Each brand's own names for our kinds. Ingest reads events by them, and the site file is checked by them.

A type that is not here keeps its own name as its kind. Each brand's page in the manual repeats its table.
"""

from collections.abc import Mapping

ACCESS_DENIED = "access_denied"
"""A badge, face or PIN that was refused. It is only logged, since anyone can present one."""
NAMES: dict[str, dict[str, tuple[str, ...]]] = {
    "hikvision": {
        "input": ("IO",),
        "person": ("peopleDetection", "facedetection", "faceCapture", "faceSnap"),
        "vehicle": ("ANPR", "vehicledetection"),
        "motion": ("VMD", "PIR"),
        "fire": ("fireDetection", "smokeDetection", "smokeAndFireDetection", "fireSmartFireDetect"),
        "panic": ("callhelp", "panicAlarm", "emergencyAlarm"),
        "fall": ("failDown", "fallDown"),
        "intrusion": ("fielddetection", "regionEntrance"),
        "line_crossing": ("linedetection",),
        "loitering": ("loitering",),
        "parking": ("parking",),
        "tamper": ("shelteralarm", "tamperdetection", "scenechangedetection", "defocus"),
        "video_loss": ("videoloss",),
        "heartbeat": ("heartBeat",),
    },
    "dahua": {
        "input": ("AlarmLocal",),
        "person": ("SmartMotionHuman", "HumanTrait", "FaceDetection", "FaceRecognition"),
        "vehicle": ("SmartMotionVehicle", "TrafficJunction", "TrafficTollGate", "TrafficSnapshot"),
        "fire": ("FireWarning", "FireDetection", "SmokeDetection"),
        "panic": ("Duress",),
        "fall": ("TumbleDetection",),
        "intrusion": ("CrossRegionDetection", "BreakIn"),
        "line_crossing": ("CrossLineDetection", "CrossFenceDetection"),
        "loitering": ("WanderDetection", "StayDetection"),
        "parking": ("ParkingDetection", "TrafficParking"),
        "tamper": ("VideoBlind", "VideoAbnormalDetection", "SceneChange", "VideoUnFocus", "ChassisIntruded"),
        "video_loss": ("VideoLoss",),
        "heartbeat": ("Heartbeat", "KeepAlive"),
    },
    "uniview": {
        "input": ("InputAlarm",),
        "person": ("HumanShapeDetect", "ObjectIsRecognized", "FaceDetection"),
        "fire": (
            "FireDetection",
            "ConflagrationAlarm",
            "SmokeAndFireDetectionEvent",
            "FumesAlarmBegin",
            "FumesAlarmEnd",
        ),
        "fall": ("FallOverAlarm",),
        "intrusion": (
            "FieldDetectorObjectsInside",
            "IntrusionAlarm",
            "EnterArea",
            "AccessZone",
            "AccessZoneAlarm",
        ),
        "line_crossing": ("LineDetectorCrossed", "CrossLineAlarm"),
        "loitering": ("LongStayDetection",),
        "parking": ("AbnormalParkingDetection",),
        "tamper": ("VideoTampering", "TamperAlarm", "MaskImageAlarm", "SceneChange", "ImageTooBlurry"),
        "video_loss": ("VideoLossAlarm", "IPCOffline", "IPCOnline"),
        "heartbeat": ("KeepAlive",),
    },
    "aibox": {
        "fire": ("Fire", "Smoke"),
        "fall": ("Falldown",),
        "intrusion": ("Intrude",),
        "line_crossing": ("TouchFence",),
        "heartbeat": ("KeepAlive",),
    },
    "vigi": {
        "person": ("PEOPLE", "PeopleDetection"),
        "vehicle": ("VEHICLE", "VehicleDetection"),
        "motion": ("MOTION",),
        "intrusion": (
            "INTRUSION",
            "INVASION",
            "AREA_ENTRY",
            "REGION_ENTERING",
            "InvasionDetection",
            "AreaEntryDetection",
        ),
        "line_crossing": ("LINE_CROSSING", "CROSS_LINE", "CrossLineDetection"),
        "loitering": ("LOITERING", "LOITER", "LoiterDetection"),
        "tamper": ("TAMPER", "TAMPERING", "SCENE_CHANGE", "TamperDetection", "SceneChangeDetection"),
        "heartbeat": ("TEST",),
    },
    "reolink": {
        "person": ("PEOPLE", "FACE"),
        "vehicle": ("VEHICLE",),
        "motion": ("MD",),
        "intrusion": ("INTRUSION",),
        "line_crossing": ("CROSSLINE",),
        "loitering": ("LOITERING", "LINGER"),
        "heartbeat": ("TEST",),
    },
    "unifi": {
        "access": ("nfc_registered", "fingerprint_registered"),
        ACCESS_DENIED: ("nfc_unknown", "fingerprint_unknown"),
        "person": ("person", "face", "face_known", "face_unknown", "face_of_interest"),
        "vehicle": (
            "vehicle",
            "license_plate",
            "license_plate_known",
            "license_plate_unknown",
            "license_plate_of_interest",
        ),
        "motion": ("motion",),
        "fire": (
            "audio_alarm_smoke",
            "audio_alarm_co",
            "sensor_alarm",
            "sensor_alarm_smoke",
            "sensor_alarm_co",
        ),
        "intrusion": ("audio_alarm_burglar", "audio_alarm_glass_break", "sensor_alarm_glassbreak"),
        "video_loss": ("device_disconnected", "device_connected", "device_reconnected"),
        "line_crossing": ("line_crossed",),
        "loitering": ("smart_loiter_detection", "person_idle_time"),
        "parking": ("vehicle_idle_time",),
        "tamper": ("smart_tamper_detection", "sensor_tamper"),
    },
}
# The kind of these types depends on a code in the message. With any other code they keep their own name.
_BY_CODE: dict[tuple[str, str], tuple[str, ...]] = {
    ("hikvision", "accesscontrollerevent"): ("access", ACCESS_DENIED, "fire", "panic", "intrusion", "tamper"),
    ("hikvision", "cidevent"): ("fire", "panic", "intrusion", "tamper"),
    ("dahua", "accesscontrol"): ("access", ACCESS_DENIED, "panic"),
}


def kinds_by_name(format: str) -> Mapping[str, str]:
    """Our kind for each of the brand's names, in lower case."""
    return {name.lower(): kind for kind, names in NAMES.get(format, {}).items() for name in names}


def kinds_now(format: str, name: str) -> tuple[str, ...]:
    """The kinds that events of this type arrive as instead. Empty if they all keep that name."""
    plain = name.strip().lower()
    kind = kinds_by_name(format).get(plain, plain)
    return (kind,) if kind != plain else _BY_CODE.get((format, plain), ())
