"""Frigate: people and vehicles by camera and by zone, and whether each camera works."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from watchclock_ingest.reading.dates import time_in
from watchclock_ingest.reading.fields import listed, table, text
from watchclock_ingest.reading.model import MOST_REMEMBERED, Request, Sighting, remember
from watchclock_shared.errors import Refusal
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import fold

from .model import Message, News, Reader, SourceState, json_object, says_online

MOST_ZONES = 100  # for each camera
_NOTICED_WITHIN = MINUTE
"""Frigate soon notices that a camera has stopped, so until this long before it says so, the camera worked."""
_USUAL_STATS_INTERVAL = MINUTE
_STATS_MISSED = 3

FORGOTTEN_AFTER = 5 * MINUTE
"""Frigate mentions each object at least once a minute, so after this long its end has been lost."""
_STARTING_SECONDS = 60
"""For this long after Frigate starts, a camera with no frames may only be connecting."""
_KINDS = {"person": "person"} | dict.fromkeys(("car", "truck", "bus", "motorcycle", "bicycle"), "vehicle")
_CAMERA_WORKS = {"online": True, "on": True, "offline": False, "disabled": False, "off": False}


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
    """Turns objects that come and go into the starts and ends of a presence at each place.

    Starts and ends alternate at each place, since the timer takes two starts as a lost message.
    """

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


class Cameras:
    """Whether each camera works, and which zones it sees.

    Frigate's word on each camera comes on several topics, and a fault on any of them counts.
    """

    def __init__(self) -> None:
        self.zones: dict[str, list[str]] = {}  # by camera; only its events tell us of them
        self._faults: dict[str, set[str]] = {}  # by camera, the topics that say it detects nothing
        self._reported_at: dict[str, int] = {}  # by camera, when a topic that repeats last told of it
        self._stats_at: int | None = None
        self._stats_interval = _USUAL_STATS_INTERVAL

    def is_broken(self, camera: str) -> bool:
        return bool(self._faults.get(camera))

    def note_stats(self, cameras: Collection[str], now: int) -> None:
        """A camera that they no longer list, as after a new name, yields each zone that a listed one sees."""
        seen = {zone for camera in cameras for zone in self.zones.get(camera, [])}
        for gone in self.zones.keys() - cameras:
            self.zones[gone] = [zone for zone in self.zones[gone] if zone not in seen]
        if self._stats_at is not None:
            self._stats_interval = max(now - self._stats_at, _USUAL_STATS_INTERVAL)
        self._stats_at = now

    def interrupted(self) -> None:
        self._stats_at = None  # the time until the next says nothing of how often they come

    def note(self, camera: str, topic: str, works: bool, now: int) -> dict[str, SourceState]:
        """Takes one topic's word, and gives the states of the camera and its zones."""
        faults = self._faults.get(camera, set())
        remember(self._faults, camera, faults - {topic} if works else faults | {topic})
        # Stats come seldom, so a camera that they call dead may have been so ever since the last.
        worked_at = self._reported_at.get(camera, now) if topic == "stats" else now
        if topic in ("stats", "status/detect"):
            remember(self._reported_at, camera, now)
        return self._states(camera, worked_at)

    def mend(self, camera: str, now: int) -> dict[str, SourceState]:
        """Marks a camera as working. It detects again, so we missed its word that it is back."""
        self._faults[camera] = set()
        return self._states(camera, now)

    def learn_zones(self, camera: str, zones: list[str], now: int) -> dict[str, SourceState]:
        """Gives the states of the camera's sources if one is new, and its own state is known."""
        known = self.zones.get(camera, [])
        if set(zones) <= set(known):
            return {}
        remember(self.zones, camera, list(dict.fromkeys([*known, *zones]))[-MOST_ZONES:])
        return self._states(camera, now) if camera in self._faults else {}

    def unvouched_since(self, source: str, now: int) -> int | None:
        """A zone that nobody has entered yet may be any camera's, so all must work to vouch for it."""
        cameras = [name for name in {*self._faults, *self.zones} if source in map(fold, self._sources(name))]
        if not cameras and any(self._faults.values()):
            return now - _NOTICED_WITHIN
        reported_at = min((self._reported_at.get(name, 0) for name in cameras or self._faults), default=0)
        return None if now - reported_at <= _STATS_MISSED * self._stats_interval else reported_at or now

    def _sources(self, camera: str) -> Iterable[str]:
        return (camera, *self.zones.get(camera, []))

    def _states(self, camera: str, worked_at: int) -> dict[str, SourceState]:
        """A zone that several cameras share is offline if any is, since the guard may be in that view."""
        broken = {
            source: name for name in self._faults if self._faults[name] for source in self._sources(name)
        }
        return {
            source: SourceState(source not in broken, worked_at - _NOTICED_WITHIN, broken.get(source))
            for source in self._sources(camera)
        }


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
        self._cameras = Cameras()

    def read(self, message: Message, request: Request) -> News:
        topic = message.topic.removeprefix(self._prefix)
        if topic == "available":
            return self._availability(message, request.arrival)
        if topic == "stats":
            return self._stats(message, request.arrival)
        if topic != "events":
            return self._camera_state(topic, message, request.arrival)
        if message.retained or not message.payload:
            return News()
        return self._event(_update_in(message, request), request.arrival)

    def unvouched_since(self, source: str, now: int) -> int | None:
        return self._cameras.unvouched_since(source, now)

    def interrupted(self, heard_until: int) -> list[Sighting]:
        """Ends every presence. Whoever is still there arrives again with Frigate's next update."""
        self._cameras.interrupted()
        return self._occupancy.clear(heard_until)

    def expire(self, now: int) -> list[Sighting]:
        objects = self._occupancy.objects
        return self._give_up([name for name in objects if now - objects[name].heard_at > FORGOTTEN_AFTER])

    def remembered(self) -> dict[str, Any]:
        return {"zones": dict(self._cameras.zones), "occupied": sorted(map(list, self._occupancy.counts))}

    def recall(self, remembered: dict[str, Any]) -> None:
        self._cameras.zones = dict(remembered.get("zones", {}))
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
        works = _CAMERA_WORKS.get(message.payload[:20].decode(errors="replace").strip().lower())
        news = News()
        if works is not None:
            self._note_camera(news, text(name), subject, works, now, is_live=not message.retained)
        return news

    def _stats(self, message: Message, now: int) -> News:
        """Reads from Frigate's stats which cameras work.

        Before 0.17, these are all that Frigate says of whether a camera still gives frames.
        """
        news = News()
        if message.retained or not message.payload:
            return news
        stats = json_object(message)
        uptime = table(stats.get("service")).get("uptime")
        is_starting = isinstance(uptime, int | float) and uptime < _STARTING_SECONDS
        sent = stats.get("cameras")
        cameras = {text(name): each for name, each in sent.items()} if isinstance(sent, dict) else {}
        self._cameras.note_stats(cameras, now)
        for name, figures in cameras.items():
            frames = table(figures).get("camera_fps")
            if isinstance(frames, int | float) and (frames or not is_starting):
                self._note_camera(news, name, "stats", frames > 0, now, is_live=True)
        return news

    def _note_camera(self, news: News, camera: str, topic: str, works: bool, now: int, is_live: bool) -> None:
        news.sources |= self._cameras.note(camera, topic, works, now)
        if is_live and not works:
            seen = [name for name, tracked in self._occupancy.objects.items() if tracked.camera == camera]
            news.sightings += [end for name in seen for end in self._occupancy.remove(name, now)]

    def _event(self, update: _Update, now: int) -> News:
        news = News(sources=self._cameras.learn_zones(update.camera, update.zones, now))
        if update.id in self._ended:
            return news
        if self._cameras.is_broken(update.camera) and not update.is_start:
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
        elif is_new and self._cameras.is_broken(update.camera):
            news.sources = self._cameras.mend(update.camera, now)
        return news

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
    zones = map(text, listed(after.get("current_zones"))[:MOST_ZONES])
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
