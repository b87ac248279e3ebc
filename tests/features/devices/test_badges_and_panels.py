"""Which of an access controller's events are visits or alarms, and what an alarm panel's codes mean."""

import json
from dataclasses import replace

import pytest

from tests.support.parsing import NOON, SCENE, SCENE_64, events, heard, only, read, reported, request
from tests.support.sites import checkpoint, device, site, table
from watchclock_ingest.features.devices.formats import hikvision, hikvision_access

OWN_NAME = "AccessControllerEvent"


def terminal(major, minor, **fields):
    detail = {"majorEventType": major, "subEventType": minor, **fields}
    return {"eventType": OWN_NAME, "eventState": "active", OWN_NAME: detail}


def panel(**fields):
    return {"eventType": "cidEvent", "eventState": "active", "channelID": 1, "CIDEvent": fields}


@pytest.mark.parametrize(
    ("major", "minor", "kind", "active"),
    [
        pytest.param(5, 1, "access", True, id="card"),
        pytest.param(5, 75, "access", True, id="face"),
        pytest.param(5, 181, "access", True, id="password"),
        pytest.param(5, 240, "access", True, id="a newer way in"),
        *((5, minor, "access_denied", True) for minor in (157, 160, 161, 162, 163, 164, 168, 169, 180, 191)),
        pytest.param(5, 182, OWN_NAME, True, id="a canteen's terminal"),
        pytest.param(5, 130, OWN_NAME, True, id="exit button"),
        pytest.param(5, 6, "access_denied", True, id="no right"),
        pytest.param(5, 76, "access_denied", True, id="wrong face"),
        pytest.param(5, 21, OWN_NAME, True, id="lock opened"),
        pytest.param(5, 26, OWN_NAME, True, id="door closed"),
        pytest.param(2, 38, OWN_NAME, True, id="a fault"),
        pytest.param(3, 1024, OWN_NAME, True, id="opened from afar"),
        pytest.param(5, 27, "intrusion", True, id="door forced"),
        pytest.param(1, 1034, "panic", True, id="duress"),
        pytest.param(1, 1028, "tamper", True, id="case opened"),
        pytest.param(1, 1029, "tamper", False, id="case closed"),
        pytest.param(1, 1048, "fire", True, id="fire button"),
        pytest.param(1, 1049, "fire", False, id="fire button reset"),
    ],
)
def test_a_hikvision_terminal_that_names_someone(major, minor, kind, active):
    assert events("hikvision", terminal(major, minor, employeeNoString="G1")) == [("main", kind, active)]


@pytest.mark.parametrize(
    ("minor", "card_type", "kind"),
    [
        (1, 1, "access"),
        (1, 5, "panic"),
        (6, 5, "panic"),
        (22, 5, OWN_NAME),
        (181, 1, "access"),
        (240, 1, OWN_NAME),
    ],
)
def test_a_hikvision_card_that_names_nobody(minor, card_type, kind):
    assert only("hikvision", terminal(5, minor, cardNo="1", cardType=card_type)).kind == kind


@pytest.mark.parametrize(
    ("parts", "sources"),
    [
        ([], ["door:1", "door:2"]),
        ([checkpoint(source="Main")], ["main", "main"]),
        ([checkpoint(source="main"), checkpoint("west", source="door:2")], ["main", "door:2"]),
        ([table("alarm", kind="access", source="main")], ["main", "main"]),
        ([device("other"), checkpoint(device="other", source="main")], ["door:1", "door:2"]),
    ],
)
def test_each_door_is_a_source_unless_the_site_file_knows_it_only_as_main(parts, sources):
    named = site(device(format="hikvision"), *parts).sources_named["box"]
    readings = [
        hikvision.read(replace(request(each), named_sources=named))
        for each in reported("hikvision-two-doors")
    ]
    assert [reading.sightings[0].source for reading in readings] == sources


def test_no_hikvision_code_has_two_meanings():
    tables = [*hikvision_access.STARTS.items(), *hikvision_access.ENDS.items()]
    codes = [(major, minor) for (major, _), minors in tables for minor in minors]
    assert len(set(codes)) == len(codes)


@pytest.mark.parametrize(
    "spell",
    [
        lambda data: {"Code": "AccessControl", "Action": "Pulse", "Index": 1, "Data": data},
        lambda data: f"Code=AccessControl;action=Pulse;index=1;data={json.dumps(data)}",
    ],
    ids=["json", "text"],
)
@pytest.mark.parametrize(
    ("data", "kind"),
    [
        ({"Status": 1, "ErrorCode": 0, "Method": 15, "UserID": "7"}, "access"),
        ({"Method": 6, "UserID": "7"}, "access"),
        ({"Status": 0, "CardType": 3, "CardNo": "A1"}, "access"),
        (reported("dahua-patrol-card")["Data"], "access"),
        ({"Status": 0, "ErrorCode": 25, "CardNo": "A1"}, "access"),
        ({"Status": 0, "ErrorCode": 17, "CardType": 3, "CardNo": "A1"}, "access_denied"),
        ({"Status": 1, "ErrorCode": 16, "CardNo": "A1"}, "access"),
        ({"Status": 1, "Method": 13, "UserID": "7"}, "panic"),
        ({"Status": 0, "CardNo": "A1"}, "access_denied"),
        ({"Status": False, "CardNo": "A1"}, "access_denied"),
        ({"ErrorCode": 16, "CardNo": "A1"}, "access_denied"),
        ({"Status": 1, "CardType": 5, "CardNo": "A1"}, "panic"),
        ({"Status": 1, "Method": 4, "UserID": "7"}, "AccessControl"),
        ({"Status": 1, "Method": 5}, "AccessControl"),
        ({}, "AccessControl"),
    ],
)
def test_a_dahua_controller(spell, data, kind):
    assert events("dahua", spell(data)) == [("channel:1", kind, True)]


@pytest.mark.parametrize(("status", "kind"), [(1, "access"), (2, "access_denied")])
def test_a_uniview_terminal(status, kind):
    face = {"FaceImage": {"Data": ""}, "PanoImage": {"Data": SCENE_64}}
    body = {"Timestamp": NOON // 1000, "FaceInfoList": [face], "LibMatInfoList": [{"MatchStatus": status}]}
    seen = only("uniview", body)
    assert (seen.source, seen.kind) == ("main", kind)
    assert seen.time == NOON
    assert seen.picture == SCENE


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"code": 1103, "standardCIDcode": 1130, "zone": 0}, ("input:0", "intrusion", True)),
        ({"code": 3103, "standardCIDcode": 3130, "zone": 0}, ("input:0", "intrusion", False)),
        ({"code": 1759, "zone": 2}, ("input:2", "intrusion", True)),
        ({"code": 3759, "zone": 2}, ("input:2", "intrusion", False)),
        ({"code": "1111", "zone": 3}, ("input:3", "fire", True)),
        ({"standardCIDcode": 6110, "zone": 3}, ("input:3", "fire", True)),
        ({"standardCIDcode": 383, "zone": 3}, ("input:3", "tamper", True)),
        ({"standardCIDcode": 1121}, ("channel:1", "panic", True)),
        ({"standardCIDcode": 1301}, ("channel:1", "cidEvent", True)),
        ({"standardCIDcode": 3301}, ("channel:1", "cidEvent", False)),
        ({"code": "²"}, ("channel:1", "cidEvent", True)),
    ],
)
def test_a_hikvision_panel(fields, expected):
    assert events("hikvision", panel(**fields)) == [expected]


@pytest.mark.parametrize(("minor", "rules"), [(1, []), (6, ["patrol"]), (21, ["patrol"])])
def test_only_an_accepted_badge_walks_the_patrol(story, minor, rules):
    night = story(device(format="hikvision", heartbeat="30s"), checkpoint(source="main", threshold="10m"))
    night.until("6m").send(heard(read("hikvision", terminal(5, minor, employeeNoString="G1"))))
    assert [alert.rule for alert in night.until("12m").alerts()] == rules
