"""Endpoints for signing on and off."""

from watchclock_shared.features.shifts.messages import AskShifts, GuardShift, SignOff, SignOffOther, SignOn
from watchclock_shared.messages.question import Page
from watchclock_web.access.acting import person_on_shift
from watchclock_web.access.callers import caller
from watchclock_web.commands import Signature, signed_by_caller
from watchclock_web.context import ask, context

from .acting import Body, Confirmed, OptionalWords, confirm
from .endpoints import endpoint
from .parameters import SEARCH_SECONDS, Paged, Ranged, number_in, time_given


class ShiftsQuery(Paged, Ranged):
    pass


class SignOffBody(Body):
    note: OptionalWords = None


def signed_for_shift(chosen: str | None = None) -> Signature:
    who = person_on_shift(chosen)
    return Signature(
        id=context().web.host.rpc.new_id(), author=who.name, author_id=who.id, role=caller().role
    )


@endpoint("POST", "/shift/on", "guard")
def sign_on() -> Confirmed:
    """Sign on. Doing it again during the same shift changes nothing."""
    return confirm(SignOn(**signed_for_shift()))


@endpoint("POST", "/shift/off", "guard")
def sign_off(body: SignOffBody) -> Confirmed:
    """Sign off, with a note for the next guard if you like."""
    return confirm(SignOff(body.note or None, **signed_for_shift()))


@endpoint("POST", "/shifts/<number>/off", "supervisor")
def sign_off_other(number: str) -> Confirmed:
    """Sign someone else off."""
    return confirm(SignOffOther(number_in(number, "shift"), **signed_by_caller()))


@endpoint("GET", "/shifts", "viewer")
def shifts(query: ShiftsQuery) -> Page[GuardShift]:
    """Who was signed on during a period, oldest first."""
    start = time_given("from", query.start)
    end = time_given("to", query.end)
    question = AskShifts(start=start, end=end, limit=query.limit, cursor=query.cursor)
    return ask(question, seconds=SEARCH_SECONDS)
