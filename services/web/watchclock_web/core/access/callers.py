"""Who is calling: a person in a session, whoever holds a site's phone, an operator, or a program with a key.

A browser has one person at a time. Whoever signs in there, or takes the phone, ends the last one's turn.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from flask import Flask, Request, request, session
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from flask_wtf.csrf import generate_csrf

from watchclock_shared.errors import Refusal
from watchclock_shared.site.model import Key
from watchclock_shared.vocabulary import Role
from watchclock_web.core.accounts.accounts import WRONG_PASSWORD, Credentials
from watchclock_web.core.accounts.database import Person, digest
from watchclock_web.core.accounts.phones import SitePhone
from watchclock_web.core.context import context

from .cookies import SessionCookies
from .doors import Strangers, admins_may_work, door

_SITE_PHONE = "site_phone"  # in the cookie: the phone's own token
_OPERATOR = "operator"
CHOSEN_LANGUAGE = "language"  # by someone who has no account to keep it in


@dataclass(eq=False)
class Caller(UserMixin):  # type: ignore[misc]
    """Whoever made a request. Exactly one of the tokens is set."""

    name: str
    author_id: str
    role: Role
    session_token: str | None = None
    key_token: str | None = None
    phone_token: str | None = None
    operator_token: str | None = None
    is_put_down: bool = False
    """It is a site's phone that nobody has taken. It is let in only to the views that say so."""
    is_shared: bool = False
    """The wall's login, which many use. It is nobody, so it cannot scan."""
    has_password: bool = False
    person: Person | None = None
    """Their account here. A key, an operator and a phone that is put down have none."""
    is_held_back: bool = False
    """He is an admin, but only a supervisor at the door by which he came."""

    @property
    def is_authenticated(self) -> bool:
        return not self.is_put_down

    def get_id(self) -> str | None:
        """What Flask-Login keeps in the cookie. It names the session, so that ending it kills the cookie."""
        return self.session_token


class OperatorFinder(NamedTuple):
    """Says who an operator's token stands for now. The feature that signs them in lists this as a part."""

    find: Callable[[str], Caller | None]


def identify_callers(app: Flask, secret: str, site_id: str) -> None:
    app.secret_key = secret
    app.session_interface = SessionCookies()
    app.config.update(
        SESSION_COOKIE_NAME=f"watchclock-{site_id}",  # cookies ignore ports, and two sites may share a host
        SESSION_COOKIE_SAMESITE="Lax",
    )
    logins = LoginManager(app)
    logins.session_protection = None  # it would sign a wall screen out whenever its address changed
    logins.user_loader(lambda token: _at_this_door(_caller_in_session(token)))
    logins.request_loader(lambda http: _at_this_door(_caller_with_no_session(http)))


def limit_strangers() -> None:
    """Holds a request from the internet to the limits for strangers, unless we know who made it."""
    if door() and not is_known():
        context().part(Strangers).admit()


def is_known() -> bool:
    """Whether the present request is from someone who is signed in, a key, or a site's phone."""
    return isinstance(caller(), Caller)


def caller() -> Caller:
    """Whoever made the present request, in a view that needs a role."""
    return cast(Caller, current_user._get_current_object())


def is_a_client() -> bool:
    """Whether the caller must be shown only what has been released."""
    return caller().role == "client"


def still_has_role(earlier: Caller) -> bool:
    """Whether they still have their session or key, and the same role."""
    if earlier.session_token:
        latest = _caller_in_session(earlier.session_token)
    elif earlier.phone_token:
        latest = _caller_on_site_phone(earlier.phone_token)
    elif earlier.operator_token:
        latest = context().part(OperatorFinder).find(earlier.operator_token)
    else:
        latest = _caller_with_key(earlier.key_token or "")
    role = "admin" if earlier.is_held_back else earlier.role
    return latest is not None and latest.is_authenticated and latest.role == role


def is_put_down() -> bool:
    return is_known() and caller().is_put_down


def site_phone() -> SitePhone | None:
    """The site's phone that made the present request, if one did."""
    token = session.get(_SITE_PHONE)
    return context().accounts.site_phone(token) if token else None


def phone_id() -> str | None:
    """What the present browser is known by until it is signed out."""
    if phone := site_phone():
        return phone.id
    token = caller().session_token
    return digest(token) if token else None


def check_password(name: str, password: str) -> Credentials:
    """Refuses a wrong password, and any password after too many wrong ones."""
    strangers = context().part(Strangers) if door() else None
    throttle = strangers.throttle if strangers else context().throttle
    address = request.remote_addr or ""
    password_hash = context().accounts.password_hash(name)
    throttle.attempt(name, password_hash, address, context().web.host.clock.running())
    if strangers:
        strangers.pay_for_a_hash()
    credentials = context().accounts.check_password(name, password_hash, password)
    throttle.succeeded(name, address)
    return credentials


def sign_in(credentials: Credentials) -> None:
    # First, so that if it is refused the browser keeps the session and CSRF token that it had.
    kind = None if site_phone() else phone_kind(request.user_agent.string)
    take_up_session(context().accounts.start_session(credentials, kind))


def take_up_session(token: str) -> None:
    """Puts a session that has just been started into this browser's cookie."""
    signed_in = _caller_in_session(token)
    if signed_in is None:  # an admin removed them, or set their password, in that very moment
        raise Refusal(WRONG_PASSWORD, 401)
    if signed_in.person and not signed_in.person.language and (chosen := session.get(CHOSEN_LANGUAGE)):
        context().accounts.set_language(signed_in.person.id, chosen)  # he chose it so as to sign in
        signed_in.person = replace(signed_in.person, language=chosen)
    _start_cookie_afresh(session.get(_SITE_PHONE))
    login_user(_at_this_door(signed_in))


def take_up_operator(token: str) -> None:
    if site_phone():
        raise Refusal("This is the site's own phone, so an operator cannot sign in on it", 409)
    _start_cookie_afresh(None)
    session[_OPERATOR] = token


def become_site_phone(token: str) -> None:
    """Makes this browser one of the site's phones, which nobody has taken yet."""
    _start_cookie_afresh(token)
    logout_user()


def sign_out() -> None:
    end_turn(site_phone(), handed_on=False)
    session.pop(_OPERATOR, None)
    logout_user()


def end_turn(phone: SitePhone | None, *, handed_on: bool) -> None:
    """Ends whoever's turn it is in this browser, and leaves its cookie as it is."""
    end_session(handed_on=handed_on)
    if phone:
        context().accounts.hand_phone_to(phone, None, phone.turn)


def end_session(*, handed_on: bool) -> None:
    """A phone that is `handed_on` never lay about signed out, so nothing that waits on it is a finder's."""
    if token := session.get("_user_id"):
        context().accounts.end_session(token, handed_on=handed_on)


def _start_cookie_afresh(phone_token: str | None) -> None:
    end_turn(site_phone(), handed_on=True)
    session.clear()
    session.permanent = True  # a wall screen must come back by itself after a reboot
    if phone_token:
        session[_SITE_PHONE] = phone_token
    generate_csrf()  # now, so that no later answer has to change the cookie for it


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
        person=person,
    )


def _caller_with_key(token: str) -> Caller | None:
    key = context().site.holder.get(token)
    if not isinstance(key, Key):  # devices, jobs and watchers have tokens too
        return None
    return Caller(key.label, f"key:{key.id}", key.role, key_token=token)


def _caller_on_site_phone(token: str) -> Caller | None:
    """Its holder, who is never more than a guard there, since a PIN is short."""
    phone = context().accounts.site_phone(token)
    if phone is None:
        return None
    who = phone.holder or phone
    return Caller(
        who.name,
        who.author_id,
        "guard",
        phone_token=token,
        is_put_down=phone.holder is None,
        person=phone.holder,
    )


def _caller_with_no_session(http: Request) -> Caller | None:
    if http.authorization:
        return _caller_with_key(http.authorization.token or "")
    if token := session.get(_OPERATOR):
        return context().part(OperatorFinder).find(token)
    token = session.get(_SITE_PHONE)
    return _caller_on_site_phone(token) if token else None


def _at_this_door(who: Caller | None) -> Caller | None:
    if who and who.role == "admin" and not admins_may_work():
        return replace(who, role="supervisor", is_held_back=True)
    return who


# The first that is in the User-Agent counts.
_KINDS = {"iPhone": "iPhone", "iPad": "iPad", "Android": "Android phone", "Mobile": "Phone"}


def phone_kind(user_agent: str) -> str | None:
    return next((kind for word, kind in _KINDS.items() if word in user_agent), None)
