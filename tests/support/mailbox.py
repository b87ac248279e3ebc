"""A local mail server that keeps what it is sent."""

import email
import email.policy
import subprocess

from aiosmtpd.controller import Controller

from .waiting import free_port


class Mailbox:
    def __init__(self):
        self.mails = []
        self.refused = []
        self.refusing = False
        self._server = Controller(self, hostname="127.0.0.1", port=free_port())

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    def url(self, to="client@example.com"):
        return f"mailto://127.0.0.1:{self._server.port}?from=pc@example.com&to={to}&mode=insecure"

    @property
    def periods(self):
        return [mail["Subject"].removeprefix("Patrol report: Maple Court, ") for mail in self.mails]

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        (self.refused if self.refusing else self.mails).append(mail)
        return "451 Try later" if self.refusing else "250 OK"


def body_of(mail):
    return mail.get_body(["plain"]).get_content()


def pdf_of(mail):
    (attachment,) = [part for part in mail.walk() if part.get_content_type() == "application/pdf"]
    return attachment.get_content()


def words_in(pdf):
    return subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
