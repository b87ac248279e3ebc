"""Frigate: people and vehicles, by camera and by zone."""

from dataclasses import dataclass
from typing import Any

from watchclock_shared.errors import Refusal
from watchclock_shared.time.durations import MINUTE

from ..formats.dates import time_in
from ..formats.fields import listed, table, text
from ..formats.model import Request, Sighting
from .model import MOST_REMEMBERED, Message, News, Reader, SourceState, json_object, remember, says_online
from .occupancy import Occupancy, Place, Tracked

FORGOTTEN_AFTER = 5 * MINUTE
"""Frigate mentions each object at least once a minute, so after this long its end has been lost."""
_NOTICED_WITHIN = MINUTE
"""Frigate soon notices that a camera has stopped, so until this long before it says so, the camera worked."""
_KINDS = {"person": "person"} | dict.fromkeys(("car", "truck", "bus", "motorcycle", "bicycle"), "vehicle")
_CAMERA_WORKS = {"online": True, "on": True, "offline": False, "disabled": False, "off": False}
_MOST_ZONES = 100  # for each camera


@dataclass(frozen=True, slots=True)
class _Update:
    """What a message on `events` says of one tracked object."""

    id: str
    camera: str
    zones: list[str]
    kind: str | None  # None for a false positive, or what is neither a person nor a vehicle
    is_stationary: bool
    is_start: bool
    is_end: bool
    time: int | None


class Frigate(Reader):
    def __init__(self, base: str) -> None:
        self._prefix = f"{base}/"
        self._occupancy = Occupancy()
        self._ended: dict[str, None] = {}  # ids, so that an end that comes twice is no second visit
        self._zones: dict[str, list[str]] = {}  # by camera; only its events tell us of them
        self._faults: dict[str, set[str]] = {}  # by camera, the topics that say it detects nothing

    def read(self, message: Message, request: Request) -> News:
        topic = message.topic.removeprefix(self._prefix)
        if topic == "available":
            return self._availability(message, request.arrival)
        if topic != "events":
            return self._camera_state(topic, message, request.arrival)
        if message.retained or not message.payload:
            return News()
        return self._event(_update_in(message, request), request.arrival)

    def interrupted(self, heard_until: int) -> list[Sighting]:
        """Whoever is still there arrives again with Frigate's next update."""
        return self._occupancy.clear(heard_until)

    def expire(self, now: int) -> list[Sighting]:
        objects = self._occupancy.objects
        return self._give_up([name for name in objects if now - objects[name].heard_at > FORGOTTEN_AFTER])

    def remembered(self) -> dict[str, Any]:
        return {"zones": dict(self._zones), "occupied": sorted(map(list, self._occupancy.counts))}

    def recall(self, remembered: dict[str, Any]) -> None:
        self._zones = dict(remembered.get("zones", {}))
        self._occupancy.counts = {Place(*place): 1 for place in remembered.get("occupied", [])}

    def _availability(self, message: Message, now: int) -> News:
        if not message.payload:
            return News()
        # Besides its last will, "offline", it may say "stopped" when it is shut down.
        online = False if message.payload.strip() == b"stopped" else says_online(message)
        if online is False and not message.retained:
            # It sends no ends for what it was tracking, and starts again with new ids.
            return News(self._occupancy.clear(now), sender_online=False)
        return News(sender_online=online)

    def _camera_state(self, topic: str, message: Message, now: int) -> News:
        name, _, subject = topic.partition("/")
        camera = text(name)
        works = _CAMERA_WORKS.get(message.payload[:20].decode(errors="replace").strip().lower())
        if works is None:
            return News()
        faults = self._faults.get(camera, set())
        remember(self._faults, camera, faults - {subject} if works else faults | {subject})
        ends = []
        if not works and not message.retained:
            seen = [name for name, tracked in self._occupancy.objects.items() if tracked.camera == camera]
            ends = [end for name in seen for end in self._occupancy.remove(name, now)]
        return News(ends, sources=self._states(camera, now))

    def _states(self, camera: str, now: int) -> dict[str, SourceState]:
        """A zone that several cameras share is offline if any is, since the guard may be in that view."""
        broken = [name for name, faults in self._faults.items() if faults]
        offline = {*broken, *(zone for name in broken for zone in self._zones.get(name, []))}
        return {
            source: SourceState(source not in offline, last_sent_at=now - _NOTICED_WITHIN)
            for source in (camera, *self._zones.get(camera, []))
        }

    def _event(self, update: _Update, now: int) -> News:
        news = News(sources=self._learn_zones(update.camera, update.zones, now))
        if update.id in self._ended:
            return news
        if self._faults.get(update.camera) and not update.is_start:
            # Frigate winds up what a camera was tracking when it stopped. That is no sign that it is back.
            news.sightings = self._occupancy.remove(update.id, update.time)
            return news
        is_new = update.id not in self._occupancy.objects
        # A parked car is mentioned each minute, and has not arrived just because we have begun to listen.
        is_parked = is_new and update.kind == "vehicle" and update.is_stationary
        if update.kind is None or is_parked:
            news.sightings = self._occupancy.remove(update.id, update.time)
            return news
        if is_new and len(self._occupancy.objects) >= MOST_REMEMBERED:
            raise Refusal("It is tracking more than 10,000 objects at once.", 413)
        # If the end is all that we hear of an object, it still shows that the object was there.
        if is_new or not update.is_end:
            places = [Place(source, update.kind) for source in dict.fromkeys([update.camera, *update.zones])]
            news.sightings += self._occupancy.move(
                update.id, Tracked(update.camera, places, now), update.time
            )
        if update.is_end:
            news.sightings += self._occupancy.remove(update.id, update.time)
            remember(self._ended, update.id, None)
        elif is_new and self._faults.get(update.camera):
            self._faults[update.camera] = set()  # it detects again, so we missed its word that it is back
            news.sources = self._states(update.camera, now)
        return news

    def _learn_zones(self, camera: str, zones: list[str], now: int) -> dict[str, SourceState]:
        """Gives the states of the camera's sources if one is new, and its own state is known."""
        known = self._zones.get(camera, [])
        if set(zones) <= set(known):
            return {}
        remember(self._zones, camera, list(dict.fromkeys([*known, *zones]))[-_MOST_ZONES:])
        return self._states(camera, now) if camera in self._faults else {}

    def _give_up(self, names: list[str]) -> list[Sighting]:
        """The oldest go first, so that a place's presence ends when the last of them was mentioned."""
        last_heard = {name: self._occupancy.objects[name].heard_at for name in names}
        oldest_first = sorted(names, key=last_heard.__getitem__)
        return [end for name in oldest_first for end in self._occupancy.remove(name, last_heard[name])]


def _update_in(message: Message, request: Request) -> _Update:
    document = json_object(message)
    after = table(document.get("after"))
    name = text(after.get("id"))
    camera = text(after.get("camera"))
    label = text(after.get("label"))
    if not (name and camera and label):
        raise Refusal('The message has no "after" with an id, a camera and a label, as Frigate\'s have.')
    zones = map(text, listed(after.get("current_zones"))[:_MOST_ZONES])
    is_end = document.get("type") == "end"
    end_time = after.get("end_time") if is_end else None
    return _Update(
        id=name,
        camera=camera,
        zones=[zone for zone in zones if zone],
        kind=None if after.get("false_positive") is True else _KINDS.get(label.lower()),
        is_stationary=after.get("stationary") is True,
        is_start=document.get("type") == "new",
        is_end=is_end,
        time=time_in(end_time or after.get("frame_time") or after.get("start_time"), request),
    )
