"""One person's page: their phones, PIN, badges, names on devices and language, and whether it is shared."""

from flask import Blueprint, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.people.messages import (
    AskNamedByDevices,
    AskSeenBadges,
    JoinPeople,
    NamedByDevice,
    SeenBadge,
    SetRoster,
)
from watchclock_shared.text.language import known_language, languages
from watchclock_shared.vocabulary import fold
from watchclock_web.core.access.callers import caller
from watchclock_web.core.access.roles import needs
from watchclock_web.core.accounts.database import Person
from watchclock_web.core.api.parameters import SEARCH_SECONDS
from watchclock_web.core.commands import send_command, signed_by_caller
from watchclock_web.core.context import ask, context

person_page = Blueprint("person", __name__)
_MOST_OFFERED = 50


@person_page.route("/people/<person_id>", methods=["GET", "POST"])
@needs("admin")
def page(person_id: str) -> ResponseReturnValue:
    person = person_with(person_id)
    if request.method != "POST":
        return _show(person)
    try:
        confirmation = _make_change(person)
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
        named=_named_by_devices(person),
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


def _named_by_devices(person: Person) -> list[NamedByDevice]:
    """Those whom devices name: the ones joined to this person, any others like him, and then the latest."""
    try:
        named = ask(AskNamedByDevices(), seconds=SEARCH_SECONDS)
    except Refusal:
        return []
    words = set(fold(person.name).split())
    free = [each for each in named if each.account in (None, person.author_id)]
    return sorted(free, key=lambda each: (not each.account, words.isdisjoint(fold(each.name).split())))[
        :_MOST_OFFERED
    ]


def _join(person: Person, is_him: bool) -> str:
    named = next((each for each in _named_by_devices(person) if each.id == request.form.get("named")), None)
    if named is None:
        raise Refusal("That name is no longer on offer; it may have been joined to someone else", 409)
    send_command(context().accounts.roster())
    send_command(JoinPeople(named.id, named.name, person.author_id if is_him else None, **signed_by_caller()))
    count = "now count" if is_him else "no longer count"
    return f"Visits by “{named.name}” {count} as {person.name}'s, past ones too."


def _make_change(person: Person) -> str:
    """Does what the form asks, and returns the words that confirm it."""
    name = person.name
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
        case "join" | "part" as deed:
            return _join(person, is_him=deed == "join")
        case "language":
            code = known_language([request.form.get("language")])
            accounts.set_language(person.id, code)
            return f"{name} now reads {languages()[code] if code else 'what their browser asks for'}."
        case "share":
            accounts.set_shared(name, True, author)
            return f"{name} is now a shared login, and asks who is acting."
        case "unshare":
            accounts.set_shared(name, False, author)
            return f"{name} is now one person's account."
    raise Refusal("That is not something that this page does")
