"""How the report reaches the timer, from whichever service makes it."""

from typing import Protocol, TypeVar

from watchclock_shared.messages.question import Question

A = TypeVar("A")


class Ask(Protocol):
    """Puts a question to the timer and waits. It raises `Refusal` if there is no answer."""

    def __call__(self, question: Question[A], /) -> A: ...
