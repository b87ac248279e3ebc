"""Keeps a session in the browser, in a way that no wrong clock, and no correction of one, can end.

The session is in two cookies. The lasting one survives a reboot, but the browser expires it by its own
clock, which on the wall screen is this computer's. The spare has no date, so it survives any step of
that clock for as long as the browser stays open. Either is enough, and each brings the other back.

They are written only when they change, and once a day. If every answer renewed them, a slow one to another
tab would undo a sign-in that had overtaken it.
"""

from datetime import timedelta

from flask import Flask, Request, Response, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface, SessionMixin
from itsdangerous import BadSignature
from werkzeug.http import dump_cookie

from watchclock_shared.time.durations import DAY
from watchclock_web.core.context import context

from .doors import door

_LIFETIME = timedelta(days=400)  # the longest that browsers allow


def cookie_name(plain: str) -> str:
    """On the internet other sites have names beside ours. With this prefix none can set our cookies."""
    return f"__Host-{plain}" if door() else plain


class SessionCookies(SecureCookieSessionInterface):
    def get_cookie_name(self, app: Flask) -> str:
        return cookie_name(super().get_cookie_name(app))

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        serializer = self.get_signing_serializer(app)
        if serializer is None:
            return None
        # The spare comes first, since it is written whenever the lasting one is, and sometimes alone.
        for name in (self._spare_name(app), self.get_cookie_name(app)):
            try:
                # The signature's date is not checked. Flask would refuse one from the future, or from
                # long ago, and either may be only the clock's doing. `Accounts` says when a session ends.
                return self.session_class(serializer.loads(request.cookies.get(name, "")))
            except BadSignature:
                continue
        return self.session_class()

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        if response.cache_control.public:
            # It is the same for everyone. If it varied with the cookie, a browser could not always use its
            # copy, and a proxy's copy would hand the cookie to others.
            return
        if session.accessed:
            response.vary.add("Cookie")
        serializer = self.get_signing_serializer(app)
        if serializer is None:
            return
        # Renewed in the year 2000, a good cookie would be replaced by one that ends in 2001.
        if session.permanent and _clock_is_trusted():
            today = context().now() // DAY
            if session.get("renewed_on") != today or self.get_cookie_name(app) not in request.cookies:
                session["renewed_on"] = today
        if session.modified or (session.permanent and self._spare_name(app) not in request.cookies):
            value = serializer.dumps(dict(session))
            self._set(app, response, self._spare_name(app), value, lifetime=None)
        if session.modified:
            lifetime = _LIFETIME if session.permanent else None
            self._set(app, response, self.get_cookie_name(app), value, lifetime)

    def _spare_name(self, app: Flask) -> str:
        return f"{self.get_cookie_name(app)}.spare"

    def _set(self, app: Flask, response: Response, name: str, value: str, lifetime: timedelta | None) -> None:
        cookie = dump_cookie(
            name,
            value,
            max_age=lifetime,
            sync_expires=False,  # a date by our clock may be long past for a phone that has the right time
            httponly=True,
            samesite=self.get_cookie_samesite(app),
            # Decided for each request, since one site may be reached both through TLS and plainly.
            secure=request.is_secure or request.headers.get("X-Forwarded-Proto") == "https",
        )
        response.headers.add("Set-Cookie", cookie)
        response.vary.add("Cookie")


def _clock_is_trusted() -> bool:
    """Whether the timer has said that the clock is right.

    Just after a boot the timer has not yet spoken, and that is when the clock is most often wrong.
    """
    beat = context().web.beat
    return beat is not None and not beat.clock_wrong
