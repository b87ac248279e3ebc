"""Routes as the wall screen shows them."""

from dataclasses import dataclass, field
from typing import Literal

from ..vocabulary import BlindCause
from .evidence import Mute
from .rounds import Flag, PointVerdict, RoundVerdict

Pace = Literal["past_due", "due_soon", "open", "waiting", "muted"]
"""How a route stands for whoever walks it. It is `waiting` whenever nothing is left to walk."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Stop:
    """One point of a route. `blind` and `mute` are as things stand now, and the rest is of the open round."""

    checkpoint: str
    name: str
    blind: BlindCause | None = None
    mute: Mute | None = None
    is_removed: bool = False  # it has left the site file since its round opened
    verdict: PointVerdict | None = None
    visited_at: int | None = None
    by: str | None = None
    received_at: int | None = None  # set only for a visit that was sent late
    counts_from: int | None = None  # set only while a visit would be too soon after the last one to count


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundSummary:
    """`times` is set if its duty window has that many rounds at any time, of which this is the `number`th."""

    id: str
    number: int
    times: int | None
    opens_at: int
    due_at: int
    closes_at: int
    verdict: RoundVerdict | None
    flags: list[Flag]
    visited: int
    total: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RouteCard:
    """`next` is the stop to walk to, though not before its `counts_from`."""

    id: str
    name: str
    pace: Pace
    mute: Mute | None
    round: RoundSummary | None
    last_round: RoundSummary | None
    next_opens_at: int | None
    stops: list[Stop]
    next: Stop | None


@dataclass(frozen=True, slots=True, kw_only=True)
class RouteCards:
    """The most pressing routes, in that order."""

    cards: list[RouteCard] = field(default_factory=list)
    left_out: int = 0
    left_out_unfinished: int = 0  # at least this many of those have a round that is still to be walked
    just_opened_at: int | None = None  # if a round of any route that is not muted opened in the last minute
