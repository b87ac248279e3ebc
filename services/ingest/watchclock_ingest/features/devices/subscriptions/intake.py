"""Turns what happens on one device's connection into records. It knows nothing of sockets or threads."""

import logging
from collections import defaultdict, deque
from collections.abc import Callable

from watchclock_ingest.admission import REQUESTS_A_MINUTE, RateLimit, Refusals
from watchclock_ingest.features.devices.formats.common import heard_from, save_pictures
from watchclock_ingest.pictures import PictureStore
from watchclock_ingest.reading.fields import text
from watchclock_ingest.reading.model import Reading, Request, Sighting, remember
from watchclock_ingest.traffic import TrafficLog
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.mqtt import ONLY_OVER_MQTT
from watchclock_shared.features.devices.records import Link
from watchclock_shared.features.devices.site import Device
from watchclock_shared.messages.records import Record
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.clock import Clock
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import LinkTrouble

from .frigate import Frigate
from .model import Lost, Message, News, Reader, SourceState
from .plain import Plain
from .zigbee2mqtt import Zigbee2Mqtt

_OUR_FAULT = "Watchclock failed on its message; see ingest's log"
_RECENT_MESSAGES = 1000  # more than a broker sends ahead of our acknowledgements
log = logging.getLogger("ingest")


class LinkState:
    """Decides when the timer is told that a device, or one of its sources, can or cannot be heard.

    A connection is settled once the broker has sent all that it had retained or queued. Until then nothing is
    told, since the last of those messages may say that the sender is offline.
    """

    def __init__(
        self, device: str, clock: Clock, store: Callable[[Link], None], doubted: Callable[[], dict[str, int]]
    ) -> None:
        self._device = device
        self._clock = clock
        self._store = store
        self._doubted = doubted
        self.settled = False
        self._trouble: LinkTrouble | None = None
        self._trouble_told_at = 0
        # It outlasts a connection, since a broker that restarts may forget a retained "offline".
        self.sender_offline = False
        self.sender_has_spoken = False
        self.topic_is_proven = False
        self._sources_told: dict[str, bool] = {}  # on this connection, whether each is online
        self._sources_untold: dict[str, SourceState] = {}

    @property
    def is_up(self) -> bool:
        return self.settled and not self.sender_offline

    def answered(self, is_sign: bool) -> None:
        """Notes that the broker has answered, which settles the connection."""
        self.settled = True
        if self.sender_offline:
            self._tell_trouble("offline")
        else:
            self._trouble = None
            if is_sign:
                unproven = not self.topic_is_proven
                self._store(Link(self._device, topic_unproven=unproven, doubted=self._doubted()))
            self._tell_sources()

    def lost(self, lost: Lost) -> None:
        self.settled = False
        self._sources_told.clear()
        self._tell_trouble(lost.trouble)

    def say(self, sender_online: bool | None, sources: dict[str, SourceState]) -> None:
        """Takes what one message said. Word of a source waits while its whole sender is offline."""
        for source, state in sources.items():
            remember(self._sources_untold, source, state)
        has_changed = sender_online == self.sender_offline
        if sender_online is not None:
            self.sender_offline = not sender_online
            self.sender_has_spoken = True
        if has_changed and self.settled:
            self.answered(is_sign=True)
        elif self.is_up:
            self._tell_sources()

    def is_offline(self, source: str) -> bool:
        """Whether that is the last word on it, on this connection."""
        untold = self._sources_untold.get(source)
        return not (untold.online if untold else self._sources_told.get(source, True))

    def _tell_trouble(self, trouble: LinkTrouble) -> None:
        """Stores the link's trouble, and again each minute in case the ledger is restored."""
        running = self._clock.running()
        if trouble != self._trouble or running - self._trouble_told_at >= MINUTE:
            self._trouble = trouble
            self._trouble_told_at = running
            self._store(Link(self._device, trouble))

    def _tell_sources(self) -> None:
        """Those that change together go in one record, so that the timer never sees only some of them."""
        changed: dict[SourceState, list[str]] = defaultdict(list)
        for source, state in self._sources_untold.items():
            if self._sources_told.get(source) != state.online:
                remember(self._sources_told, source, state.online)
                changed[SourceState(online=True) if state.online else state].append(source)
        for state, (first, *others) in changed.items():
            sent_at = state.last_sent_at
            self._store(
                Link(
                    self._device,
                    trouble=None if state.online else "offline",
                    source=first,
                    quiet_for=None if sent_at is None else max(self._clock.now() - sent_at, 0),
                    part_of=state.part_of,
                    also=tuple(others),
                )
            )
        self._sources_untold.clear()


def reader_for(device: Device) -> Reader:
    if device.format == "frigate":
        return Frigate(device.subscription.base)
    if device.format == "zigbee2mqtt":
        return Zigbee2Mqtt(device.subscription.base)
    return Plain(device.topic or "")


class Intake:
    """Turns one device's messages into records.

    `heard_until` is the time up to which we are sure to have had every message.
    """

    def __init__(
        self,
        host: Host,
        device: Device,
        pictures: PictureStore,
        traffic: TrafficLog,
        store: Callable[[Record], None],
    ) -> None:
        self._host = host
        self.device = device
        self._pictures = pictures
        self._traffic = traffic
        self._store = store
        self.reader = reader_for(device)
        self.link = LinkState(device.id, host.clock, store, self._doubted)
        self.heard_until = host.clock.now()
        self._refusals = Refusals(store, host.clock.running)
        self._limit = RateLimit()
        self._recent: deque[tuple[int, int]] = deque(maxlen=_RECENT_MESSAGES)
        # Any event is a sign of life, so the ends that an outage brings are held until it is over.
        self._held_ends: list[Sighting] = []
        self._has_spoken = False  # since the last round trip
        self._shown: str | None = None

    def interrupted(self) -> None:
        self._held_ends += self.reader.interrupted(self.heard_until)

    def leaving(self) -> None:
        """Ends each presence that this subscriber began, since no later one will hear its end."""
        self._held_ends += self.reader.abandoned(self.heard_until)
        if self.link.is_up:
            self.store_held_ends()

    def new_session(self) -> None:
        """The broker numbers its messages from the start again."""
        self._recent.clear()

    def lost(self, lost: Lost) -> None:
        self.interrupted()
        self.link.lost(lost)
        self._show(str(lost), is_trouble=True)

    def answered(self) -> None:
        """Notes a round trip, which shows that the connection is alive and that nothing old is to come."""
        # A device with a heartbeat has to speak itself. That its broker is alive says nothing of it.
        self.link.answered(is_sign=self._has_spoken or not self.device.heartbeat)
        self._has_spoken = False
        self.heard_until = self._host.clock.now()
        self._held_ends += self.reader.expire(self.heard_until)
        if self.link.is_up:
            self.store_held_ends()
        self._show_link()

    def hear(self, message: Message) -> None:
        if self._is_repeat(message):
            return
        request = self._request(message.payload)
        origin = text(message.topic)
        try:
            news = self._read(message, request)
        except Refusal as refusal:
            self._traffic.note(self.device.id, request, origin, refusal)
            self._refusals.store(self.device.id, str(refusal))
            return
        self.link.topic_is_proven = True
        is_live = not (message.retained or message.queued)
        if is_live:
            self._has_spoken = True
            self.heard_until = request.arrival
        if news.sender_online is None and is_live and any(each.active for each in news.sightings):
            news.sender_online = True  # whatever it last said
        if news.sender_online is False:
            self._held_ends += news.sightings
            news.sightings = []
        self.link.say(news.sender_online, news.sources)
        if news.sender_online is not None:
            self._show_link()
            if self.link.is_up:
                self.store_held_ends()
        if news.sightings:
            self._store_events(Reading(news.sightings), message, request)
        else:
            self._traffic.note_chatter(self.device.id, request, origin, _no_event(message))

    def _doubted(self) -> dict[str, int]:
        """For how long the hub has not vouched for each source. See `Link.doubted`. See `Link.doubted`."""
        now = self._host.clock.now()
        doubted = {}
        for point in self._host.site.checkpoints_on.get(self.device.id, ()):
            # A checkpoint with no `source` answers to two names, and word of either will do.
            times = [self.reader.unvouched_since(source, now) for source in point.sources]
            if None not in times:
                doubted[point.sources[0]] = max(now - min(filter(None, times), default=now), 0)
        return doubted

    def _is_repeat(self, message: Message) -> bool:
        """Whether we have had this message.

        The broker sends a message again if the connection ended before our acknowledgement arrived.
        """
        if not message.qos:
            return False
        mark = (message.number, hash((message.topic, message.payload)))
        if message.resent and mark in self._recent:
            return True
        self._recent.append(mark)
        return False

    def _read(self, message: Message, request: Request) -> News:
        try:
            news = self.reader.read(message, request)
        except Refusal:
            raise
        except Exception:
            # Left unacknowledged, the message would come back for ever and keep out all behind it.
            log.exception('Failed on a message of the device "%s"', self.device.id)
            raise Refusal(_OUR_FAULT, 500) from None
        if news.sightings:
            try:
                self._limit.admit((Device, self.device.id), self._host.clock.running())
            except Refusal:
                raise Refusal(f"Over {REQUESTS_A_MINUTE:,} events in a minute; slow it down", 429) from None
        return news

    def _store_events(self, reading: Reading, message: Message, request: Request) -> None:
        self.store_held_ends()
        save_pictures(reading, self._pictures, self._host.site.settings)
        self._traffic.note(self.device.id, request, text(message.topic), reading)
        heard = heard_from(self.device.id, reading)
        sources = {event.source for event in heard.events}
        heard.still_offline = tuple(sorted(filter(self.link.is_offline, sources)))
        if message.queued:
            heard.time = None  # the wait at the broker is no error of the device's clock
            for event in heard.events:
                if event.time is None:
                    # It happened at some time in the outage. Any later date could hide a missed patrol.
                    event.time = self.heard_until
        self._refusals.note_event(self.device.id)
        self._store(heard)

    def store_held_ends(self) -> None:
        if self._held_ends:
            heard = heard_from(self.device.id, Reading(self._held_ends))
            heard.time = None  # these times are our own, and say nothing of the device's clock
            self._held_ends = []
            self._store(heard)

    def _show_link(self) -> None:
        if self.link.is_up:
            words = f"Subscribed to {', '.join(self.device.subscription.all_filters)}"
            if self.device.format in ONLY_OVER_MQTT and not self.link.sender_has_spoken:
                # Mosquitto accepts a subscription that its ACL forbids, and then just sends nothing.
                words += f", but {self.device.format} has said nothing there; check the topic and the ACL"
            self._show(words, is_trouble=False)
        elif self.link.settled:
            self._show("Its broker says that it is offline; check that it is running", is_trouble=True)

    def _show(self, words: str, is_trouble: bool) -> None:
        """Puts the link's state in the log and on the Setup page, once for each change."""
        if words == self._shown:
            return
        self._shown = words
        log.log(logging.WARNING if is_trouble else logging.INFO, 'Device "%s": %s', self.device.id, words)
        address = self.device.mqtt.address if self.device.mqtt else ""
        self._traffic.note_link(self.device.id, self._request(b""), address, words, is_trouble)

    def _request(self, payload: bytes) -> Request:
        return Request(
            path="/",
            query=b"",
            content_type="",
            body=payload,
            zone=self._host.site.zone,
            arrival=self._host.clock.now(),
            mapping=self.device.map,
        )


def _no_event(message: Message) -> str:
    return f"{'retained, so ' if message.retained else ''}no event on {text(message.topic)}"
