"""What the web service, which owns the accounts, and the timer, which hears the badges, tell each other."""

from dataclasses import dataclass

from watchclock_shared.messages.question import Done, Question
from watchclock_shared.time.correction import Stamp

LONGEST_NAME = 64
LONGEST_BADGE = 64


@dataclass
class RosterEntry:
    id: str  # as an author's: "person:..."
    name: str
    badges: list[str]


@dataclass
class SetRoster(Question[Done]):
    """Everyone who has an account now. It is safe to repeat."""

    people: list[RosterEntry]


@dataclass(frozen=True)
class SeenBadge:
    """A badge that made a visit while it was tied to nobody. Only admins may see its `number`."""

    number: str
    shown_as: str  # what that visit says that it was by
    last_at: Stamp


@dataclass
class AskSeenBadges(Question[list[SeenBadge]]):
    """The latest first."""
