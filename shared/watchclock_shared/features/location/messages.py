"""Setting where a checkpoint is, and asking that."""

from dataclasses import dataclass

from watchclock_shared.messages.evidence import Position
from watchclock_shared.messages.question import Command, Question
from watchclock_shared.messages.wire import Instant

ROUGHEST_PLACE_METRES = 50


@dataclass(frozen=True, slots=True)
class Place:
    """Where a checkpoint is, from a scan that was made there."""

    position: Position
    set_by: str
    set_at: Instant


@dataclass
class SetPlace(Command):
    """From the checkpoint's scan at that time."""

    checkpoint: str
    scanned_at: int


@dataclass
class ForgetPlace(Command):
    checkpoint: str


@dataclass
class AskPlace(Question[list[Place]]):
    """The answer is empty if nobody has set it."""

    checkpoint: str
