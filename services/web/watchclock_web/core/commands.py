"""Signs commands and sends them to the timer."""

from dataclasses import dataclass
from typing import TypedDict

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import Who
from watchclock_shared.messages.question import Done, Question
from watchclock_shared.site.model import Target
from watchclock_shared.text.names import BY_LINK
from watchclock_shared.vocabulary import Role

from .access.acting import actor
from .access.callers import caller
from .context import ask, context


class Signature(TypedDict):
    """The fields of `Signed`, to be passed to a command with `**`."""

    id: str
    author: str
    author_id: str
    role: Role


def signed_by_caller(urgent: bool = False) -> Signature:
    """A signature for whoever is acting.

    On a shared login the author is the guard who was chosen, but the role is still the login's. Choosing a
    name proves nothing, so it must never grant anything. For `urgent`, see `actor`.
    """
    return signed_by(actor(urgent))


def signed_by_link(target: Target) -> Signature:
    """A signature in the name of the target that a link was pushed to, since we cannot know who tapped it."""
    return _signature(BY_LINK.format(name=target.label), f"target:{target.id}", target.role)


def send_command(command: Question[Done]) -> None:
    """Returns once the timer has committed it. It may be sent twice, which its id makes safe."""
    try:
        ask(command, seconds=2)
    except Refusal as refusal:
        if refusal.status != 503:
            raise
        ask(command, seconds=3)


def signed_by(who: Who) -> Signature:
    """A signature in that person's name, with the role of the login that is calling."""
    return _signature(who.name, who.id, caller().role)


def _signature(author: str, author_id: str, role: Role) -> Signature:
    return Signature(id=context().web.host.rpc.new_id(), author=author, author_id=author_id, role=role)


@dataclass
class Confirmed:
    ok: bool = True


def confirm(command: Question[Done]) -> Confirmed:
    send_command(command)
    return Confirmed()
