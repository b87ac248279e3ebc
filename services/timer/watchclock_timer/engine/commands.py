"""Obeys each command once, and puts what a person did into History."""

from collections.abc import Callable
from typing import Any, NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.features import Deed
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.facts import Particulars
from watchclock_shared.messages.question import Command, Done, Question
from watchclock_shared.messages.wire import encode

from .context import Context
from .ledger.actions import Answer, StoredAction

Obey = Callable[[Context, Any, int], None]
"""It is handed the context, the command and `now`. If it raises `Refusal`, what it changed is undone."""


class Acted(NamedTuple):
    """A notice that something was done in a person's name, which shows that he was at work and well."""

    name: str
    id: str
    at: int
    received_at: int
    checkpoint: str | None = None  # where, if it was a visit


def record_action(
    context: Context,
    command: Command,
    deed: Deed,
    now: int,
    *,
    about: str = "",
    alert: Alert | None = None,
    checkpoint: str | None = None,
    round: str | None = None,
    text: str | None = None,
    duration: int | None = None,
    particulars: Particulars | None = None,
) -> None:
    """Puts what a person did into History."""
    action = StoredAction(
        by_person=True,
        at=now,
        author=command.author,
        author_id=command.author_id,
        kind=deed,
        duration=duration,
        about=about,
        text=text,
        alert=alert.id if alert else None,
        checkpoint=checkpoint,
        round=round,
        particulars=encode(particulars).decode() if particulars else None,
    )
    context.ledger.actions.add(action)


def obey(context: Context, handler: Obey, command: Question[Done], now: int) -> Answer:
    """Runs a command's function, unless a command with that id has been answered before.

    Every answer is remembered, even a refusal or one that changed nothing. Otherwise a second delivery could
    take effect later, when things have changed: an Unmute could cancel someone's next mute.
    A message that is no `Command` has no id, and must be safe to repeat by itself.
    """
    ledger = context.ledger
    command_id = command.id if isinstance(command, Command) else None
    if command_id is not None and (earlier := ledger.answers.get(command_id)):
        return earlier
    now = max(now, context.now)
    answer = Answer()
    try:
        with ledger.all_or_nothing():
            if isinstance(command, Command) and command.author_id:
                context.announce(Acted(command.author, command.author_id, now - command.age, now))
            handler(context, command, now)
    except Refusal as refusal:
        answer = Answer(refusal)
    if command_id is not None:
        ledger.answers.add(command_id, answer, now)
    return answer
