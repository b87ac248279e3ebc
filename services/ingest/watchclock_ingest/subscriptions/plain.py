"""The `native` and `mapped` formats, whose messages are what they would send over HTTP."""

from watchclock_shared.site.mqtt import has_wildcard

from ..formats import mapped, native
from ..formats.fields import text
from ..formats.model import Request
from .model import Message, News, Reader, refuse_if_too_large, remember, says_online


class Plain(Reader):
    def __init__(self, topic: str) -> None:
        self._many_topics = has_wildcard(topic)
        self._offline: dict[str, None] = {}  # the topics whose last word was "offline"

    def read(self, message: Message, request: Request) -> News:
        # Only a bare word is taken as a last will, since a mapped device's events may have a "state".
        online = None if b"{" in message.payload else says_online(message)
        if online is not None:
            return self._availability(message.topic, online)
        if message.retained or not message.payload:  # an empty one only clears a retained message
            return News()
        refuse_if_too_large(message)
        sightings = (mapped.read if request.mapping else native.read)(request).sightings
        if request.mapping and not request.mapping.source and self._many_topics:
            for sighting in sightings:
                sighting.source = text(message.topic)
        return News(sightings)

    def _availability(self, topic: str, online: bool) -> News:
        if online:
            self._offline.pop(topic, None)
        else:
            remember(self._offline, topic, None)
        return News(sender_online=not self._offline)
