"""Requests that are not quite HTTP. Ingest reads those that it can, and leaves a trace of all the rest."""

import base64
import json
import socket

import pytest

from tests.support.installation import Installation
from tests.support.sites import device, job, token, watcher
from tests.support.waiting import eventually
from watchclock_ingest.broken_requests import LogLimit
from watchclock_shared.time.durations import MINUTE

PRESS = "GET /e/{token}?source=east HTTP/1.1\r\n"
POST = "POST /e/{token} HTTP/1.1\r\n"
READ = {
    "lower-case-method": "get /e/{token}?source=east HTTP/1.1\r\n\r\n",
    "space-before-colon": POST + "Content-Length : 11\r\n\r\nsource=east",
    "folded-header": PRESS + "User-Agent: a\r\n b\r\n\r\n",
    "underscore": PRESS + "Device_Name: a\r\n\r\n",
    "odd-version": "GET /e/{token}?source=east HTTP/0.9\r\n\r\n",
    "long-url": "GET /e/{token}?source=east&note=" + "x" * 60_000 + " HTTP/1.1\r\n\r\n",
    "long-header": PRESS + "Cookie: " + "x" * 15_000 + "\r\n\r\n",
    "odd-host": PRESS + "Host: http://pc name:8081/\r\n\r\n",
    "padded": POST + "Content-Length: 11\r\n\r\nsource=east\r\n\r\n\0",
}
# Each has the status of its reply, and some words of the cause.
UNREADABLE = {
    "raw-utf8": ("GET /e/{token}?source=北门&kind=fall HTTP/1.1\r\n\r\n", 400, "not ASCII"),
    "space": ("GET /e/{token}?source=east corner HTTP/1.1\r\n\r\n", 400, "%20"),
    "lower-case-and-space": ("get /e/{token}?source=east corner HTTP/1.1\r\n\r\n", 400, "%20"),
    "login-and-space": ("GET /e?source=a b HTTP/1.1\r\nAuthorization: Basic {login}\r\n\r\n", 400, "%20"),
    "no-version": ("GET /e/{token}?source=east\r\n\r\n", 400, "first line"),
    "no-slash": ("GET e/{token}?source=east HTTP/1.1\r\n\r\n", 400, "first line"),
    "bare-line-feeds": ("GET /e/{token}?source=east HTTP/1.1\nHost: pc\n\n", 400, "CR LF"),
    "header-name": (PRESS + "Device Name: a\r\n\r\n", 400, "headers"),
    "header-twice": (PRESS + "Host: a\r\nHost: b\r\n\r\n", 400, "headers"),
    "expectation": (PRESS + "Expect: more\r\n\r\n", 400, "headers"),
    "coding": (POST + "Transfer-Encoding: binary\r\n\r\n", 400, "headers"),
    "endless-url": ("GET /e/{token}?source=" + "x" * 300_000, 414, "64 KiB"),
    "endless-header": (PRESS + "Cookie: " + "x" * 20_000 + "\r\n\r\n", 431, "16 KiB"),
    "bad-chunk": (POST + "Transfer-Encoding: chunked\r\n\r\nsource=east\r\n", 400, "cut off"),
}
AFTER_ANOTHER = {
    "pipelined": "GET /healthz HTTP/1.1\r\n\r\n" + UNREADABLE["space"][0],
    "after-unread-body": "POST /nowhere HTTP/1.1\r\nContent-Length: 30000\r\n\r\n"
    + "x" * 30_000
    + UNREADABLE["space"][0],
    "after-stray-bytes": "GET /healthz HTTP/1.1\r\n\r\n]" + PRESS + "\r\n",
    "no-length": "POST /e/{token}?kind=heartbeat HTTP/1.0\r\n\r\nsource=east&kind=fall",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    parts = [device(name) for name in [*READ, *UNREADABLE, *AFTER_ANOTHER, "marker", "traced"]]
    parts += [device("tls", probe="127.0.6.1:9"), device("beside", probe="127.0.6.2:9"), job(), watcher()]
    with Installation(tmp_path_factory.mktemp("site"), *parts) as installation:
        yield installation.start()


def send(port, request, name="", source="127.0.0.1"):
    """Returns the status and the body of the first reply, once the connection has closed."""
    login = base64.b64encode(f"admin:{token(name)}".encode()).decode()
    with socket.create_connection(("127.0.0.1", port), 20, (source, 0)) as connection:
        connection.sendall(request.format(token=token(name), login=login).encode())
        connection.shutdown(socket.SHUT_WR)
        head, _, body = connection.makefile("rb").read().decode().partition("\r\n\r\n")
    return int(head.split()[1]), body


def unreadable(site, name):
    return site.items("alerts", rule="device_unreadable", subject=name)


def settle(site):
    """Records are judged in order, so once this event is in the ledger, all before it are."""
    before = len(site.items("events", device="marker"))
    site.event("marker", source=before, kind="motion")
    eventually(lambda: len(site.items("events", device="marker")) > before)


def test_each_refusal_is_logged_once_and_counted(site):
    for _ in range(3):
        send(site.ingest_port, UNREADABLE["raw-utf8"][0], "traced")
    (line,) = [line for line in site.log.read_text().splitlines() if "traced" in line]
    assert "not ASCII" in line
    assert "127.0.0.1" in line
    assert eventually(lambda: site.metrics()['ingest_requests_total{code="400"}'] >= 3, 10)


@pytest.mark.parametrize("name", READ)
def test_what_can_be_read_is_an_event(site, name):
    assert send(site.ingest_port, READ[name], name)[0] == 200
    settle(site)
    assert [event["source"] for event in site.items("events", device=name)] == ["east"]
    assert unreadable(site, name) == []


@pytest.mark.parametrize("name", UNREADABLE)
def test_the_reply_and_the_alert_name_the_cause(site, name):
    request, wanted_status, cause = UNREADABLE[name]
    status, body = send(site.ingest_port, request, name)
    assert status == wanted_status
    assert cause in json.loads(body)["error"]
    assert token(name) not in body
    (alert,) = eventually(lambda: unreadable(site, name), 5)
    assert cause in alert["detail"]


@pytest.mark.parametrize("name", AFTER_ANOTHER)
def test_what_follows_a_request_on_its_connection_is_not_lost(site, name):
    send(site.ingest_port, AFTER_ANOTHER[name], name)
    assert eventually(lambda: unreadable(site, name), 5)


def test_https_is_refused_without_a_wait(site):
    with socket.create_connection(("127.0.0.1", site.ingest_port), 5, ("127.0.6.1", 0)) as connection:
        connection.sendall(b"\x16\x03\x01\x00\x05hello")
        assert connection.recv(12).endswith(b"400")
    (alert,) = eventually(lambda: unreadable(site, "tls"), 5)
    assert "https" in alert["detail"]


def test_a_scripts_broken_request_is_logged_and_blames_no_device_at_its_address(site):
    send(site.ingest_port, "PUT /watch/{token} HTTP/1.1\r\nno colon\r\n\r\n", "certs", "127.0.6.2")
    settle(site)
    assert unreadable(site, "beside") == []
    assert "watcher certs" in site.log.read_text()


def test_a_broken_ping_may_be_a_failure_but_never_a_success(site):
    for query in ("status=up&msg=all well", "status=down&msg=磁盘 full"):
        assert send(site.ingest_port, f"GET /ping/{{token}}?{query} HTTP/1.1\r\n\r\n", "backup")[0] == 400
    settle(site)
    assert [event["kind"] for event in site.items("events", device="backup")] == ["failure"]


@pytest.mark.parametrize(
    ("request_text", "status"),
    [
        ("get /healthz HTTP/1.1\r\n\r\n", 400),
        ("GET /healthz HTTP/0.9\r\n\r\n", 400),
        ("GET /healthz HTTP/1.1\r\nContent-Length : 0\r\n\r\n", 400),
        ("GET /healthz HTTP/1.1\r\nUser-Agent: a\r\n b\r\n\r\n", 400),
        ("GET /healthz?" + "x" * 8180 + " HTTP/1.1\r\n\r\n", 414),
    ],
    ids=["method", "version", "space-before-colon", "folded-header", "long-url"],
)
def test_the_web_service_stays_strict(site, request_text, status):
    assert send(site.web_port, request_text)[0] == status


def test_a_flood_of_refusals_cannot_fill_the_log():
    limit = LogLimit()
    assert sum(limit.allows(f"line {number}", 0) for number in range(1000)) == 30
    assert not limit.allows("line 0", MINUTE - 1)
    assert limit.allows("line 0", MINUTE)
