"""How a position is put into words."""

from watchclock_shared.messages.evidence import Position


def say_metres(metres: int) -> str:
    return f"{metres} m" if metres < 1000 else f"{metres / 1000:,.1f} km"


def say_position(position: Position) -> str:
    """Any map takes the first part as it stands."""
    within = say_metres(position.accuracy_metres)
    return f"{position.latitude:.5f}, {position.longitude:.5f} (to within {within})"


def say_far(metres: int) -> str:
    return f"The phone put itself {say_metres(metres)} from this point."
