"""What the timer knows of the people who have accounts, and what it calls the holder of an unknown badge."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from watchclock_shared.features.phones.records import Who
from watchclock_shared.vocabulary import fold

_DIGITS_SHOWN = 4


@dataclass(frozen=True)
class KnownPerson:
    """Stored by author id. Someone who has been removed stays, under their last name and with no badges."""

    name: str
    badges: tuple[str, ...] = ()  # folded
    removed: bool = False


def tied_to(badge: str, people: Mapping[str, KnownPerson]) -> Who | None:
    folded = fold(badge)
    for author_id, person in people.items():
        if folded in person.badges:
            return Who(person.name, author_id)
    return None


def untied_holder(badge: str, name: str | None, secret: str) -> Who:
    """A card's number is enough to copy it, and viewers see both the name and the id.

    There are few enough numbers to try them all, so the digest needs the `secret`.
    """
    digest = hashlib.blake2b(fold(badge).encode(), key=secret.encode(), digest_size=8).hexdigest()
    # A terminal that has no name for a card may give its number as one.
    if not name or fold(name) == fold(badge) or (len(badge) > _DIGITS_SHOWN and fold(badge) in fold(name)):
        is_long = len(badge) > _DIGITS_SHOWN
        name = f"Badge …{badge[-_DIGITS_SHOWN:]}" if is_long else f"Badge #{digest[:_DIGITS_SHOWN]}"
    return Who(name, f"badge:{digest}")


def known_by_name(name: str) -> Who:
    """It is never taken for the account of that name, since a visitor may have a guard's name."""
    return Who(name, f"name:{fold(name)}")
