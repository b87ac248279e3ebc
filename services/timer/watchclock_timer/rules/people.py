"""What the timer knows of the people who have accounts. The web service owns the truth, and tells it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KnownPerson:
    """Stored by author id. Someone who has been removed stays, under their last name and with no badges."""

    name: str
    badges: tuple[str, ...] = ()
