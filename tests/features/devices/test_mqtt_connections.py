"""A subscriber on a real socket, for what a healthy Mosquitto and a healthy disk do not show."""

import socket
import sqlite3
import subprocess
import sys
import threading
from random import Random
from unittest import mock

import pytest

from tests.support import sites
from tests.support.users_broker import PASSWORD, UsersBroker
from tests.support.waiting import eventually, free_port
from watchclock.simulation.rehearsal import VirtualTime, virtual_host
from watchclock_ingest.feature import on_a_thread
from watchclock_ingest.features.devices.subscriptions import connection
from watchclock_ingest.features.devices.subscriptions.connection import Connection, trouble_with
from watchclock_ingest.service import Ingest
from watchclock_shared.bus.memory import MemoryBroker
from watchclock_shared.features.devices.mqtt import Broker
from watchclock_shared.site.watch import CurrentSite
from watchclock_shared.time.durations import HOUR

ACCEPTED = b"\x20\x02\x00\x00"
SUBSCRIPTION_REFUSED = b"\x90\x03\x00\x01\x80"


@pytest.mark.parametrize(
    ("replies", "trouble", "words"),
    [
        ([ACCEPTED, SUBSCRIPTION_REFUSED], "not_allowed", "subscribe to a/b"),
        ([b"\x20\x02\x00\x04"], "wrong_login", "refused the login"),
        ([b"\x20\x02\x00\x03"], "unreachable", "turned us away"),
        ([b"HTTP/1.1 400 Bad Request\r\n\r\n" * 9], "unreachable", "closed the connection"),
        ([], "unreachable", "does not answer"),
    ],
)
def test_a_broker_that_will_not_have_us(held, monkeypatch, replies, trouble, words):
    server = held.enter_context(socket.create_server(("127.0.0.1", 0)))

    def answer():
        caller = held.enter_context(server.accept()[0])
        for reply in replies:
            caller.recv(1000)
            caller.sendall(reply)

    threading.Thread(target=answer, daemon=True).start()
    if not replies:
        monkeypatch.setattr(connection, "PATIENCE", 0)
    lost = trouble_with(Broker("127.0.0.1", server.getsockname()[1], False, None, None), ["a/b"])
    assert lost.trouble == trouble
    assert words in str(lost)


def test_tls_needs_a_certificate_that_is_trusted(tmp_path, held, monkeypatch):
    certificate, key, port = tmp_path / "broker.crt", tmp_path / "broker.key", free_port()
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    home = UsersBroker(
        tmp_path / "home", f"listener {port} 127.0.0.1\ncertfile {certificate}\nkeyfile {key}\n"
    )
    held.callback(home.start().kill)
    broker = Broker("127.0.0.1", port, True, "guard", PASSWORD)
    eventually(lambda: "certificate that is not trusted" in str(trouble_with(broker, ["a"])))
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert trouble_with(broker, ["a"]) is None


class Subscribed:
    """Ingest alone, on a virtual clock, with its subscriber on a real thread and a real broker."""

    def __init__(self, folder, held):
        self.home = UsersBroker(folder / "home")
        held.callback(self.home.start().kill)
        self.time = VirtualTime(sites.START)
        current = CurrentSite(sites.site(self.home.device("box", "native", topic="box")))
        host = virtual_host("ingest", folder, current, MemoryBroker().client(None), self.time, Random(0))
        self.ingest = Ingest(host, spawn=on_a_thread)
        self.ingest.tick()
        held.callback(self.ingest.close)
        eventually(lambda: "box" in self.ingest.traffic.summary(current.site).requests)

    def heard(self):
        return [body for body in self.ingest.spool.next_batch().records if '"heard"' in body]


def test_a_message_is_acknowledged_only_once_the_disk_has_taken_it(tmp_path, held):
    it = Subscribed(tmp_path, held)
    stored_when_acknowledged = []
    full = sqlite3.OperationalError("database or disk is full")
    with mock.patch.object(Connection, "acknowledge", lambda *_: stored_when_acknowledged.append(it.heard())):
        with mock.patch.object(it.ingest.spool, "_write", side_effect=full):
            it.home.publish("box", {"source": "east"})
            eventually(lambda: not it.ingest.spool.storing)
            it.time.move_to(sites.START + 5000)
        [[heard]] = eventually(lambda: stored_when_acknowledged)
    assert f'"time":{sites.START}' in heard


def test_a_press_that_lay_unread_while_the_computer_slept_is_not_dated_as_new(tmp_path, held):
    it = Subscribed(tmp_path, held)
    poll = Connection.poll
    is_patched = threading.Event()

    def sleep_before_reading(self):
        is_patched.set()
        messages = poll(self)
        if messages:
            it.time.sleep(HOUR)
        return messages

    with mock.patch.object(Connection, "poll", sleep_before_reading):
        eventually(is_patched.is_set)
        it.home.publish("box", {"source": "east"})
        [heard] = eventually(it.heard)
    assert f'"time":{sites.START}' in heard


def test_a_subscriber_whose_thread_cannot_start_is_started_at_the_next_tick(tmp_path, held):
    current = CurrentSite(sites.site(sites.table("device", id="box", mqtt="mqtt://192.0.2.1", topic="box")))
    time = VirtualTime(sites.START)
    host = virtual_host("ingest", tmp_path, current, MemoryBroker().client(None), time, Random(0))
    spawn = mock.Mock(side_effect=[RuntimeError("can't start new thread"), None])
    ingest = Ingest(host, spawn=spawn)
    held.callback(ingest.close)
    for _ in range(3):
        ingest.tick()
    assert [call.args[0] for call in spawn.call_args_list] == ["subscriber box"] * 2


def test_ingest_does_not_load_paho_for_itself():
    code = "import sys, watchclock_ingest.app; sys.exit('paho' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
