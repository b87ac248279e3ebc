"""A real `watchclock up`, spoken to as devices and scripts do."""

import gzip
import json
import socket
import struct
from datetime import datetime
from pathlib import Path

import pytest
import requests
from requests.auth import HTTPDigestAuth

from tests.support.installation import Installation
from tests.support.sites import checkpoint, device, job, token, watcher
from tests.support.waiting import eventually

SAMPLES = Path(__file__).parents[1] / "features/devices/samples"
INDEX = json.loads((SAMPLES / "index.json").read_text())
NATIVE = ["auth", "hangs-up", "cut-off", "stalled", "limits", "refused"]


def device_for(sample):
    mapping = f"[device.map]\n{sample['device_map']}\n" if "device_map" in sample else ""
    return device(sample["name"], format=sample["format"]) + mapping


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    parts = [device_for(sample) for sample in INDEX] + [device(name) for name in NATIVE]
    parts += [device("by-address", format="uniview", address="127.0.0.7"), device("garbled", format="dahua")]
    parts += [device("pair", format="uniview"), job(), watcher(), checkpoint(device="auth")]
    with Installation(tmp_path_factory.mktemp("site"), *parts) as installation:
        yield installation.start()


def events_of(site, name):
    """Records are judged in order, so once this marker is in the ledger, all before it are."""
    marker = f"marker-{len(site.items('events', device='refused'))}"
    site.event("refused", source=marker, kind="motion")
    eventually(lambda: any(event["source"] == marker for event in site.items("events", device="refused")))
    return site.items("events", device=name)[::-1]


def send_sample(site, sample, name):
    body = (SAMPLES / sample["body"]).read_bytes() if sample["body"] else None
    path, login = (
        (sample["fixed_path"], ("any", token(name))) if sample["fixed_path"] else (f"/e/{token(name)}", None)
    )
    url = f"{site.ingest}{path}?{sample['query']}"
    return requests.request(sample["method"], url, data=body, headers=sample["headers"], auth=login)


def raw(site, request, source="127.0.0.1"):
    connection = socket.create_connection(("127.0.0.1", site.ingest_port), 20, source_address=(source, 0))
    connection.sendall(request.encode())
    return connection


def head(name, length, version="1.1"):
    return f"POST /e/{token(name)} HTTP/{version}\r\nHost: pc\r\nContent-Length: {length}\r\n\r\n"


@pytest.mark.parametrize("sample", INDEX, ids=lambda sample: sample["name"])
def test_each_sample_gives_its_events(site, sample):
    def essence(event):
        return (
            event["source"],
            event["kind"],
            event["active"],
            event["time"] and datetime.fromisoformat(event["time"]),
        )

    reply = send_sample(site, sample, sample["name"])
    wanted = {
        "dahua": {"code": 0, "message": "success"},
        "uniview": {"ResponseCode": 0},
        "aibox": {"Result": {"Code": 0}},
    }
    if (sample["fixed_path"] or "").startswith("/NotificationInfo/"):
        wanted["dahua"] = {"Result": True, "Message": "Success"}
    assert reply.status_code == 200
    assert reply.json() == wanted.get(sample["format"], reply.json())
    events = events_of(site, sample["name"])
    assert list(map(essence, events)) == list(map(essence, sample["events"]))
    for event in events:
        assert bool(event["picture"]) == sample["picture"]
        if sample["picture"]:
            picture = site.api(event["picture"])
            assert picture.headers["Content-Type"] == "image/jpeg"
            assert picture.content[:2] == b"\xff\xd8"
            assert site.api(event["picture"], role=None).status_code == 401
    assert next(each for each in site.items("devices") if each["id"] == sample["name"])["last_heard_at"]


def test_univiews_picture_joins_the_alarm_before_it(site):
    alarm = (SAMPLES / "uniview-alarm-json-prefix.txt").read_bytes()
    follower = json.loads((SAMPLES / "uniview-structure-false-multipart.json").read_text())
    url = f"{site.ingest}/e/{token('pair')}"
    requests.post(url, data=alarm)
    requests.post(url, json={name: follower[name] for name in ("RelatedID", "StructureInfo")})
    (event,) = events_of(site, "pair")
    assert (
        event["picture"] == site.items("alerts", subject="pair/channel:2/intrusion")[0]["picture"] is not None
    )


def test_every_way_to_give_the_token(site):
    good = token("auth")
    ways = [
        {"headers": {"Authorization": f"Bearer {good}"}},
        {"auth": ("admin", good)},
        {"auth": HTTPDigestAuth("admin", good)},
    ]
    assert [requests.put(f"{site.ingest}/e?source=east&x=a%20b", **way).status_code for way in ways] == [
        200
    ] * 3
    assert len(events_of(site, "auth")) == 3


@pytest.mark.parametrize(
    ("path", "login"),
    [
        ("/e/wrong", None),
        ("/e", None),
        ("/e", ("admin", "wrong")),
        ("/e", HTTPDigestAuth("admin", "wrong")),
        (f"/e/{token('admin')}", None),
        (f"/ping/{token('auth')}", None),
        (f"/watch/{token('backup')}", None),
        ("/LAPI/V1.0/System/Event/Notification/Alarm", ("admin", token("auth"))),
    ],
)
def test_a_wrong_token_is_401(site, path, login):
    assert requests.post(f"{site.ingest}{path}?source=east", auth=login).status_code == 401


def test_an_address_stands_in_only_on_fixed_paths_and_never_from_a_header(site):
    def status(path, source, header=""):
        with raw(site, f"POST {path} HTTP/1.1\r\nHost: pc\r\n{header}\r\n", source) as connection:
            return int(connection.recv(12)[-3:])

    fixed = "/LAPI/V1.0/System/Event/Notification/Alarm"
    assert status(fixed, "127.0.0.7") == 200
    assert status("/e", "127.0.0.7") == status(fixed, "127.0.0.1", "X-Forwarded-For: 127.0.0.7\r\n") == 401


def test_unreadable_is_400_with_the_cause_but_a_vendor_gets_its_reply(site):
    reply = site.event("limits", kind="input")
    assert reply.status_code == 400
    assert "source" in reply.json()["error"]
    assert [site.event("garbled", "<<nonsense").json()["code"] for _ in range(3)] == [0] * 3
    assert events_of(site, "garbled") == []
    assert len(site.items("alerts", rule="device_unreadable", subject="garbled")) == 1


def test_limits(site):
    with raw(site, head("limits", 16 * 2**20 + 1)) as connection:
        assert connection.recv(12).endswith(b"413")
    many = json.dumps([{"source": "a"}] * 10_001)
    statuses = [
        site.event("limits", body).status_code
        for body in (gzip.compress(b" " * 17 * 2**20), many, "[" * 65 + "]" * 65)
    ]
    assert statuses == [413, 413, 400]
    assert site.report(*map(str, range(10_001))).status_code == 413
    assert events_of(site, "limits") == []


def test_a_cut_off_body_is_never_stored(site):
    chunked = head("cut-off", "chunked").replace("Content-Length", "Transfer-Encoding")
    chunked += "b\r\nsource=east\r\n"
    for request in (head("cut-off", 100) + "source=east", chunked):
        with raw(site, request) as connection:
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(12).endswith(b"400")
    assert events_of(site, "cut-off") == []
    with raw(site, chunked + "0\r\n\r\n") as connection:
        assert connection.recv(12).endswith(b"200")


@pytest.mark.parametrize("reset", [False, True])
def test_a_client_that_hangs_up_still_has_its_event_stored(site, reset):
    with raw(site, head("hangs-up", 12) + f"source=east{reset:d}") as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
    eventually(
        lambda: f"east{reset:d}" in [event["source"] for event in site.items("events", device="hangs-up")]
    )


def test_stalled_clients_hold_up_nobody(site, held):
    stalled = [held.enter_context(raw(site, head("stalled", 11) + "source")) for _ in range(50)]
    for _ in range(10):
        assert (
            held.enter_context(raw(site, head("stalled", 11, "1.0") + "source=east"))
            .recv(12)
            .endswith(b"200")
        )
    assert site.event("stalled", source="east").status_code == 200
    # They were all still waiting, so that answer did not come from their timing out.
    for connection in stalled:
        connection.sendall(b"=east")
    assert {connection.recv(12)[-3:] for connection in stalled} == {b"200"}


def test_pings_as_healthchecks_clients_send_them(site):
    url = f"{site.ingest}/ping/{token('backup')}"
    pings = [
        ("HEAD", ""),
        ("GET", "/start?rid=1"),
        ("POST", "/fail"),
        ("POST", "/log"),
        ("GET", "/7"),
        ("GET", "/0"),
        ("GET", "/"),
    ]
    assert [requests.request(method, url + rest, data="output").status_code for method, rest in pings] == [
        200
    ] * 7
    assert [requests.get(url + rest).status_code for rest in ("/1.5", "/nonsense")] == [400, 400]
    assert [e["kind"] for e in events_of(site, "backup")] == [
        "success",
        "start",
        "failure",
        "log",
        "failure",
        "success",
        "success",
    ]
    assert [alert["reason"] for alert in site.items("alerts", rule="job")] == ["visited"]


def test_a_broken_report_resolves_nothing(site):
    assert site.report("a").json() == {"ok": True, "conditions": 1}
    for body in [
        "",
        "{}",
        "[]",
        '{"conditions": null}',
        '{"conditions": [',
        '{"conditions": [{"title": "x"}]}',
    ]:
        assert requests.put(f"{site.ingest}/watch/{token('certs')}", body).status_code == 400
    events_of(site, "refused")
    assert [alert["status"] for alert in site.items("alerts", rule="signal")] == ["acked"]
