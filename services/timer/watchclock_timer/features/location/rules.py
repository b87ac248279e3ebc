"""How far a phone was from a checkpoint. It is evidence only, and no verdict reads it."""

from math import asin, cos, radians, sin, sqrt

from watchclock_shared.messages.evidence import Position

_EARTHS_RADIUS_METRES = 6_371_000
_NEVER_FAR_WITHIN_METRES = 100


def metres_between(one: Position, other: Position) -> int:
    north, east = radians(other.latitude - one.latitude), radians(other.longitude - one.longitude)
    chord = (
        sin(north / 2) ** 2 + cos(radians(one.latitude)) * cos(radians(other.latitude)) * sin(east / 2) ** 2
    )
    return round(2 * _EARTHS_RADIUS_METRES * asin(min(sqrt(chord), 1)))


def far_by(scan: Position, place: Position) -> int | None:
    """The distance, if it is too much for either position's error to explain.

    Phones are often further out than they say, so the scan is given twice its accuracy.
    """
    metres = metres_between(scan, place)
    is_far = metres - place.accuracy_metres > max(2 * scan.accuracy_metres, _NEVER_FAR_WITHIN_METRES)
    return metres if is_far else None
