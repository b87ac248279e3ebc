"""Managing people."""

from collections import Counter

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.text.counts import counted
from watchclock_web.core.access.acting import MustChoose, ask_who_is_acting
from watchclock_web.core.access.callers import caller
from watchclock_web.core.access.roles import needs
from watchclock_web.core.accounts.accounts import PEOPLE_ROLES
from watchclock_web.core.accounts.database import PATROL_ROLES, Person
from watchclock_web.core.context import context

from .person import person_page, tell_roster

people = Blueprint("people", __name__)
people.register_blueprint(person_page)
people.app_errorhandler(MustChoose)(ask_who_is_acting)


@people.route("/people", methods=["GET", "POST"])
@needs("admin")
def page() -> ResponseReturnValue:
    if request.method != "POST":
        return _listing()
    try:
        confirmation = _make_change()
    except Refusal as refusal:
        return _listing(refusal), refusal.status
    tell_roster()
    flash(confirmation)
    return redirect("/people")


def _listing(error: Refusal | None = None) -> str:
    accounts = context().accounts
    everyone = accounts.people()
    phones = Counter(phone.person_id for phone in accounts.phones())
    badges = Counter({each.id: len(each.badges) for each in accounts.roster().people})
    site_phones = accounts.site_phones()
    return render_template(
        "people.html",
        site_phones=site_phones,
        people=everyone,
        summaries={
            each.id: _summary(each, phones[each.id], badges[each.author_id], bool(site_phones))
            for each in everyone
        },
        changes=accounts.changes(),
        roles=PEOPLE_ROLES,
        error=error,
    )


def _summary(person: Person, phones: int, badges: int, needs_pin: bool) -> str:
    if person.is_shared:
        return "Shared login"
    counts = {"phone": phones, "badge": badges}
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    if not person.has_password:
        parts.append("no password")
    if needs_pin and person.role in PATROL_ROLES and not person.has_pin:
        parts.append("no PIN")
    summary = ", ".join(parts)
    return summary[:1].upper() + summary[1:]


def _make_change() -> str:
    """Does what the form asks, and returns the words that confirm it."""
    accounts = context().accounts
    author = caller().name
    name = request.form.get("name", "")
    role = request.form.get("role", "")
    password = request.form.get("password", "")
    match request.form.get("do"):
        case "add":
            accounts.add(name, role, password, author)
            return f"{name} can now sign in." if password else f"{name} is added, with no password."
        case "role":
            accounts.set_role(name, role, author)
            return f"{name} now has the role {role}."
        case "password":
            accounts.set_password(name, password, author)
            return f"{name} has a new password, and is signed out everywhere."
        case "pin":
            accounts.set_pin(name, request.form.get("pin", "").strip(), author)
            return f"{name} can now take the site's phone with that PIN."
        case "sign_out_site_phone":
            for phone in accounts.site_phones():
                if phone.id == request.form.get("phone"):
                    accounts.sign_out_site_phone(phone, author)
            return "That phone is signed out."
        case "remove":
            accounts.remove(name, author)
            return f"{name} is removed, and signed out everywhere."
    raise Refusal("That is not something that this page does")
