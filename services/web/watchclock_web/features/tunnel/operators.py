"""At the site: signs in an operator who brings a ticket. He has no account here.

The control room is asked again every few seconds, so whatever ends or changes his sign-in there does so here.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from flask import Blueprint, redirect
from flask.typing import ResponseReturnValue
from gevent.lock import RLock
from itsdangerous import BadData

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import Operator, OperatorAnswer, OperatorClaim
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.messages.wire import encode
from watchclock_shared.time.durations import FOREVER, MINUTE, SECOND
from watchclock_shared.vocabulary import outranks
from watchclock_web.core.access.callers import Caller, caller, is_known, take_up_operator
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import context

from .tickets import ticket_signer

operators = Blueprint("operators", __name__)
_ASKED_EVERY = 5 * SECOND
_BELIEVED_FOR = MINUTE  # while the control room does not answer
_DEAD_TICKET = "This link has been used, or is over a minute old. Choose the site in the control room again."


@operators.get("/operator/<ticket>")
@needs(None)
def arrive(ticket: str) -> ResponseReturnValue:
    room = context().site.tunnel
    operator = _bearer_of(ticket, room) if room else None
    if room and operator:
        take_up_operator(f"{room.id}/{operator.session}")
    elif not (is_known() and caller().operator_token):  # he has only gone back, or pressed twice
        raise Refusal(_DEAD_TICKET, 410)
    return redirect("/")


def _bearer_of(ticket: str, room: ControlRoom) -> Operator | None:
    try:
        claim = OperatorClaim(ticket=ticket_signer(room.token).loads(ticket))
    except BadData:
        return None
    return context().part(_Answers).ask(room, claim)


def find_operator(token: str) -> Caller | None:
    room_id, _, session = token.partition("/")
    room = context().site.tunnel
    if room is None or room.id != room_id:
        return None
    operator = context().part(_Answers).latest(room, session)
    role = room.role_for(operator.role) if operator else None
    if not (operator and role and outranks(role, "viewer")):
        return None
    return Caller(
        f"{operator.name} ({room.label})", f"operator:{room.id}/{operator.id}", role, operator_token=token
    )


@dataclass
class _Answer:
    """Times are running time."""

    operator: Operator | None = None
    answered_at: int = -FOREVER
    asked_at: int = -FOREVER


class _Answers:
    """What the control room has lately said of each operator. It is for the event loop's thread."""

    def __init__(self) -> None:
        from watchclock_shared.features.uplink.calling import Caller as Line  # most sites never need it

        self._line = Line()
        self._running = context().web.host.clock.running
        self._by_session: dict[str, _Answer] = {}
        self._one_at_a_time = RLock()

    def ask(self, room: ControlRoom, claim: OperatorClaim) -> Operator | None:
        call = partial(self._line.call, "POST", f"{room.url}/operators", encode(claim))
        try:
            return context().threads("operators").run(call, queue_seconds=5).read(OperatorAnswer).operator
        except Refusal as refusal:
            raise Refusal(f"The control room cannot say who you are. {refusal}.", 503) from None

    def latest(self, room: ControlRoom, session: str) -> Operator | None:
        with self._one_at_a_time:
            now = self._running()
            self._by_session = {
                key: each for key, each in self._by_session.items() if now - each.asked_at <= _BELIEVED_FOR
            }
            answer = self._by_session.setdefault(session, _Answer())
            if now - answer.asked_at >= _ASKED_EVERY:
                with suppress(Refusal):
                    answer.operator = self.ask(room, OperatorClaim(session=session))
                    answer.answered_at = now
                answer.asked_at = self._running()
            return answer.operator if now - answer.answered_at <= _BELIEVED_FOR else None
