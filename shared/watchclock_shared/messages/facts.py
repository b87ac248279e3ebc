"""The facts that are kept of an alert, a deed or a period, and the words that are made from them when read.

Code that needs to know something reads the facts, never the words. Names of places and devices are those that
they had at the time. Facts rest in the ledger as JSON, so a field that is added later needs a default, and so
does one that may be None.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import tzinfo
from typing import ClassVar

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

    def stated_at(self, opened_at: int) -> int:
        """The time that its stored words speak from."""
        return opened_at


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
