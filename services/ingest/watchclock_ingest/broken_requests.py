"""Leaves a trace of each request that the server could not parse: a log line, a count and an alert."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote

from werkzeug import Response

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device
from watchclock_shared.messages.records import Record
from watchclock_shared.runtime.device_http import LONGEST_HEAD, LONGEST_HEADER, BrokenRequest, Flaw
from watchclock_shared.runtime.host import Host

from . import refusals
from .admission import Admission
from .attribution import sender_of_broken
from .formats.ping import read_ping
from .limits import LogLimit
from .replies import Replies

# None of these quotes the request, since it holds a token.
_CAUSES: dict[Flaw, str] = {
    "cut_off": refusals.BROKEN,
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
_STATUSES: dict[Flaw, int] = {"long_url": 414, "long_headers": 431}
_PING = re.compile(r"\w+ +/ping/(?P<token>[^/?\s]+)(?P<path>[^?\s]*)(?:\?(?P<query>.*?))?(?: HTTP/\S*)?\s*$")
_START_OF_PING = 2048  # enough for the token, the slug and the status, whatever message follows
log = logging.getLogger("ingest")


class BrokenRequests:
    def __init__(
        self, host: Host, admission: Admission, store: Callable[[Record], None], replies: Replies
    ) -> None:
        self._host = host
        self._admission = admission
        self._store = store
        self._replies = replies
        self._log_limit = LogLimit()

    def hear(self, broken: BrokenRequest) -> Response:
        head = broken.head.decode("latin-1")
        cause = _CAUSES[broken.flaw]
        sender = sender_of_broken(head, broken.address, self._admission.senders, self._host.site)
        if sender is None:
            who = "an unknown sender"
        elif isinstance(sender, Device):
            who = f"device {sender.id}"
            self._admission.store_refusal(sender, broken.address, cause)
        elif isinstance(sender, Checkpoint):
            who = f"job {sender.id}"
            self._keep_failure(sender, head, broken.address)
        else:
            who = f"watcher {sender.id}"
        line = f"Refused a request from {who} at {broken.address}. {cause}"
        if self._log_limit.allows(line, self._host.clock.running()):
            log.warning(line)
        return self._replies.refuse(_STATUSES.get(broken.flaw, 400), cause)

    def _keep_failure(self, job: Checkpoint, head: str, address: str) -> None:
        """A failure's message is the likeliest thing to break a URL, and the job has failed all the same."""
        first_line, line_feed, _ = head.partition("\n")
        if not line_feed and len(first_line) < _START_OF_PING:
            return  # it was cut off within the URL, so `status=u` may have been `status=up`
        url = _PING.match(first_line[:_START_OF_PING])
        if url is None or url["token"] != job.token:
            return
        with suppress(Refusal):  # the request is being refused already, with the cause that matters
            ping = read_ping(job, unquote(url["path"]), url["query"] or "")
            if ping.outcome == "failure":
                self._admission.admit(job, address)
                self._store(ping)
