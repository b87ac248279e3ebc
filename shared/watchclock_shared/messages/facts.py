"""What an alert knows, and the words that are made from it.

Code that needs to know something about an alert reads its facts, never its words. Names of places and devices
are the names that they had at the time. Facts rest in the ledger as JSON, so a field that is added later
needs a default, and so does one that may be None.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import tzinfo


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

    def stated_at(self, opened_at: int) -> int:
        """The time that its stored words speak from."""
        return opened_at
