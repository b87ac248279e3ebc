"""What becomes of a mail, and what is said of it, against real mail servers on this machine."""

import json
import socket
import ssl
import subprocess
import threading
from base64 import b64encode
from pathlib import Path

import apprise
import pytest

from tests.support.mailbox import Mailbox
from watchclock_notifier import sender
from watchclock_notifier.rules.push_text import Push
from watchclock_notifier.sender import send
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.site.model import Target

REFUSALS = json.loads(Path(__file__).with_name("smtp-refusals.json").read_text())
LOGIN = "pc:hunter2-secret@"


@pytest.fixture
def mailbox(held):
    return held.enter_context(Mailbox())


@pytest.fixture
def mail(tmp_path):
    push = Push("title", "body", "critical")
    return lambda url, **options: send(tmp_path, Target(id="boss", url=url), push, **options)


@pytest.mark.parametrize("refusal", REFUSALS, ids=lambda refusal: refusal["at"])
def test_a_refusal_gives_the_servers_code_and_words(mail, mailbox, refusal):
    mailbox.answers[refusal["at"]] = refusal["reply"]
    result = mail(mailbox.url(login=LOGIN))
    assert result.error == f"the mail server answered {refusal['reply']}"
    assert not result.uncertain
    assert result.for_good == (refusal["at"] == "END")


def test_a_server_that_repeats_the_password_is_not_quoted_on_it(mail, mailbox):
    plain = b64encode(b"\0pc\0hunter2-secret").decode()
    mailbox.answers["AUTH"] = f"535 hunter2-secret is wrong, in AUTH PLAIN {plain}."
    assert mail(mailbox.url(login=LOGIN)).error == "the mail server answered 535 … is wrong, in AUTH PLAIN …"


def test_a_mail_that_was_taken_before_the_line_dropped_may_have_arrived(mail, mailbox):
    mailbox.answers["END"] = "drop"
    result = mail(mailbox.url())
    assert len(mailbox.mails) == 1
    assert result.uncertain


def test_apprises_own_time_limit_does_not_cut_a_try_short(mail, mailbox, monkeypatch):
    monkeypatch.setattr(apprise.AppriseAsset, "_service_timeout", 0.1)
    mailbox.delay = 1
    assert mail(mailbox.url()) == PushResult()


def test_a_server_that_never_greets_got_nothing_and_is_named(mail, held):
    server = held.enter_context(socket.create_server(("127.0.0.1", 0)))
    url = f"mailto://127.0.0.1:{server.getsockname()[1]}?from=pc@example.com&to=a@example.com&mode=insecure"
    assert mail(url, timeout=0.2) == PushResult("the mail server did not answer in 0.2 s")


@pytest.fixture
def certificate(tmp_path):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    files = f"-addext subjectAltName=IP:127.0.0.1 -keyout {tmp_path}/key -out {tmp_path}/certificate"
    subprocess.run(f"{request} {files}".split(), check=True, capture_output=True)
    return tmp_path / "certificate"


@pytest.mark.parametrize(("mode", "option"), [("starttls", "tls_context"), ("ssl", "ssl_context")])
def test_mail_goes_over_tls_only_to_a_server_that_is_trusted(
    mail, held, monkeypatch, certificate, mode, option
):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, certificate.with_name("key"))
    mailbox = held.enter_context(Mailbox(**{option: context}, require_starttls=mode == "starttls"))
    url = mailbox.url(mode=mode, login=LOGIN)
    assert mail(url) == PushResult(
        "the mail server has a certificate that is not trusted (self-signed certificate)"
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert mail(url) == PushResult()
    assert len(mailbox.mails) == 1


@pytest.mark.parametrize(("mode", "words"), [("starttls", "STARTTLS"), ("ssl", "does not speak TLS")])
def test_a_server_with_no_tls_gets_no_password_and_is_named(mail, mailbox, mode, words):
    assert words in mail(mailbox.url(mode=mode, login=LOGIN)).error
    assert mailbox.mails == []


def test_a_try_whose_time_goes_on_connecting_has_not_arrived_and_never_will(mail, mailbox, monkeypatch):
    may_connect, threads = threading.Event(), []

    def connect_late(*arguments, connect=socket.create_connection):
        threads.append(threading.current_thread())
        may_connect.wait(30)
        return connect(*arguments)

    monkeypatch.setattr(socket, "create_connection", connect_late)
    monkeypatch.setattr(sender, "_CONNECT_SECONDS", 0)
    assert mail(mailbox.url(), timeout=1) == PushResult("the mail server did not answer in 1 s")
    may_connect.set()
    threads[0].join()
    assert mailbox.mails == []
