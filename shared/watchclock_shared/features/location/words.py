"""How a position is put into words."""

from watchclock_shared.messages.evidence import Position
from watchclock_shared.text.counts import say_number
from watchclock_shared.text.language import say


def say_metres(metres: int) -> str:
    if metres < 1000:
        return say("{metres} m", metres=metres)
    return say("{kilometres} km", kilometres=say_number(metres / 1000, 1))


def say_position(position: Position) -> str:
    """Any map takes the first part as it stands."""
    within = say_metres(position.accuracy_metres)
    degrees = f"{position.latitude:.5f}, {position.longitude:.5f}"
    return say("{degrees} (to within {distance})", degrees=degrees, distance=within)


def say_far(metres: int) -> str:
    return say("The phone put itself {distance} from this point.", distance=say_metres(metres))
