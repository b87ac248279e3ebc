"""Gives a form that is sent twice, as by a double click, the answer that it got the first time.

A browser shows only the second answer, and may never take the first one's cookie. Left alone, the second
would be refused for what the first had done: the name is taken, the link is used, the password is old.

A repeat must come from the same browser with every field the same, passwords included, so it tells nobody
anything that they did not type. Any other form from that page ends the memory, so it is no place to guess.
"""

import hashlib
import secrets
from dataclasses import dataclass, field
from typing import Any

from flask import Flask, Response, g, redirect, request, session
from flask.typing import ResponseReturnValue
from gevent.event import Event

from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_web.core.context import context

REMEMBERED_FOR = 10 * SECOND


@dataclass
class _Sent:
    """A form that is being handled, or that has just worked."""

    digest: bytes
    browsers: set[str | None]  # how its browser's cookie may look: as before the answer, or as after
    answered: Event = field(default_factory=Event)
    location: str | None = None  # where it led, if it worked
    session: dict[str, Any] = field(default_factory=dict)
    forget_at: int = FOREVER


def answer_repeats(app: Flask) -> None:
    """Has the app answer a repeated form as it did the first.

    Call it before `enforce_roles`, since the first form may have ended the session that both came with.
    """
    repeats = _Repeats()
    app.before_request(repeats.answer)
    app.after_request(repeats.remember)
    app.teardown_request(repeats.release)


class _Repeats:
    """The forms that were just sent. It is for the event loop's thread."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._by_page: dict[str, _Sent] = {}  # by the CSRF token that the page put in its forms

    def answer(self) -> ResponseReturnValue | None:
        now = _now()
        self._by_page = {page: sent for page, sent in self._by_page.items() if sent.forget_at > now}
        # The API is left out, since its body must stay unread until its endpoint reads it.
        if request.method != "POST" or request.blueprint in (None, "api"):
            return None
        page = request.form.get("csrf_token")
        browser = _browser()
        first = self._by_page.get(page or "")
        if not page or not browser or (first and browser not in first.browsers):
            return None
        digest = self._digest()
        if first and secrets.compare_digest(first.digest, digest):
            first.answered.wait()
            if first.location:
                _take_up_session(first)
                return redirect(first.location)
        g.sent_form = self._by_page[page] = _Sent(digest, {browser})
        return None

    def remember(self, response: Response) -> Response:
        """A form that has worked answers with a redirect, and one that is refused shows itself again."""
        sent: _Sent | None = g.get("sent_form")
        if sent and response.status_code in (302, 303):
            sent.location = response.location
            sent.session = dict(session)
            sent.browsers.add(_browser())
        return response

    def release(self, _error: BaseException | None) -> None:
        if sent := g.pop("sent_form", None):
            sent.forget_at = _now() + (REMEMBERED_FOR if sent.location else 0)
            sent.answered.set()

    def _digest(self) -> bytes:
        form = repr((request.full_path, list(request.form.items(multi=True))))
        return hashlib.blake2b(form.encode(), key=self._key).digest()


def _browser() -> str | None:
    """A secret in its cookie: that of its session, or the one behind its CSRF tokens if it has none."""
    secret: str | None = session.get("_user_id") or session.get("csrf_token")
    return secret


def _take_up_session(first: _Sent) -> None:
    if session.get("_user_id") != first.session.get("_user_id"):
        session.clear()
        session.update(first.session)
    elif messages := first.session.get("_flashes"):
        session["_flashes"] = list(messages)


def _now() -> int:
    return context().web.host.clock.running()
