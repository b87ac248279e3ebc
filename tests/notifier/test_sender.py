"""Real pushes, to local HTTP, ntfy-style and SMTP receivers."""

import asyncio
import email
import email.policy
import socket
from concurrent.futures import ThreadPoolExecutor
from email.header import decode_header
from urllib.parse import parse_qs, urlsplit

import pytest
from aiosmtpd.controller import Controller

from tests.support.receivers import JPEG
from tests.support.waiting import eventually, free_port
from watchclock_notifier import sender
from watchclock_notifier.rules.push_text import Push
from watchclock_notifier.sender import send, url_mistake
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.site.model import Target
from watchclock_shared.storage.pictures import picture_url

TRICKY = "<b>東門</b> *x* [a](http://b) @everyone"


def to(url):
    return Target(id="phone", url=url)


@pytest.mark.parametrize(
    ("priority", "header"), [("critical", "max"), ("warning", "high"), ("info", None), ("low", "low")]
)
def test_ntfy_gets_a_priority_and_a_button(tmp_path, receiver, priority, header):
    push = Push(TRICKY, "Since 10:05.", priority, link="http://pc/ack/abc", acknowledges=True)
    assert send(tmp_path, to(receiver.url("ntfy", "topic")), push) == PushResult()
    (got,) = receiver.accepted
    assert got.json["title"] == TRICKY
    assert got.json["message"] == "Since 10:05.\nAcknowledge: http://pc/ack/abc"
    assert got.headers["X-Priority"] == header
    assert got.headers["X-Actions"] == "http, Acknowledge, http://pc/ack/abc, method=POST, clear=true"


def test_ntfys_button_is_in_the_language_of_the_push(tmp_path, receiver):
    push = Push("title", "body", "critical", link="http://pc/ack/abc", acknowledges=True, language="zh")
    assert send(tmp_path, to(receiver.url("ntfy", "topic")), push) == PushResult()
    [(button, charset)] = decode_header(receiver.accepted[0].headers["X-Actions"])
    assert button.decode(charset) == "http, 确认收到, http://pc/ack/abc, method=POST, clear=true"


def test_ntfy_gets_the_picture(tmp_path, receiver, picture):
    send(tmp_path, to(receiver.url("ntfy", "topic")), Push(TRICKY, "body", "critical", picture))
    (got,) = receiver.accepted
    assert got.body == JPEG
    assert parse_qs(urlsplit(got.path).query)["title"] == [TRICKY]


def test_a_picture_that_is_refused_or_gone_never_costs_the_push(tmp_path, receiver, picture):
    receiver.status = lambda request: 413 if request.body == JPEG else 200
    for name in (picture, picture_url("0" * 64 + ".jpg")):
        assert (
            send(tmp_path, to(receiver.url("ntfy", "topic")), Push("title", "body", "critical", name))
            == PushResult()
        )
    assert receiver.titles() == ["title", "title"]


@pytest.mark.parametrize("options", ["", "&format=html"])
def test_mail_keeps_text_as_text(tmp_path, held, picture, options):
    mails = []

    class Handler:
        async def handle_DATA(self, _server, _session, envelope):
            mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port())
    server.start()
    held.callback(server.stop)
    url = f"mailto://127.0.0.1:{server.port}?from=pc@example.com&to=boss@example.com&mode=insecure{options}"
    assert send(tmp_path, to(url), Push(TRICKY, TRICKY, "warning", picture)) == PushResult()
    (mail,) = mails
    html = mail.get_body(["html"])
    assert mail["Subject"] == TRICKY
    assert ("&lt;b&gt;" in html.get_content()) if options else html is None
    assert [part.get_content() for part in mail.walk() if part.get_content_maintype() == "image"] == [JPEG]


@pytest.mark.parametrize(
    "path", ["json://{}/?format=markdown", "mmost://{}/3ccdd113474722377935511fc85d3dd4"]
)
def test_markdown_and_mentions_stay_text(tmp_path, receiver, path):
    send(tmp_path, to(path.format(f"127.0.0.1:{receiver.server_port}")), Push(TRICKY, TRICKY, "warning"))
    shown = " ".join(value for value in receiver.accepted[0].json.values() if isinstance(value, str))
    assert shown.count(r"\*x\* \[a\]") == 2
    assert "@everyone" not in shown


def test_a_failure_is_tried_once_and_its_cause_holds_no_secret(tmp_path, receiver):
    receiver.status = 500
    result = send(
        tmp_path,
        to(receiver.url("ntfy", "secret-topic?retry=3&optional=yes")),
        Push("title", "body", "warning"),
    )
    assert result == PushResult("it answered with status 500")
    assert len(receiver.attempts) == 1


def test_a_timeout_is_uncertain_and_a_closed_port_is_not(tmp_path, receiver):
    receiver.status = None
    push = Push("title", "body", "warning")
    assert send(tmp_path, to(receiver.url()), push, timeout=0.3) == PushResult(
        "no answer in 0.3 s", uncertain=True
    )
    assert send(tmp_path, to(f"json://127.0.0.1:{free_port()}"), push) == PushResult(
        "it could not be reached, or refused"
    )


@pytest.mark.parametrize(
    ("url", "mistake"),
    [
        ("ntfy://host/a", None),
        ("pigeon://loft", "does not understand"),
        ("http://host/hook", "json:// in place of http://"),
        ("HTTPS://host/hook", "jsons:// in place of https://"),
        ("nonsense", "does not understand"),
        ("ntfy://host/a/b?mode=private", "several"),
    ],
)
def test_url_mistakes(url, mistake):
    found = url_mistake(to(url))
    assert found is None if mistake is None else mistake in found


@pytest.fixture
def slow_mail(held, monkeypatch):
    """A mail server that takes each mail at once, and says so only after the time allowed for connecting."""
    monkeypatch.setattr(sender, "_CONNECT_SECONDS", 0.1)

    class Handler:
        async def handle_DATA(self, *_):
            await asyncio.sleep(0.5)
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port())
    server.start()
    held.callback(server.stop)
    return to(f"mailto://127.0.0.1:{server.port}?from=pc@example.com&to=boss@example.com&mode=insecure")


def test_a_slow_mail_server_has_the_whole_timeout(tmp_path, slow_mail):
    assert send(tmp_path, slow_mail, Push("title", "body", "critical")) == PushResult()


def test_a_mail_that_was_not_answered_in_time_may_have_arrived(tmp_path, slow_mail):
    assert send(tmp_path, slow_mail, Push("title", "body", "critical"), timeout=0.2).uncertain


def test_a_mail_server_that_takes_no_connection_certainly_got_nothing(tmp_path, held, monkeypatch):
    monkeypatch.setattr(sender, "_CONNECT_SECONDS", 0.1)
    # With its queue full, a listening socket ignores new connections, as a dead line does.
    server = held.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
    held.enter_context(socket.create_connection(server.getsockname()))
    url = f"mailto://127.0.0.1:{server.getsockname()[1]}?from=pc@example.com&to=a@example.com&mode=insecure"
    result = send(tmp_path, to(url), Push("title", "body", "critical"), timeout=0.2)
    assert result == PushResult("the mail server did not answer in 0.2 s")


def test_a_request_that_was_taken_before_the_line_dropped_may_have_arrived(tmp_path, receiver):
    receiver.status = None
    receiver.closing.set()
    assert send(tmp_path, to(receiver.url()), Push("title", "body", "critical")).uncertain
    assert len(receiver.attempts) == 1


def test_no_number_of_hanging_targets_holds_up_another(tmp_path, receiver):
    receiver.status = lambda request: None if request.path == "/dead" else 200
    push = Push("title", "body", "critical")
    with ThreadPoolExecutor(40) as threads:
        try:
            for _ in range(40):
                threads.submit(send, tmp_path, to(receiver.url(path="dead")), push)
            eventually(lambda: len(receiver.attempts) == 40, 20)
            assert send(tmp_path, to(receiver.url()), push) == PushResult()
        finally:
            receiver.closing.set()
