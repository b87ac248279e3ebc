"""The rounds that have just opened, which the notifier asks for so that it can prompt the guards."""

from dataclasses import dataclass

from ..time.durations import MINUTE
from .question import Question

JUST_OPENED = 5 * MINUTE
"""A prompt that came any later would read as if another round had opened."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Opening:
    """What is left to walk of the rounds that one route opened at one instant.

    `points_left` and `next_name` are of the first of those rounds, and `due_at` is of the last.
    """

    route: str
    name: str
    opens_at: int
    due_at: int
    rounds: int
    apart: int
    points: int
    points_left: int
    next_name: str


@dataclass(frozen=True, slots=True)
class Openings:
    """One for each route at most. `next_at` is when any route next opens a round."""

    items: list[Opening]
    next_at: int | None


@dataclass
class AskOpenings(Question[Openings]):
    """It leaves out a route that is muted, and a round that is due or has nothing left to walk."""
