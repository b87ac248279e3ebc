"""Whom a device says that an event was by."""

from watchclock_shared.features.people.messages import LONGEST_BADGE, LONGEST_NAME

from .fields import text


def name_in(value: object) -> str | None:
    return text(value, LONGEST_NAME) or None


def badge_in(*values: object) -> str | None:
    """The first that is a number of someone's. Terminals fill a field that they do not use with zeros.

    Callers put the employee number before the card's, since it is the same for a card, a face and a PIN.
    """
    numbers = (text(value, LONGEST_BADGE) for value in values)
    return next((number for number in numbers if number.strip("0")), None)
