"""A count that a feature keeps over a period, which History and the report both show."""

from abc import ABC, abstractmethod
from typing import ClassVar


class Tally(ABC):
    """The base of such a count. Each subclass is a dataclass with a `type` that no other has."""

    page: ClassVar[str]
    """The path of the page that lists what was counted. It takes `from` and `to`."""

    @abstractmethod
    def words(self) -> str:
        """One sentence."""
