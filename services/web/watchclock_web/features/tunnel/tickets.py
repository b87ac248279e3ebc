"""At the control room: sends an operator to a site with a ticket, and tells that site who he is."""

import secrets
import threading
from typing import NamedTuple

from flask import Blueprint, redirect
from flask.typing import ResponseReturnValue
from itsdangerous import URLSafeSerializer

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import Operator, OperatorAnswer
from watchclock_shared.features.control_room.messages import AskOperator
from watchclock_shared.time.durations import MINUTE
from watchclock_web.core.access.callers import caller
from watchclock_web.core.access.roles import needs
from watchclock_web.core.accounts.database import digest
from watchclock_web.core.context import Context, context

tickets = Blueprint("tickets", __name__)
_GOOD_FOR = MINUTE


def ticket_signer(sites_token: str) -> URLSafeSerializer:
    """With it a site can tell a made-up ticket without asking."""
    return URLSafeSerializer(sites_token, salt="operator")


class _Ticket(NamedTuple):
    site: str
    session: str
    good_until: int  # in running time


class Tickets:
    """Those that have yet to be used. A site hands each back, so neither end's clock matters."""

    def __init__(self, web: Context) -> None:
        host = web.web.host
        self._running = host.clock.running
        self._person_with = web.accounts.person_with_session_on_this_thread
        self._unused: dict[str, _Ticket] = {}
        self._lock = threading.Lock()
        host.rpc.answer(AskOperator, self._answer, host.lane("accounts"))

    def issue(self, site: str, session_token: str) -> str:
        name, now = secrets.token_hex(16), self._running()
        with self._lock:
            self._unused = {key: each for key, each in self._unused.items() if each.good_until >= now}
            self._unused[name] = _Ticket(site, digest(session_token), now + _GOOD_FOR)
        return name

    def _answer(self, ask: AskOperator) -> OperatorAnswer:
        session = ask.claim.session
        if ask.claim.ticket:
            with self._lock:
                ticket = self._unused.pop(ask.claim.ticket, None)
            is_good = ticket and ticket.site == ask.site and self._running() <= ticket.good_until
            session = ticket.session if ticket and is_good else None
        person = self._person_with(session) if session else None
        if not (session and person):
            return OperatorAnswer(operator=None)
        # A shared login is nobody, and the site cannot ask which operator is acting.
        role = "viewer" if person.is_shared and person.role != "client" else person.role
        return OperatorAnswer(operator=Operator(id=person.id, name=person.name, role=role, session=session))


@tickets.get("/site/<site_id>/open")
@needs("viewer")
def open_site(site_id: str) -> ResponseReturnValue:
    """The address is our own choice, never the one that the site reports."""
    room = context().site
    watched = room.watched_site.get(site_id)
    if not (room.tunnels and watched and watched.token):
        raise Refusal("There is no such site with an HTTPS address", 404)
    session_token = caller().session_token
    if session_token is None:
        raise Refusal("Only someone who has signed in here can open a site", 409)
    ticket = ticket_signer(watched.token).dumps(context().part(Tickets).issue(site_id, session_token))
    return redirect(f"{room.tunnels.address_of(site_id)}/operator/{ticket}")
