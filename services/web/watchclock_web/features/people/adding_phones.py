"""Adding a guard's phone: the code that an admin shows, and the page that it opens."""

from urllib.parse import urlsplit

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import current_user

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.tags import fault_for_phones
from watchclock_shared.time.durations import MINUTE
from watchclock_web.core.access.callers import caller, phone_kind, take_up_session
from watchclock_web.core.access.roles import needs
from watchclock_web.core.accounts.phones import CODE_LASTS, DEAD_CODE
from watchclock_web.core.context import context
from watchclock_web.features.phones.label_sheet import qr_code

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
    if request.method != "POST":  # as after signing in again, since a code cannot be shown twice
        return redirect(f"/people/{person.id}")
    try:
        site_url = _url_for_phones()
        link = f"{site_url}/phone/{context().accounts.make_phone_code(person.name, caller().name)}"
    except Refusal as refusal:
        needs_address = isinstance(refusal, _NoAddress)
        page = render_template("phone_code.html", person=person, error=refusal, needs_address=needs_address)
        return page, refusal.status
    return render_template(
        "phone_code.html",
        person=person,
        link=link,
        svg=qr_code(link),
        minutes=CODE_LASTS // MINUTE,
        ends_at=context().now() + CODE_LASTS,
    )


@phones.route("/phone/<code>", methods=["GET", "POST"])
@needs(None)
def add_phone(code: str) -> ResponseReturnValue:
    """Only its button uses the code up, since cameras and chat apps fetch a link to preview it."""
    accounts = context().accounts
    found = accounts.phone_code(code)
    if found is None or not found.is_good:
        if found and current_user.is_authenticated and caller().author_id == found.person.author_id:
            return redirect("/patrol")  # this phone has used it, and has come back to it
        return render_template("add_phone.html", error=DEAD_CODE), 410
    if request.method != "POST":
        return render_template("add_phone.html", person=found.person)
    take_up_session(accounts.use_phone_code(code, phone_kind(request.user_agent.string) or "Phone"))
    return redirect("/patrol")


def _url_for_phones() -> str:
    """It must be the one that labels hold, since a browser stays signed in only at one address."""
    url = context().site.settings.url or ""
    fault = fault_for_phones(url)
    if fault == "missing":
        raise _NoAddress("the site has no address for phones")
    if fault == "this_computer":
        host = urlsplit(url).hostname
        raise _NoAddress(f"the site's address names {host}, which on a phone means the phone itself")
    if fault:
        raise _NoAddress("the site's address holds a ?, a # or a login")
    return url.rstrip("/")
