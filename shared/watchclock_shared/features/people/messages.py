"""What the web service, which owns the accounts, and the timer, which hears the badges, tell each other."""

from dataclasses import dataclass

from watchclock_shared.messages.question import Command, Done, Question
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


@dataclass
class JoinPeople(Command):
    """Says that someone whom a device names is the holder of an account, or with None that he is nobody's."""

    named: str  # "name:...", "badge:..." or "key:..."
    name: str  # what the device calls him
    account: str | None


@dataclass(frozen=True)
class NamedByDevice:
    """Someone whom a device's visits name, and the account that he has been joined to."""

    id: str
    name: str
    last_at: Stamp
    account: str | None


@dataclass
class AskNamedByDevices(Question[list[NamedByDevice]]):
    """The latest first."""
