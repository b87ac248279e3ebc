"""The bases of messages that expect an answer: questions, pages of a list, and commands."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast, get_args

from watchclock_shared.vocabulary import Role

A = TypeVar("A")

T = TypeVar("T")

LONGEST_PAGE = 1000


class Question(Generic[A]):
    """Subclass it as `Question[Answer]`."""

    @classmethod
    def answer_shape(cls) -> Any:
        return get_args(cast(Any, cls).__orig_bases__[0])[0]


@dataclass(kw_only=True)
class Paging:
    limit: int = 100
    cursor: str | None = None


@dataclass
class Done:
    """The timer has committed it. `head` is the number of the feed's last entry at that moment."""

    head: int


@dataclass(kw_only=True)
class Command(Question[Done]):
    """Something that a person asks the timer to do. `id` is the same when it is sent again."""

    id: str
    author: str  # the name at that moment, which is what the record shows
    author_id: str | None = None  # "person:...", "key:..." or "target:...", which outlasts the name
    role: Role
    age: int = 0  # how long ago he did it, if it waited on a phone


@dataclass(slots=True)
class Page(Generic[T]):
    """Part of a list. Pass `next` as `cursor` for the rest."""

    items: list[T]
    next: str | None = None
