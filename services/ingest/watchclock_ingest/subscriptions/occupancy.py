"""Turns objects that come and go into the starts and ends of a presence at each source."""

from dataclasses import dataclass
from typing import NamedTuple

from ..formats.model import Sighting


class Place(NamedTuple):
    source: str
    kind: str

    def sighting(self, active: bool, time: int | None, name: str | None = None) -> Sighting:
        return Sighting(self.source, self.kind, active=active, time=time, id=name, paired=True)


@dataclass(slots=True)
class Tracked:
    camera: str
    places: list[Place]
    heard_at: int  # when its latest message arrived


class Occupancy:
    """Starts and ends alternate at each place, since the timer takes two starts as a lost message."""

    def __init__(self) -> None:
        self.objects: dict[str, Tracked] = {}  # by id
        self.counts: dict[Place, int] = {}  # of the objects at each occupied place

    def move(self, name: str, tracked: Tracked, time: int | None) -> list[Sighting]:
        before = self.objects[name].places if name in self.objects else []
        self.objects[name] = tracked
        sightings = self._leave([place for place in before if place not in tracked.places], name, time)
        for place in tracked.places:
            if place in before:
                continue
            if place in self.counts:
                # A further arrival is a visit too, so the presence is ended and begun at the same instant.
                sightings.append(place.sighting(active=False, time=time))
            self.counts[place] = self.counts.get(place, 0) + 1
            sightings.append(place.sighting(active=True, time=time, name=name))
        return sightings

    def remove(self, name: str, time: int | None) -> list[Sighting]:
        tracked = self.objects.pop(name, None)
        return self._leave(tracked.places, name, time) if tracked else []

    def clear(self, time: int) -> list[Sighting]:
        ends = [place.sighting(active=False, time=time) for place in self.counts]
        self.objects.clear()
        self.counts.clear()
        return ends

    def _leave(self, places: list[Place], name: str, time: int | None) -> list[Sighting]:
        ends = []
        for place in places:
            self.counts[place] -= 1
            if not self.counts[place]:
                del self.counts[place]
                ends.append(place.sighting(active=False, time=time, name=name))
        return ends
