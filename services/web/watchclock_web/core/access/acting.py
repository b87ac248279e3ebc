"""Who is acting. A shared login is nobody, so each of its actions must say which guard it is by."""

from flask import jsonify, request
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import Who
from watchclock_shared.features.shifts.messages import AskOnDuty
from watchclock_shared.text.language import later, say
from watchclock_shared.text.names import SHARED_LOGIN
from watchclock_web.core.accounts.database import PATROL_ROLES
from watchclock_web.core.context import ask, context

from .callers import caller

_HEADER = "X-Acting-As"


class MustChoose(Refusal):
    """Refuses an action on a shared login until a guard is chosen.

    The page shows the choices, and sends the request again with the id of one.
    """

    def __init__(self, choices: list[Who]) -> None:
        super().__init__(f"This login is shared; send the id of whoever is acting as {_HEADER}", 428)
        self.choices = choices


def everyone_who_patrols() -> list[Who]:
    people = context().accounts.people()
    return [
        Who(each.name, each.author_id) for each in people if each.role in PATROL_ROLES and not each.is_shared
    ]


def who_may_be_chosen() -> list[Who]:
    """Those who are signed on. If none is, or the timer cannot say, everyone is offered."""
    everyone = everyone_who_patrols()
    try:
        signed_on = {shift.by_id for shift in ask(AskOnDuty(), seconds=1)}
    except Refusal:
        return everyone
    return [each for each in everyone if each.id in signed_on] or everyone


def person_on_shift(chosen: str | None = None) -> Who:
    """Who is signing on or off. A shared login can do neither as itself."""
    login = caller()
    if not login.is_shared:
        return Who(login.name, login.author_id)
    choices = everyone_who_patrols()
    chosen = chosen or request.headers.get(_HEADER)
    if not choices or chosen == login.author_id:
        raise Refusal(
            later("A shared login cannot sign on or off as itself; each guard needs an account"), 403
        )
    for choice in choices:
        if choice.id == chosen:
            return choice
    raise MustChoose(choices)


def actor(urgent: bool = False) -> Who:
    """Whom the present request is recorded under.

    With nobody to choose, that is the shared login itself. What is `urgent`, such as answering an alarm,
    may also be done by someone who is not listed, who would otherwise have to give another's name.
    """
    login = caller()
    if not login.is_shared:
        return Who(login.name, login.author_id)
    choices = who_may_be_chosen()
    chosen = request.headers.get(_HEADER)
    if not choices or (urgent and chosen == login.author_id):
        return Who(SHARED_LOGIN.format(name=login.name), login.author_id)
    for choice in choices:
        if choice.id == chosen:
            return choice
    raise MustChoose([*choices, Who(say("Someone else"), login.author_id)] if urgent else choices)


def ask_who_is_acting(refusal: MustChoose) -> ResponseReturnValue:
    return jsonify(error=str(refusal), choices=refusal.choices), refusal.status
