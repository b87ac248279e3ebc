"""Taking the site's phone, with a PIN."""

from dataclasses import dataclass

from pydantic import Field

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import Who
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import MINUTE
from watchclock_web.core.access.callers import end_session, site_phone
from watchclock_web.core.access.roles import even_when_put_down
from watchclock_web.core.access.throttle import Throttle
from watchclock_web.core.accounts.database import Person
from watchclock_web.core.accounts.phones import SitePhone
from watchclock_web.core.api.parameters import Body
from watchclock_web.core.context import context

from .api import api
from .passes import pass_for


class PinThrottle(Throttle):
    """A PIN is far shorter than a password, so a guesser waits longer."""

    def __init__(self) -> None:
        too_many = later("Too many wrong PINs; try again in {duration}, or ask an admin to set you a new one")
        super().__init__(too_many, 15 * MINUTE)


class TakeBody(Body):
    person: str | None = Field(None, max_length=200, description="His id. With none, the phone is nobody's.")
    pin: str = Field("", max_length=200)
    turn: int = Field(ge=1, lt=2**53, description="One more than the last time that this phone was taken.")


@dataclass(kw_only=True)
class Taken:
    """`made_by` goes with all that he does on the phone, even before this was sent."""

    ok: bool = True
    made_by: str


@api.endpoint("POST", "/phone/take", "guard")
@even_when_put_down
def take_phone(body: TakeBody) -> Taken:
    """For the patrol page: say who has the site's phone. Even a wrong PIN ends the last guard's turn."""
    phone = site_phone()
    if phone is None:
        raise Refusal(later("This is not one of the site's phones"), 409)
    person = None
    try:
        person = _person_with_pin(body, phone) if body.person else None
    finally:
        if body.turn > phone.turn:
            end_session(handed_on=True)
            context().accounts.hand_phone_to(phone, person, body.turn)
    who = person or phone
    return Taken(made_by=pass_for(Who(who.name, who.author_id), phone.id))


def who_may_take_a_phone() -> list[Person]:
    return [person for person in context().accounts.people() if person.has_pin and person.can_have_phone]


def _person_with_pin(body: TakeBody, phone: SitePhone) -> Person:
    person = next((each for each in who_may_take_a_phone() if each.author_id == body.person), None)
    if person is None:
        raise Refusal(
            later("That person has no PIN; an admin sets one on the People page"), 422, field="person"
        )
    throttle = context().part(PinThrottle)
    pin_hash = context().accounts.pin_hash(person)
    try:
        throttle.attempt(person.id, pin_hash, phone.id, context().web.host.clock.running())
    except Refusal as refusal:
        raise Refusal(refusal.text, refusal.status, field="pin") from None
    if not context().accounts.matches(pin_hash, body.pin):
        raise Refusal(later("That is not the PIN of {name}", name=person.name), 422, field="pin")
    throttle.succeeded(person.id, phone.id)
    return person
