import jsonschema
import pytest
from openapi_spec_validator import validate

from tests.support import sites
from tests.support.sites import checkpoint, device, job, route, watcher
from watchclock_shared.messages.status import NotifierStatus, TargetStatus
from watchclock_shared.vocabulary import ROLES

PARTS = [
    device(),
    checkpoint(threshold="1m"),
    checkpoint("west"),
    job(),
    watcher(),
    route(checkpoints=["west"], every="1h"),
]


@pytest.fixture
def site(website):
    return website(*PARTS).event("fall").until("2m")


def test_real_answers_match_the_openapi_document(site):
    site.rpc.tell("web", NotifierStatus([TargetStatus("phone")]))
    document = site.api("openapi.json").json
    validate(document)
    alert = site.items("alerts")[0]["id"]
    round_id = site.items("rounds")[0]["id"]
    site.api("entries", "POST", json={"text": "Gate broken", "alert": alert})
    site.edit(*map(sites.key, ROLES), *PARTS, sites.tagged(), header=f"{sites.HEADER}location = true\n")
    scan = {"tag": sites.tag("roof"), "latitude": 1.3, "longitude": 103.8, "accuracy_metres": 9}
    site.api("checkpoints/roof/place", "POST", json={"at": site.api("scans", "POST", json=scan).json["at"]})
    files = ("/photos/", "/pdf", ".csv")
    paths = [
        path
        for path, item in document["paths"].items()
        if "get" in item and path.startswith("/api") and not any(part in path for part in (*files, "{name}"))
    ]
    assert len(paths) >= 14
    for path in paths:
        schema = document["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        answer = site.api(path.format(alert=alert, round=round_id, number=1, checkpoint="roof")).json
        jsonschema.validate(answer, schema | {"components": document["components"]})


def test_lists_are_paged(site):
    assert [each["id"] for each in site.items("checkpoints", limit=2)] == ["backup", "east", "west"]
    assert len(site.items("alerts")) == 2
    assert site.items("alerts", limit=1) == site.items("alerts")


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("alerts?limit=1001", None, 400, "limit"),
        ("alerts?cursor=x", None, 400, "cursor"),
        ("alerts?status=closed", None, 400, "status"),
        ("alerts/" + "9" * 40, None, 404, "no such alert"),
        ("feed?after=999999", None, 410, "cannot go on"),
        ("lapses?from=03/04/2026", None, 400, "is not a time"),
        ("report?from=2026-02-01&to=2026-01-01", None, 400, "must end after"),
        ("report?format=doc", None, 400, "format"),
        ("pictures/..%2Fusers.db", None, 404, ""),
        ("checkpoints/west/mute", '{"for": "2h"}', 400, "The reason is required"),
        ("checkpoints/west/mute", '{"for": "2h", "reason": " "}', 400, "The reason is required"),
        ("checkpoints/west/mute", '{"reason": "x"}', 400, "The duration is required"),
        ("checkpoints/west/mute", '{"for": 2, "reason": "x"}', 400, "not a duration"),
        ("checkpoints/west/mute", '{"for": ', 400, "not valid JSON"),
        ("rounds?route=absent", None, 404, "no route"),
        ("rounds/night.1.1", None, 404, "no such round"),
        ("routes/absent/mute", '{"for": "2h", "reason": "x"}', 404, "no such route"),
        ("checkpoints/absent/mute", '{"for": "2h", "reason": "x"}', 404, "no such checkpoint"),
    ],
)
def test_bad_input_names_its_cause(site, path, body, status, cause):
    reply = site.api(path, "POST" if body else "GET", data=body)
    assert reply.status_code == status
    assert cause in reply.json["error"]


def test_an_offset_survives_the_query_string(site):
    assert site.api("report?from=2026-03-09T10:00:00+08:00").json["from"] == "2026-03-09T02:00:00Z"


def test_mute_and_unmute(site):
    def west():
        return site.items("checkpoints")[-1]

    muted = site.api("checkpoints/west/mute", "POST", "supervisor", json={"for": "2h", "reason": "Works"})
    assert muted.status_code == 200
    assert west()["state"] == "muted"
    assert west()["mute"]["author"] == "supervisor"

    assert site.api("checkpoints/west/mute", "DELETE", "supervisor").status_code == 200
    site.until("2m1s")
    assert west()["state"] == "ok"


def test_a_device_that_is_sent_to_the_web_port_is_told_the_right_one(site):
    reply = site.api("/e/some-token", role=None)
    assert reply.status_code == 404
    assert "port 8081" in reply.json["error"]
