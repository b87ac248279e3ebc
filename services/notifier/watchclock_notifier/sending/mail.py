"""How far a mail got, and what its server said. Apprise keeps both to itself, so we watch smtplib."""

import smtplib
import ssl
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

from watchclock_shared.features.alerts.messages import PushResult

_LONGEST_QUOTE = 200
_TOO_LARGE = 552


@dataclass
class MailTry:
    """One conversation with a mail server."""

    began: bool = False
    began_sending: bool = False
    given_up: bool = False  # nobody waits for it any more, so it must not begin to send
    accepted: bool = False
    error: OSError | None = None


_watched: ContextVar[MailTry | None] = ContextVar("mail", default=None)


@contextmanager
def watched_mail() -> Iterator[MailTry]:
    """Gives a record that is filled in as a mail is sent in this context."""
    _wrap_smtplib()
    mail = MailTry()
    token = _watched.set(mail)
    try:
        yield mail
    finally:
        _watched.reset(token)
        mail.given_up = True


def result_of(mail: MailTry, user: str | None, password: str | None, timeout: float) -> PushResult | None:
    """What came of a mail. None if nothing is known, as when no mail server was tried."""
    error = mail.error
    if error is None and mail.began and not mail.began_sending:
        error = TimeoutError()
    if error is None:
        return PushResult() if mail.accepted else None
    if reply := _reply_in(error):
        code, words = reply
        # A refused login, sender or recipient is about the url, and may yet be mended.
        is_about_message = isinstance(error, smtplib.SMTPDataError) or (
            isinstance(error, smtplib.SMTPSenderRefused) and code == _TOO_LARGE
        )
        return PushResult(
            f"the mail server answered {code} {_quoted(words, user or '', password or '')}".rstrip(". "),
            uncertain=mail.accepted,  # by a recipient of a copy
            for_good=is_about_message and code >= 500,
        )
    return PushResult(f"the mail server {_trouble(error, timeout)}", uncertain=mail.began_sending)


def _reply_in(error: OSError) -> tuple[int, bytes | str] | None:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return next(iter(error.recipients.values()))
    if isinstance(error, smtplib.SMTPResponseException) and error.smtp_code >= 400:
        return (error.smtp_code, error.smtp_error)
    return None


def _trouble(error: OSError, timeout: float) -> str:
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return f"did not answer in {timeout:g} s"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({error.verify_message.rstrip('.')})"
    if isinstance(error, ssl.SSLError):
        return "does not speak TLS on that port; check the url's port and mode"
    if isinstance(error, smtplib.SMTPNotSupportedError):
        return f"lacks what the url asks for ({str(error).rstrip('.')})"
    if isinstance(error, smtplib.SMTPServerDisconnected):
        return "dropped the line"
    if isinstance(error, smtplib.SMTPException):
        return "gave an answer that cannot be used; check the url's port and login"
    return f"could not be reached ({error.strerror})"


def _quoted(words: bytes | str, user: str, password: str) -> str:
    """A server's words on one line, without the password in any form in which it was given that."""
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    if password:
        encoded = (b64encode(each.encode()).decode() for each in (f"\0{user}\0{password}", password))
        for secret in (*encoded, password):
            text = text.replace(secret, "…")
    return " ".join(text.split())[:_LONGEST_QUOTE]


@cache
def _wrap_smtplib() -> None:
    """Has smtplib note each step of a watched mail. Outside `watched_mail`, it behaves as before."""
    for step in ("__init__", "starttls", "login", "sendmail", "data"):
        setattr(smtplib.SMTP, step, _watching(step, getattr(smtplib.SMTP, step)))


def _watching(step: str, method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        mail = _watched.get() or MailTry()
        mail.began = True
        mail.began_sending |= step == "data"
        if mail.given_up:
            raise TimeoutError
        try:
            outcome = method(*arguments, **options)
        except OSError as error:  # smtplib's own exceptions are among these
            mail.error = error
            raise
        if step == "sendmail":
            mail.accepted = True
            mail.error = smtplib.SMTPRecipientsRefused(outcome) if outcome else None
        return outcome

    return call
