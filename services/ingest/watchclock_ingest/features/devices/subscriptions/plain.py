"""The `native` and `mapped` formats, whose messages are what they would send over HTTP."""

import re
from typing import Any

from watchclock_ingest.features.devices.formats import mapped, native
from watchclock_ingest.reading.fields import text
from watchclock_ingest.reading.model import Request, remember
from watchclock_shared.features.devices.mqtt import has_wildcard
from watchclock_shared.time.durations import SECOND
from watchclock_shared.vocabulary import fold

from .model import Message, News, Reader, refuse_if_too_large, says_online

_WILL_COMES_WITHIN = 90 * SECOND
"""A broker gives a sender one and a half times its keep-alive, which is usually a minute."""


class Plain(Reader):
    """Reads the `native` and `mapped` formats, and their senders' last wills.

    Any last will takes the device offline, and any event, even another sender's, brings it back. So a source
    stays in doubt while the will beside it says offline, as `buttons/a/status` is beside `buttons/a/press`.
    One that has no will beside it is in doubt while any says so, until it is heard again.
    """

    def __init__(self, topic: str) -> None:
        self._many_topics = has_wildcard(topic)
        self._shared_part = re.split("[+#]", topic)[0]
        self._wills: dict[str, bool] = {}  # by topic, whether its last word was "online"
        self._topics: dict[str, str] = {}  # where each folded source was last heard
        self._offline_at = 0  # when a sender last went offline
        self._heard_since: dict[str, None] = {}  # the folded sources that have spoken after that

    def read(self, message: Message, request: Request) -> News:
        # Only a bare word is taken as a last will, since a mapped device's events may have a "state".
        online = None if b"{" in message.payload else says_online(message)
        if not message.payload and message.topic in self._wills:
            online = True  # someone has cleared it, as for a sender that is no longer used
        if online is not None:
            return self._availability(message.topic, online, request.arrival)
        if message.retained or not message.payload:  # an empty one only clears a retained message
            return News()
        refuse_if_too_large(message)
        sightings = (mapped.read if request.mapping else native.read)(request).sightings
        if request.mapping and not request.mapping.source and self._many_topics:
            for sighting in sightings:
                sighting.source = text(message.topic)
        for sighting in sightings:
            remember(self._topics, fold(sighting.source), message.topic)
            if not message.queued:
                remember(self._heard_since, fold(sighting.source), None)
        if not message.queued and (will := self._will_beside(message.topic)):
            self._wills[will] = True
        return News(sightings)

    def unvouched_since(self, source: str, now: int) -> int | None:
        will = self._will_beside(self._topics.get(source, ""))
        works = self._wills[will] if will else source in self._heard_since or all(self._wills.values())
        return None if works else self._offline_at - _WILL_COMES_WITHIN

    def remembered(self) -> dict[str, Any]:
        return {source: topic for source, topic in self._topics.items() if self._will_beside(topic)}

    def recall(self, remembered: dict[str, Any]) -> None:
        self._topics = {source: str(topic) for source, topic in remembered.items()}

    def _availability(self, will: str, online: bool, now: int) -> News:
        remember(self._wills, will, online)
        if not online:
            self._offline_at = now
            self._heard_since.clear()
        return News(sender_online=all(self._wills.values()))

    def _will_beside(self, topic: str) -> str | None:
        """The one will in the nearest folder above that topic, short of the folder that all senders share."""
        folder = topic
        while self._wills and len(folder) > len(self._shared_part):
            if wills := [will for will in self._wills if will.rpartition("/")[0] == folder]:
                return wills[0] if len(wills) == 1 else None
            folder = folder.rpartition("/")[0]
        return None
