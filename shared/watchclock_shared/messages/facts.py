"""The facts that are kept of an alert, a deed or a period, and the words that are made from them when read.

Code that needs to know something reads the facts, never the words. Names of places and devices are those that
they had at the time. Facts rest in the ledger as JSON, so a field that is added later needs a default, and so
does one that may be None.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from datetime import tzinfo
from typing import Any, ClassVar, Self

from watchclock_shared.text.names import isolated
from watchclock_shared.vocabulary import Reason


@dataclass(frozen=True, slots=True)
class Words:
    """An alert's title, which has what and where, and its detail, which is one plain sentence."""

    title: str
    detail: str
    mentions: int | None = None
    """The time that the detail dates the problem from, which a push then need not repeat."""


class Facts(ABC):
    """The base of what an alert knows. Each subclass is a dataclass with a `type` that no other has."""

    __slots__ = ()

    any_sort: ClassVar[Any]
    """`AnyFacts`, for facts that hold others. The list of features sets it, since it imports them."""

    @abstractmethod
    def words(self, zone: tzinfo, now: int) -> Words:
        """The alert's title and detail, as they would be said at `now`."""

    def is_unconfirmed(self) -> bool:
        """Whether we may have missed what would disprove it, so that it must blame nobody."""
        return False

    def why_withdrawn(self, by_a_visit: bool) -> str | None:
        """Its own words for what turned out to be so, if it has any."""
        return None

    def reminder_of(self, zone: tzinfo, now: int) -> str | None:
        """What its all-clear says of which alert is meant, if the title is not enough."""
        return None

    def how_it_ended(self, reason: Reason, at: str) -> str | None:
        """Its own sentence for that ending, if the usual one would mislead. `at` is the time, in words."""
        return None

    def ending(self, reason: Reason) -> str | None:
        """Its own few words for that ending, if the usual ones would mislead."""
        return None

    def stated_at(self, ended_at: int) -> int:
        """The time that its words speak from, once it has ended."""
        return ended_at

    def stands_for(self) -> tuple[str, str] | None:
        """The rule and the subject of the alert that it is a copy of, if it is one."""
        return None

    def identity(self) -> str | None:
        """What the problem is known by outside this ledger, so that it is told once even after a restore."""
        return None

    def watched_site(self) -> str | None:
        """In a control room, the id of the site that it is about."""
        return None

    def shared_cause(self) -> str | None:
        """A sentence that a digest says once, however many of its alerts have it."""
        return None

    def with_names_isolated(self) -> Self:
        """The same facts, fit to go into a sentence even if a name in them reads from right to left."""

        def fenced(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(fenced, value))
            return isolated(value) if isinstance(value, str) else value

        facts: Any = self
        values = {each.name: getattr(facts, each.name) for each in fields(facts)}
        fenced_values = {name: fenced(value) for name, value in values.items()}
        return self if fenced_values == values else replace(facts, **fenced_values)


class Tally(ABC):
    """The base of such a count. Each subclass is a dataclass with a `type` that no other has."""

    page: ClassVar[str]
    """The path of the page that lists what was counted. It takes `from` and `to`."""

    @abstractmethod
    def words(self) -> str:
        """One sentence."""


class Particulars:
    """The base of what is kept of a person's deed. Each subclass is a dataclass with a `type` of its own."""

    def about(self) -> str:
        """What the deed was done to."""
        return ""

    def text(self) -> str | None:
        return None
