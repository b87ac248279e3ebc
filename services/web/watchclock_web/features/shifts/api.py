"""Endpoints for signing on and off."""

from watchclock_shared.features.shifts.messages import (
    AskShifts,
    GuardShift,
    SignOff,
    SignOffOther,
    SignOn,
    StayOn,
)
from watchclock_shared.messages.question import Page
from watchclock_web.core.access.acting import person_on_shift
from watchclock_web.core.access.roles import even_when_put_down
from watchclock_web.core.api.endpoints import Api
from watchclock_web.core.api.parameters import SEARCH_SECONDS, Body, OptionalWords, Paged, Ranged, number_in
from watchclock_web.core.commands import Confirmed, confirm, signed_by, signed_by_caller
from watchclock_web.core.context import ask
from watchclock_web.features.phones.deeds import PhoneBody, deed_in

api = Api()


class ShiftsQuery(Paged, Ranged):
    pass


class SignOffBody(Body):
    note: OptionalWords = None


@api.endpoint("POST", "/shift/on", "guard")
def sign_on() -> Confirmed:
    """Sign on. Doing it again during the same shift changes nothing."""
    return confirm(SignOn(**signed_by(person_on_shift())))


@api.endpoint("POST", "/shift/off", "guard")
def sign_off(body: SignOffBody) -> Confirmed:
    """Sign off, with a note for the next guard if you like."""
    return confirm(SignOff(body.note or None, **signed_by(person_on_shift())))


@api.endpoint("POST", "/shifts/<number>/stay", "guard")
@even_when_put_down
def stay_on(number: str, body: PhoneBody) -> Confirmed:
    """Stay signed on for another hour. 409 if the shift is someone else's, or has ended."""
    deed = deed_in(body, body.dated(), None if body.made_by else person_on_shift())
    return confirm(StayOn(number_in(number, "shift"), age=deed.age, **signed_by(deed.by)))


@api.endpoint("POST", "/shifts/<number>/off", "supervisor")
def sign_off_other(number: str) -> Confirmed:
    """Sign someone else off."""
    return confirm(SignOffOther(number_in(number, "shift"), **signed_by_caller()))


@api.endpoint("GET", "/shifts", "viewer")
def shifts(query: ShiftsQuery) -> Page[GuardShift]:
    """Who was signed on during a period, oldest first."""
    return ask(AskShifts(**query.as_asked()), seconds=SEARCH_SECONDS)
