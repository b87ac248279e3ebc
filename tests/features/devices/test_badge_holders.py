"""Whom each format says that an event was by."""

import json

import pytest

from tests.support.parsing import SAMPLES, only, read
from watchclock_shared.features.devices.site import Mapping


def hikvision(**fields):
    detail = {"majorEventType": 5, "subEventType": 1, "deviceName": "Gate", **fields}
    return {"eventType": "AccessControllerEvent", "AccessControllerEvent": detail}


def unifi(*triggers):
    return {"alarm": {"name": "Front door", "triggers": list(triggers)}}


def uniview(status, **person):
    return {"LibMatInfoList": [{"MatchStatus": status, "MatchPersonInfo": person}]}


DAHUA_TEXT = 'Code=AccessControl;action=Pulse;index=0;data={"CardName": "Ben", "CardNo": "A1", "Status": 1}'


@pytest.mark.parametrize(
    ("format_name", "body", "by", "badge"),
    [
        ("hikvision", hikvision(name="Aisha", employeeNoString="G42", cardNo="99"), "Aisha", "G42"),
        ("hikvision", hikvision(employeeNo=0, cardNo="2874619"), None, "2874619"),
        ("hikvision", hikvision(name="", cardNo="0000"), None, None),
        ("hikvision", {"eventType": "linedetection", "Region": {"name": "Fence"}}, None, None),
        ("dahua", json.loads((SAMPLES / "dahua-card-swipe.json").read_text()), None, "7"),
        ("dahua", DAHUA_TEXT, "Ben", "A1"),
        ("unifi", unifi({"key": "nfc_registered", "value": "u1", "group": {"name": "Cy"}}), "Cy", "u1"),
        ("unifi", unifi({"key": "license_plate_known", "value": "SBA1234A"}), None, None),
        ("uniview", uniview(1, PersonName="Di", PersonCode="111", CardID="5"), "Di", "111"),
        ("uniview", uniview(1, PersonCode="", CardID="5"), None, "5"),
        ("uniview", uniview(2, PersonName="Nearly Di", PersonCode="111"), None, None),
        ("native", {"source": "gate", "by": " Eve\n", "badge": 17}, "Eve", "17"),
        ("native", {"source": "gate", "by": {"name": "Eve"}, "badge": ""}, None, None),
    ],
)
def test_the_holder(format_name, body, by, badge):
    seen = only(format_name, body)
    assert (seen.by, seen.badge) == (by, badge)


def test_a_mapped_device_says_where_they_are():
    mapping = Mapping(kind="'access'", by="user.name", badge="user.card")
    seen = only("mapped", {"user": {"name": "Fay", "card": 12}}, mapping=mapping)
    assert (seen.by, seen.badge) == ("Fay", "12")


def test_long_ones_are_cut_and_stay_distinct():
    body = [{"source": "gate", "by": "x" * 999, "badge": "7" * 999 + end} for end in "12"]
    first, second = read("native", body).sightings
    assert len(first.by) == len(first.badge) == 64
    assert first.badge != second.badge


def test_two_people_in_one_unifi_message_are_two_events():
    triggers = [{"key": "nfc_registered", "value": value} for value in ("u1", "u2", "u1")]
    assert [seen.badge for seen in read("unifi", unifi(*triggers)).sightings] == ["u1", "u2"]
