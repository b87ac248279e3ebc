"""Who is calling: a person known by their session cookie, or a program known by its key."""

from dataclasses import dataclass
from typing import cast

from flask import Flask, Request, request, session
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user

from watchclock_shared.errors import Refusal
from watchclock_shared.site.model import Key
from watchclock_shared.vocabulary import Role
from watchclock_web.core.accounts.accounts import WRONG_PASSWORD, Credentials
from watchclock_web.core.context import context

from .cookies import SessionCookies


@dataclass(eq=False)
class Caller(UserMixin):  # type: ignore[misc]
    """A person in a browser session, or a program with a key. Exactly one of the tokens is set."""

    name: str
    author_id: str
    role: Role
    session_token: str | None = None
    key_token: str | None = None
    is_shared: bool = False
    """The wall's login, which many use. It is nobody, so it cannot scan."""
    has_password: bool = False

    def get_id(self) -> str | None:
        """What Flask-Login keeps in the cookie. It names the session, so that ending it kills the cookie."""
        return self.session_token


def identify_callers(app: Flask, secret: str, site_id: str) -> None:
    app.secret_key = secret
    app.session_interface = SessionCookies()
    app.config.update(
        SESSION_COOKIE_NAME=f"watchclock-{site_id}",  # cookies ignore ports, and two sites may share a host
        SESSION_COOKIE_SAMESITE="Lax",
    )
    logins = LoginManager(app)
    logins.session_protection = None  # it would sign a wall screen out whenever its address changed
    logins.user_loader(_caller_in_session)
    logins.request_loader(_caller_in_header)


def caller() -> Caller:
    """Whoever made the present request, in a view that needs a role."""
    return cast(Caller, current_user._get_current_object())


def still_has_role(earlier: Caller) -> bool:
    """Whether they still have their session or key, and the same role."""
    if earlier.session_token:
        latest = _caller_in_session(earlier.session_token)
    else:
        latest = _caller_with_key(earlier.key_token or "")
    return latest is not None and latest.role == earlier.role


def check_password(name: str, password: str) -> Credentials:
    """Refuses a wrong password, and any password after too many wrong ones."""
    throttle = context().throttle
    address = request.remote_addr or ""
    password_hash = context().accounts.password_hash(name)
    throttle.attempt(name, password_hash, address, context().web.host.clock.running())
    credentials = context().accounts.check_password(name, password_hash, password)
    throttle.succeeded(name, address)
    return credentials


def sign_in(credentials: Credentials) -> None:
    # First, so that if it is refused the browser keeps the session and CSRF token that it had.
    token = context().accounts.start_session(credentials, phone_kind(request.user_agent.string))
    take_up_session(token)


def take_up_session(token: str) -> None:
    """Puts a session that has just been started into this browser's cookie."""
    signed_in = _caller_in_session(token)
    if signed_in is None:  # an admin removed them, or set their password, in that very moment
        raise Refusal(WRONG_PASSWORD, 401)
    session.clear()
    session.permanent = True  # a wall screen must come back by itself after a reboot
    login_user(signed_in)


def sign_out() -> None:
    if token := caller().session_token:
        context().accounts.end_session(token)
    logout_user()


def _caller_in_session(token: str) -> Caller | None:
    person = context().accounts.person_in_session(token)
    if person is None:
        return None
    return Caller(
        person.name,
        person.author_id,
        person.role,
        session_token=token,
        is_shared=person.is_shared,
        has_password=person.has_password,
    )


def _caller_with_key(token: str) -> Caller | None:
    key = context().site.holder.get(token)
    if not isinstance(key, Key):  # devices, jobs and watchers have tokens too
        return None
    return Caller(key.label, f"key:{key.id}", key.role, key_token=token)


def _caller_in_header(http: Request) -> Caller | None:
    if not http.authorization:
        return None
    return _caller_with_key(http.authorization.token or "")


# The first that is in the User-Agent counts.
_KINDS = {"iPhone": "iPhone", "iPad": "iPad", "Android": "Android phone", "Mobile": "Phone"}


def phone_kind(user_agent: str) -> str | None:
    return next((kind for word, kind in _KINDS.items() if word in user_agent), None)
