"""Limits the open streams, and shares them out fairly, so that one caller's crowd locks nobody out."""

from dataclasses import dataclass

from watchclock_shared.errors import Refusal


@dataclass(eq=False)
class Seat:
    """The right to keep one stream open. Its stream ends when it is no longer `held`."""

    holder: str
    held: bool = True


class Seats:
    """When all are taken, a newcomer gets one from whoever holds the most. A lone screen keeps its own."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._by_holder: dict[str, list[Seat]] = {}

    def require_room(self, holder: str) -> None:
        held = len(self._by_holder.get(holder, []))
        # With a lead of only one, the two would take the same seat from each other for ever.
        if not self._free and len(self._most_held()) < held + 2:
            raise Refusal("Too many screens are open; close some, and this one will come back by itself", 503)

    def take(self, holder: str) -> Seat:
        self.require_room(holder)
        if not self._free:
            self.release(self._most_held()[0])
        seat = Seat(holder)
        self._by_holder.setdefault(holder, []).append(seat)
        self._free -= 1
        return seat

    def release(self, seat: Seat) -> None:
        if not seat.held:
            return
        seat.held = False
        self._free += 1
        self._by_holder[seat.holder].remove(seat)
        if not self._by_holder[seat.holder]:
            del self._by_holder[seat.holder]

    def _most_held(self) -> list[Seat]:
        return max(self._by_holder.values(), key=len)
