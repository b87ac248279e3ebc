"""Leaves a trace of each request that the server could not parse: a log line, a count and an alert."""

import logging
from collections.abc import Sequence

from werkzeug import Response

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.runtime.device_http import LONGEST_HEAD, LONGEST_HEADER, BrokenRequest, Flaw
from watchclock_shared.time.durations import MINUTE

from .admission import BROKEN
from .feature import Feature
from .front import Front
from .senders import sender_of_broken

# None of these quotes the request, since it holds a token.
_CAUSES: dict[Flaw, str] = {
    "cut_off": BROKEN,
    "tls": "It speaks https, and this port takes plain http; change its URL to start with http://",
    "space_in_url": "Its URL has a space in it; write each space as %20",
    "url_not_ascii": (
        "Its URL has characters that are not ASCII; percent-encode them, as curl -G --data-urlencode does"
    ),
    "bare_line_feed": "Its lines end in LF alone; HTTP needs CR LF",
    "first_line": "Its first line is not HTTP; that line looks like GET /path HTTP/1.1",
    "header": "One of its headers is malformed, repeated or not supported; check any that were typed in",
    "no_length": "It sends a body without saying how long that is; add a Content-Length header",
    "long_url": f"Its URL is over {LONGEST_HEAD // 1024} KiB; send the data in the body",
    "long_headers": (
        f"Its headers are too many or too long; each may have {LONGEST_HEADER // 1024} KiB, "
        f"and all together with the URL {LONGEST_HEAD // 1024} KiB"
    ),
}
_NOUNS = {Device: "device", Checkpoint: "job", Watcher: "watcher"}
_STATUSES: dict[Flaw, int] = {"long_url": 414, "long_headers": 431}
log = logging.getLogger("ingest")

_LINES_A_MINUTE = 30


class BrokenRequests:
    def __init__(self, front: Front, features: Sequence[Feature]) -> None:
        self._front = front
        self._features = features
        self._log_limit = LogLimit()

    def hear(self, broken: BrokenRequest) -> Response:
        front = self._front
        host = front.ingest.host
        head = broken.head.decode("latin-1")
        cause = _CAUSES[broken.flaw]
        sender = sender_of_broken(head, broken.address, front.admission.senders, host.site)
        if isinstance(sender, Device):
            front.admission.store_refusal(sender, broken.address, cause)
        elif sender:
            for feature in self._features:
                feature.salvage(front, sender, head, broken.address)
        who = f"{_NOUNS[type(sender)]} {sender.id}" if sender else "an unknown sender"
        line = f"Refused a request from {who} at {broken.address}. {cause}"
        if self._log_limit.allows(line, host.clock.running()):
            log.warning(line)
        return front.refuse(_STATUSES.get(broken.flaw, 400), cause)


class LogLimit:
    """Limits the log's lines about broken requests, which anyone can send with no token."""

    def __init__(self) -> None:
        self._minute_started = 0
        self._lines: set[str] = set()

    def allows(self, line: str, now: int) -> bool:
        """Each line once a minute, and only so many different ones."""
        if not self._lines or now - self._minute_started >= MINUTE:
            self._minute_started = now
            self._lines = set()
        if line in self._lines or len(self._lines) >= _LINES_A_MINUTE:
            return False
        self._lines.add(line)
        return True
