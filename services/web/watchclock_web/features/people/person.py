"""One person's page: their badges, whether their login is shared, and adding a phone."""

from urllib.parse import urlsplit

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import current_user

from watchclock_shared.errors import Refusal
from watchclock_shared.features.people.messages import AskSeenBadges, SeenBadge, SetRoster
from watchclock_shared.features.phones.tags import fault_for_phones
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold
from watchclock_web.core.access.callers import caller, phone_kind, take_up_session
from watchclock_web.core.access.roles import needs
from watchclock_web.core.accounts.belongings import CODE_LASTS, DEAD_CODE
from watchclock_web.core.accounts.database import Person
from watchclock_web.core.context import ask, context
from watchclock_web.features.phones.labels import qr_code

person_page = Blueprint("person", __name__)

phones = Blueprint("phones", __name__)


@person_page.route("/people/<person_id>", methods=["GET", "POST"])
@needs("admin")
def page(person_id: str) -> ResponseReturnValue:
    person = person_with(person_id)
    if request.method != "POST":
        return _show(person)
    try:
        confirmation = _make_change(person.name)
    except Refusal as refusal:
        return _show(person, refusal), refusal.status
    tell_roster()
    flash(confirmation)
    return redirect(f"/people/{person.id}")


def person_with(person_id: str) -> Person:
    for person in context().accounts.people():
        if person.id == person_id:
            return person
    raise Refusal("There is no such person; they may have been removed", 404)


def tell_roster() -> None:
    """Sends the timer the roster, so that the very next badge is known.

    If this is lost, `RosterSender` makes up for it.
    """
    context().web.host.rpc.tell("timer", context().accounts.roster())


def _show(person: Person, error: Refusal | None = None) -> str:
    accounts = context().accounts
    roster = accounts.roster()
    return render_template(
        "person.html",
        person=person,
        phones=[phone for phone in accounts.phones() if phone.person_id == person.id],
        badges=[number for each in roster.people if each.id == person.author_id for number in each.badges],
        untied=_untied_badges(roster, person),
        error=error,
    )


def _untied_badges(roster: SetRoster, person: Person) -> list[SeenBadge] | None:
    """The badges that were seen and are nobody's: those under this name first, and then the latest.

    None if the timer cannot say.
    """
    try:
        seen = ask(AskSeenBadges())
    except Refusal:
        return None
    tied = {fold(number) for each in roster.people for number in each.badges}
    untied = [badge for badge in seen if fold(badge.number) not in tied]
    return sorted(untied, key=lambda badge: fold(badge.shown_as) != fold(person.name))


def _make_change(name: str) -> str:
    """Does what the form asks, and returns the words that confirm it."""
    accounts = context().accounts
    author = caller().name
    badge = request.form.get("badge", "")
    match request.form.get("do"):
        case "sign_out_phone":
            accounts.sign_out_phone(name, request.form.get("phone", ""), author)
            return "That phone is signed out."
        case "tie":
            accounts.tie_badge(name, badge, author)
            return f"From now on, visits with that badge are by {name}."
        case "untie":
            accounts.untie_badge(name, badge, author)
            return f"That badge is no longer tied to {name}."
        case "share":
            accounts.set_shared(name, True, author)
            return f"{name} is now a shared login, and asks who is acting."
        case "unshare":
            accounts.set_shared(name, False, author)
            return f"{name} is now one person's account."
    raise Refusal("That is not something that this page does")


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
    """The page that a code opens on a phone.

    Only its button uses the code up, since cameras and chat apps fetch a link to preview it.
    """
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
    """The site's address, or a refusal if a phone could not use it.

    It must be the one that labels hold, since a browser stays signed in only at one address.
    """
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
