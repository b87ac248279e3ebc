"""The short way to the timer for a panic, when ingest is not taking it there."""

from dataclasses import dataclass

from watchclock_shared.messages.question import Done, Question

from .records import Panic


@dataclass(slots=True)
class PanicWaiting(Question[Done]):
    """A panic that ingest has left lying in the inbox, which the web service sends straight to the timer."""

    panic: Panic
