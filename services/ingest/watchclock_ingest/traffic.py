"""The latest requests, kept in memory so that an installer can see how each was read."""

from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.messages import RequestNote, Traffic, WrongToken
from watchclock_shared.site.model import Site

from .reading.excerpt import excerpt, hide_secrets
from .reading.model import Reading, Request, remember

# For each device. The sorts are counted apart, so that a stream of heartbeats cannot push out an event.
_KEPT = {"event": 8, "heartbeat": 2, "unreadable": 4, "link": 2}
_BODY_BYTES = 8192
_EVENTS_SHOWN = 10
_ADDRESSES = 50
_HEARTBEATS_TIMED = 6


class _Event(NamedTuple):
    """A sighting without its picture, which would be too large to keep."""

    kind: str
    source: str
    active: bool
    has_picture: bool


class _Link(NamedTuple):
    words: str
    is_trouble: bool


@dataclass(slots=True)
class _Seen:
    request: Request
    address: str
    result: list[_Event] | Refusal | _Link | str


class TrafficLog:
    """What the Setup page shows. Noting is cheap; the words are made only when someone asks."""

    def __init__(self) -> None:
        self.replies: Counter[int] = Counter()  # by HTTP status
        self._seen: dict[tuple[str, str], deque[_Seen]] = {}  # by device and sort
        self._wrong: dict[str, WrongToken] = {}  # by address, the latest last
        self._heartbeats: dict[str, deque[int]] = {}  # by device, when its latest arrived

    def note(self, device: str, request: Request, address: str, result: Reading | Refusal) -> None:
        if len(request.body) > _BODY_BYTES:
            request = replace(request, body=request.body[:_BODY_BYTES])
        kept: list[_Event] | Refusal
        if isinstance(result, Refusal):
            # A copy, since the original's traceback would keep the whole body in memory.
            kept = Refusal(str(result), result.status)
            sort = "unreadable"
        else:
            kept = [
                _Event(sighting.kind, sighting.source, sighting.active, sighting.had_picture)
                for sighting in result.sightings[:_EVENTS_SHOWN]
            ]
            sort = "event" if kept else "heartbeat"
        if sort == "heartbeat":
            self._heartbeats.setdefault(device, deque(maxlen=_HEARTBEATS_TIMED)).append(request.arrival)
        self._keep(device, sort, _Seen(request, address, kept))

    def heartbeats(self, device: str) -> list[int]:
        return list(self._heartbeats.get(device, ()))

    def note_chatter(self, device: str, request: Request, address: str, words: str) -> None:
        """An MQTT message that could be read, and was no event."""
        request = replace(request, body=request.body[:_BODY_BYTES])
        self._keep(device, "heartbeat", _Seen(request, address, words))

    def note_link(self, device: str, blank: Request, address: str, words: str, is_trouble: bool) -> None:
        """A change in the connection to the device's broker."""
        self._keep(device, "link", _Seen(blank, address, _Link(words, is_trouble)))

    def _keep(self, device: str, sort: str, seen: _Seen) -> None:
        if (device, sort) not in self._seen:
            self._seen[device, sort] = deque(maxlen=_KEPT[sort])
        self._seen[device, sort].append(seen)

    def wrong_token(self, address: str, now: int) -> None:
        earlier = self._wrong.get(address)
        remember(
            self._wrong, address, WrongToken(address, earlier.count + 1 if earlier else 1, now), _ADDRESSES
        )

    def summary(self, site: Site, devices: Collection[str] | None = None) -> Traffic:
        """What Setup shows of the latest requests. It runs on another thread, so it copies what it reads."""
        requests: dict[str, list[RequestNote]] = {}
        for (device, _), latest in list(self._seen.items()):
            if devices is None or device in devices:
                requests.setdefault(device, []).extend(_note(seen, site) for seen in list(latest))
        for notes in requests.values():
            notes.sort(key=lambda note: -note.at)
            for note in notes:
                note.reading = hide_secrets(note.reading, site.secrets)  # a refusal may quote the request
        return Traffic(requests, list(self._wrong.values())[::-1])


def _note(seen: _Seen, site: Site) -> RequestNote:
    shown = excerpt(seen.request, secrets=site.secrets)
    if isinstance(seen.result, _Link):
        outcome: Literal["link", "link_trouble"] = "link_trouble" if seen.result.is_trouble else "link"
        return RequestNote(seen.request.arrival, seen.address, outcome, seen.result.words, shown)
    if isinstance(seen.result, Refusal):
        return RequestNote(seen.request.arrival, seen.address, "unreadable", str(seen.result), shown)
    if isinstance(seen.result, str):
        return RequestNote(seen.request.arrival, seen.address, "read", seen.result, shown)
    events = "; ".join(_say(event) for event in seen.result)
    return RequestNote(seen.request.arrival, seen.address, "read", events or "heartbeat", shown)


def _say(event: _Event) -> str:
    words = f"{event.kind} at {event.source}"
    if not event.active:
        words += " (ended)"
    if event.has_picture:
        words += ", with a picture"
    return words
