"""What the alert for a guard's call for help knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.features.checkpoints.words import SENT_LATE_AFTER
from watchclock_shared.features.location.words import say_metres, say_position
from watchclock_shared.messages.evidence import Position
from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import say
from watchclock_shared.text.sentence import semicolons, spaced, with_stop
from watchclock_shared.text.times import say_when
from watchclock_shared.time.durations import SECOND


@dataclass(frozen=True, slots=True, kw_only=True)
class Whereabouts:
    """Where his phone put itself, and the nearest checkpoint whose place is known."""

    position: Position
    at: Instant
    near: str | None = None
    near_metres: int = 0

    def in_words(self, zone: tzinfo, now: int) -> str:
        values = {"position": say_position(self.position), "when": say_when(self.at, zone, now)}
        if not self.near:
            return say("The phone was at {position} {when}.", **values)
        distance = say_metres(self.near_metres)
        return say(
            "The phone was {distance} from {place}, at {position} {when}.",
            distance=distance,
            place=self.near,
            **values,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class PanicPressed(Facts):
    """A guard pressed the panic button on his phone, `late_seconds` before it arrived."""

    guard_name: str
    arrived_at: Instant
    late_seconds: int
    last_point_name: str | None = None
    last_seen_at: Instant | None = None  # at that point
    whereabouts: Whereabouts | None = None
    type: Literal["panic_pressed"] = "panic_pressed"

    @property
    def pressed_at(self) -> int:
        return self.arrived_at - self.late_seconds * SECOND

    def words(self, zone: tzinfo, now: int) -> Words:
        when = say_when(self.pressed_at, zone, now)
        pressed = say("Pressed {when}", when=when)
        if self.arrived_at - self.pressed_at > SENT_LATE_AFTER:
            arrived = say_when(self.arrived_at, zone, now)
            pressed = say("Pressed {when}, but only got through {arrived}", when=when, arrived=arrived)
        where = say("no check-in says where they are")
        if self.last_point_name and self.last_seen_at:
            seen = say_when(self.last_seen_at, zone, now)
            where = say("last seen at {place} {when}", place=self.last_point_name, when=seen)
        located = self.whereabouts.in_words(zone, now) if self.whereabouts else None
        title = say("Panic: {name} needs help", name=self.guard_name)
        return Words(title, spaced(with_stop(semicolons(pressed, where)), located), self.pressed_at)
