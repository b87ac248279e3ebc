"""What a view needs of its caller: a role, and proof that no other site forged the request."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from flask import Flask, request
from flask_login import current_user
from flask_wtf.csrf import CSRFError, CSRFProtect

from watchclock_shared.errors import Refusal
from watchclock_shared.text.labels import ROLE_WORDS
from watchclock_shared.text.language import later, say
from watchclock_shared.vocabulary import Role, outranks

from .callers import caller, is_put_down
from .doors import require_admins_door

View = TypeVar("View", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Needs:
    role: Role | None
    csrf_token: bool


def needs(role: Role | None, csrf_token: bool = True) -> Callable[[View], View]:
    """The lowest role that may use a view, or None for anyone. A view that does not say fails every request.

    Only a view whose URL is itself a secret can do without the CSRF token.
    """

    def mark(view: View) -> View:
        view.needs = _Needs(role, csrf_token)  # type: ignore[attr-defined]
        return view

    return mark


def even_when_put_down(view: View) -> View:
    """Lets a site's phone use a view while nobody holds it, as it must to send what waited on it."""
    view.even_when_put_down = True  # type: ignore[attr-defined]
    return view


def is_for_admins(view: object) -> bool:
    needed: _Needs | None = getattr(view, "needs", None)
    return needed is not None and needed.role == "admin"


def enforce_roles(app: Flask) -> None:
    app.config.update(
        WTF_CSRF_CHECK_DEFAULT=False,  # it is checked below, once we know whether the caller is a key
        WTF_CSRF_TIME_LIMIT=None,  # a wall screen stays on one page for weeks
        WTF_CSRF_SSL_STRICT=False,
    )
    csrf = CSRFProtect(app)

    @app.before_request
    def check_caller() -> None:
        if request.endpoint is None or request.endpoint == "static":
            return
        view = app.view_functions[request.endpoint]
        needed: _Needs = cast(Any, view).needs
        if needed.role == "admin":
            require_admins_door()
        if needed.role and not (hasattr(view, "even_when_put_down") and is_put_down()):
            _require_role(needed.role)
            if caller().key_token:
                return  # a browser never adds a key by itself, so another site cannot forge this
        if needed.csrf_token:
            _require_csrf_token(csrf)


def _require_role(role: Role) -> None:
    if not current_user.is_authenticated:
        raise Refusal(later("Sign in, or send a key as `Authorization: Bearer <token>`"), 401)
    if not outranks(caller().role, role):
        raise Refusal(
            say(
                "This needs the role {needed} or above, and you are a {role}",
                needed=ROLE_WORDS[role],
                role=ROLE_WORDS[caller().role],
            ),
            403,
        )


def _require_csrf_token(csrf: CSRFProtect) -> None:
    """Refuses a request that lacks its page's token, unless it is a GET or HEAD, which changes nothing."""
    try:
        csrf.protect()
    except CSRFError:
        raise Refusal(later("This page is out of date; reload it and try again")) from None
