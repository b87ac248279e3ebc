"""How much room each route gets on the wall, and how its points are drawn in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from watchclock_shared.features.wall.messages import AskBoard, RouteCard, Stop

from .short_names import families

Detail = Literal["tiles", "marks", "bar"]
"""Each point with its name, time and button; or as a small mark; or only as a piece of the progress bar."""
Look = Literal["visited", "muted", "cannot_tell", "missed", "excused", "next", "too_soon", "to_do"]
_TILES_THAT_FIT = 18
_MARKS_THAT_FIT = 60


@dataclass(frozen=True)
class Run:
    """Points that follow one another on a route, and whose names share `heading`."""

    heading: str
    stops: list[tuple[str, Stop]]  # each with the rest of its name


def details(cards: Sequence[RouteCard], wall: AskBoard, *, beside_checkpoints: bool) -> list[Detail]:
    """How fully each route's points are drawn.

    The first card is the most pressing, so it has first call on the room.
    """
    if wall.route:
        return ["tiles" for _ in cards]
    if wall.find:
        return ["bar" for _ in cards]  # what was looked for is below them
    chosen: list[Detail] = []
    marks_left = _MARKS_THAT_FIT
    for card in cards:
        count = len(card.stops)
        has_wall_to_itself = len(cards) == 1 and not beside_checkpoints
        if not (card.is_being_walked or has_wall_to_itself) or count > marks_left:
            chosen.append("bar")
        else:
            chosen.append("tiles" if not chosen and len(cards) <= 3 and count <= _TILES_THAT_FIT else "marks")
            marks_left -= count
    return chosen


def look_of(stop: Stop, card: RouteCard) -> Look:
    if stop.verdict == "visited":
        return "visited"
    if stop.is_let_off or (stop.mute and not card.round):
        return "muted"
    if stop.verdict in ("missed", "excused"):
        return stop.verdict
    if stop.blind or stop.is_removed or stop.verdict == "unverified":
        return "cannot_tell"
    if stop.counts_from:
        return "too_soon"
    return "next" if stop == card.next else "to_do"


def runs(stops: Sequence[Stop]) -> list[Run]:
    """Groups points under shared headings, and keeps them in walking order."""
    shortened = {
        place: (family.heading, label)
        for family in families(tuple(stop.name for stop in stops))
        for place, label in family.labels.items()
    }
    return [
        Run(heading, [(shortened[place][1], stops[place]) for place in places])
        for heading, places in groupby(range(len(stops)), key=lambda place: shortened[place][0])
    ]
