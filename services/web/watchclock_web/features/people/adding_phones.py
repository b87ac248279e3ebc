"""Adding a phone, to a person or to the site: the code that an admin shows, and the page that it opens."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import current_user

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.tags import fault_for_phones
from watchclock_shared.text.language import say
from watchclock_shared.time.durations import MINUTE
from watchclock_web.core.access.callers import (
    become_site_phone,
    caller,
    phone_kind,
    site_phone,
    take_up_session,
)
from watchclock_web.core.access.roles import needs
from watchclock_web.core.accounts.database import Person
from watchclock_web.core.accounts.phones import CODE_LASTS, DEAD_CODE, Code
from watchclock_web.core.context import context
from watchclock_web.features.phones.labels import qr_code

from .person import person_with

phones = Blueprint("phones", __name__)


class _NoAddress(Refusal):
    """The page links to the form that mends this."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"A phone cannot be added yet: {cause}.", 409)


@phones.route("/people/<person_id>/phone", methods=["GET", "POST"])
@needs("admin")
def show_code(person_id: str) -> ResponseReturnValue:
    person = person_with(person_id)
    make = partial(context().accounts.make_phone_code, person.name, caller().name)
    return _code_page(make, person, back=f"/people/{person.id}")


@phones.route("/people/site-phone", methods=["GET", "POST"])
@needs("admin")
def show_site_code() -> ResponseReturnValue:
    make = partial(context().accounts.make_site_phone_code, request.form.get("name", ""), caller().name)
    return _code_page(make, None, back="/people#site-phones")


def _code_page(make_code: Callable[[], str], person: Person | None, back: str) -> ResponseReturnValue:
    if request.method != "POST":  # as after signing in again, since a code cannot be shown twice
        return redirect(back)
    page = partial(render_template, "phone_code.html", person=person, back=back)
    try:
        link = f"{url_for_phones()}/phone/{make_code()}"
    except Refusal as refusal:
        return page(error=refusal, needs_address=isinstance(refusal, _NoAddress)), refusal.status
    return page(
        link=link, svg=qr_code(link), minutes=CODE_LASTS // MINUTE, ends_at=context().now() + CODE_LASTS
    )


@phones.route("/phone/<code>", methods=["GET", "POST"])
@needs(None)
def add_phone(code: str) -> ResponseReturnValue:
    """The page that a code opens on a phone.

    Only its button uses the code up, since cameras and chat apps fetch a link to preview it.
    """
    accounts = context().accounts
    kind = phone_kind(request.user_agent.string) or "Phone"
    found = accounts.phone_code(code)
    if found is None or not found.is_good:
        if found and _was_used_here(found):
            return redirect("/patrol")
        return render_template("add_phone.html", error=say(DEAD_CODE)), 410
    if request.method != "POST":
        return render_template("add_phone.html", code=found, kind=kind)
    token = accounts.use_phone_code(code, kind)
    if former := site_phone():
        accounts.sign_out_site_phone(former, found.name)
    if found.person:
        take_up_session(token)
    else:
        become_site_phone(token)
    return redirect("/patrol")


def _was_used_here(code: Code) -> bool:
    if code.person:
        return current_user.is_authenticated and caller().author_id == code.person.author_id
    phone = site_phone()
    return phone is not None and phone.name == code.name


def url_for_phones() -> str:
    """The site's address, or a refusal if a phone could not use it.

    It must be the one that labels hold, since a browser stays signed in only at one address. But while the
    tunnel is down, a relief guard must still be able to start.
    """
    site = context().site
    own = site.settings.url or ""
    url = own if context().web.tunnel.banner and not fault_for_phones(own) else site.address or ""
    fault = fault_for_phones(url)
    if fault == "missing":
        raise _NoAddress("the site has no address for phones")
    if fault == "this_computer":
        host = urlsplit(url).hostname
        raise _NoAddress(f"the site's address names {host}, which on a phone means the phone itself")
    if fault == "incomplete":
        raise _NoAddress("the site's address lacks one of its four numbers")
    if fault:
        raise _NoAddress("the site's address holds a ?, a # or a login")
    return url.rstrip("/")
