"""Puts what a person did into History."""

from watchclock_shared.features import Deed
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.question import Command
from watchclock_timer.context import Context
from watchclock_timer.store.actions import StoredAction


def record(
    context: Context,
    command: Command,
    deed: Deed,
    now: int,
    *,
    about: str,
    alert: Alert | None,
    checkpoint: str | None = None,
    text: str | None = None,
    duration: int | None = None,
) -> None:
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
    )
    context.ledger.actions.add(action)
