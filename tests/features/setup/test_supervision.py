"""An unsupervised device is offered a probe or a heartbeat. Ingest is real, and its network is made up."""

import socket
from random import Random

import pytest
from werkzeug.test import Client

from tests.support.sites import device, token
from watchclock.simulation.rehearsal import virtual_host
from watchclock_ingest import app
from watchclock_ingest.feature import accepts_connection
from watchclock_ingest.features.devices.probes import steady_interval
from watchclock_ingest.front import Front
from watchclock_ingest.service import Ingest
from watchclock_shared.messages.status import IngestStatus

CAMERA = "192.0.2.10"


class Bench:
    """`open` is the addresses that answer, and `tried` is all that ingest has connected to."""

    def __init__(self, site):
        self.site = site
        self.admin = site.signed_in("admin")
        self.open = set()
        self.tried = []
        self.answers = self.open.__contains__
        bus = site.broker.client()
        host = virtual_host("ingest", site.data, site.current, bus, site.time, Random(0))
        self.ingest = Ingest(host, self._connect)
        self._devices = Client(app.IngestApp(self.ingest))
        bus.start()

    def _connect(self, address):
        self.tried.append(address)
        return self.answers(address)

    def send(self, name="box", address=CAMERA, query="source=a&kind=input", **headers):
        where = {"REMOTE_ADDR": address}
        assert (
            self._devices.get(f"/e/{token(name)}?{query}", environ_base=where, headers=headers).status_code
            == 200
        )
        self.ingest.host.rpc.tell("web", IngestStatus(replies={}, backlog=0, storing=True))

    def page(self):
        return self.admin.get("/setup/supervision").text

    def supervise(self, **fields):
        return self.admin.submit("/setup/supervision", device="box", **fields)

    @property
    def box(self):
        return self.site.current.site.device["box"]


@pytest.fixture
def bench(website, monkeypatch):
    monkeypatch.setattr(Front, "store", lambda _, record: None)
    it = Bench(website(device(), device("other")).with_site_file().add_people("admin"))
    yield it
    it.ingest.close()


@pytest.mark.parametrize(
    ("sent_from", "address"), [(CAMERA, CAMERA), (f"::ffff:{CAMERA}", CAMERA), ("2001:db8::1",) * 2]
)
def test_the_best_port_that_answers_is_saved_at_the_address_that_it_sends_from(bench, sent_from, address):
    bench.open |= {(address, 554), (address, 8000)}
    bench.send(address=sent_from)
    assert f"It last sent from {address}" in bench.page()
    assert bench.supervise(address="192.0.2.99").status_code == 302
    assert bench.box.probe == (address, 554)
    assert {host for host, _ in bench.tried} == {address}


@pytest.mark.parametrize(
    ("port", "why"),
    [("81", "did not answer on port 81"), ("0", "1 to 65535"), ("192.0.2.9:80", "1 to 65535")],
)
def test_nothing_is_saved_unless_it_answered(bench, port, why):
    bench.open.add((CAMERA, 80))
    bench.send()
    page = bench.supervise(port=port).text
    assert why in page
    assert f'value="{port}"' in page
    assert not bench.box.supervised


@pytest.mark.parametrize(
    ("address", "headers", "others_from", "why"),
    [
        ("192.168.65.1", {}, "192.0.2.11", "gateway"),
        (CAMERA, {"X-Forwarded-For": "192.0.2.50"}, "192.0.2.11", "a proxy"),
        ("127.0.0.1", {"Via": "nginx"}, "192.0.2.11", "a proxy"),
        (CAMERA, {}, CAMERA, "others send from too"),
    ],
)
def test_an_address_that_is_not_its_own_is_never_tried(bench, address, headers, others_from, why):
    bench.send(address=address, **headers)
    bench.send("other", others_from)
    assert why in bench.page()
    assert bench.supervise(port="80").status_code == 409
    assert bench.tried == []


def test_a_device_that_was_never_heard_is_not_tried(bench):
    bench.send("other")
    assert "It has not been heard" in bench.page()
    assert bench.supervise().status_code == 409
    assert bench.tried == []


def test_this_computer_is_allowed_with_a_warning(bench):
    bench.answers = accepts_connection
    bench.send(address="127.0.0.1")
    assert "would prove only that this computer is running" in bench.page()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        bench.supervise(port=listener.getsockname()[1])
        assert bench.box.probe == listener.getsockname()


def test_a_steady_heartbeat_is_offered_instead(bench):
    for moment in ("30s", "60s", "90s"):
        assert "Use its heartbeat" not in bench.page()
        bench.site.until(moment)
        bench.send(query="")
    assert "Use its heartbeat" in bench.page()
    assert "Try it and save" not in bench.page()
    bench.supervise(by="heartbeat")
    assert bench.box.heartbeat == 30_000


@pytest.mark.parametrize(
    ("seconds", "now", "interval"),
    [
        ([0, 30.2, 59.9], 60, 30_000),
        ([0, 30, 60, 61, 90, 120], 120, 30_000),
        ([0, 30], 30, None),
        ([0, 4, 50], 50, None),
        ([0, 30, 60], 200, None),
        ([0, 3600, 7200], 7200, None),
    ],
)
def test_presses_of_a_test_button_are_no_steady_heartbeat(seconds, now, interval):
    assert steady_interval([int(each * 1000) for each in seconds], now * 1000) == interval


def test_with_ingest_down_the_page_says_so(bench):
    assert "ingest is not answering" in bench.page()
    assert bench.supervise().status_code == 503


def test_a_token_that_a_request_repeats_is_not_in_the_setup_page(bench):
    bench.send(query=f"source={token('box')}&kind=input&note={token('other')}")
    page = bench.admin.get("/setup").text
    assert "input at [hidden]" in page
    assert "-token-" not in page
