"""Ending the alert for a missed welfare check on a supervisor's word."""

from dataclasses import dataclass

from watchclock_shared.messages.question import Command


@dataclass
class SayReached(Command):
    """A supervisor has seen or spoken to the guard, which counts as word from him."""

    alert: str
    note: str | None = None
