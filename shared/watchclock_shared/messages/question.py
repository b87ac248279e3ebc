"""The base of every message that expects an answer."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast, get_args

A = TypeVar("A")


class Question(Generic[A]):
    """Subclass it as `Question[Answer]`."""

    @classmethod
    def answer_shape(cls) -> Any:
        return get_args(cast(Any, cls).__orig_bases__[0])[0]


@dataclass(kw_only=True)
class Paging:
    limit: int = 100
    cursor: str | None = None
