"""Answers a device: who is calling, what did it say, store it, and only then reply."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from werkzeug import Request as HttpRequest
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.site import Device
from watchclock_shared.messages.records import Record
from watchclock_shared.runtime.server import off_the_loop

from . import refusals
from .admission import Admission
from .attribution import sender_of
from .auth import Logins, device_at, has_fixed_path
from .bodies import CutOff
from .formats import FORMATS
from .formats.memory import Memory
from .formats.model import Reading, Request
from .heard import heard_from, save_pictures
from .receiver import Receiver
from .replies import Replies
from .service import Ingest
from .shared_addresses import has_proxy_headers

_CAUSES = {404: refusals.WRONG_PATH, 405: refusals.WRONG_METHOD}


class Handlers:
    """Devices' paths, the health check and every refusal. A 200 to a device means that it is on disk."""

    def __init__(
        self,
        ingest: Ingest,
        admission: Admission,
        receiver: Receiver,
        store: Callable[[Record], None],
        replies: Replies,
    ) -> None:
        self._ingest = ingest
        self._host = ingest.host
        self._admission = admission
        self._senders = admission.senders
        self._refusals = admission.refusals
        self._receiver = receiver
        self._store = store
        self._replies = replies
        self._logins = Logins()
        self._memories: defaultdict[str, Memory] = defaultdict(Memory)  # by device

    def health(self, _http: HttpRequest) -> Response:
        if not self._ingest.spool.storing:
            return Response("cannot store\n", 503, mimetype="text/plain")
        return Response("ok\n", mimetype="text/plain")

    def event_with_token(self, http: HttpRequest, token: str, _suffix: str = "") -> Response:
        """Some devices add a path of their own to the one that they were given."""
        return self._event(self._admission.holder(token, Device, http), http, f"/{_suffix}")

    def event_with_login(self, http: HttpRequest, _rest: str = "") -> Response:
        """For a device with no token in its path. It is known by its login, or else by its address."""
        site = self._host.site
        now = self._host.clock.running()
        device = self._logins.device(http, site)
        stale = bool(device) and self._logins.stale(http, now)
        if device is None or stale:
            device = device_at(http.remote_addr or "0.0.0.0", http.path, site)
        if device is None or (_rest and not has_fixed_path(device, http.path)):
            return self._ask_for_login(http, now, stale, on_fixed_path=bool(_rest))
        self._refusals.note_login(device.id)
        self._admission.admit(device, http.remote_addr or "", has_proxy_headers(http.environ))
        return self._event(device, http, http.path)

    def refuse(self, http: HttpRequest, error: Refusal | HTTPException) -> Response:
        """A handler that raises a `Refusal` has already told the timer, if it was a device's request."""
        if isinstance(error, Refusal):
            return self._replies.refuse(error.status, str(error))
        status = error.code or 500
        self._admission.note_refusal(http, _CAUSES.get(status, refusals.OUR_FAULT), status in _CAUSES)
        return self._replies.refuse(
            status, f"{error.name}; ingest takes /e/<token>, /ping/<token> and /watch/<token>"
        )

    def _ask_for_login(self, http: HttpRequest, now: int, stale: bool, on_fixed_path: bool) -> Response:
        # A Digest client asks first with no login, or with an old challenge, to be given a new
        # challenge. Neither is a wrong token that the installer should be shown.
        if not stale and (http.authorization or on_fixed_path):
            self._admission.note_wrong_token(http)
        if http.authorization and not stale:
            is_known = self._logins.device(http, self._host.site) is not None
            self._admission.note_refusal(http, refusals.WRONG_PATH if is_known else refusals.WRONG_TOKEN)
        elif device := sender_of(http, self._senders):
            refused = partial(
                self._admission.store_refusal, device, http.remote_addr or "", refusals.NO_LOGIN
            )
            self._refusals.unless_it_logs_in(device.id, refused)
        refusal = self._replies.refuse(401, "Unknown token; give it in the path, or as the password")
        refusal.headers.setlist("WWW-Authenticate", self._logins.challenges(now, stale))
        return refusal

    def _event(self, device: Device, http: HttpRequest, path: str) -> Response:
        format = FORMATS[device.format]
        if http.method == "HEAD":
            self._admission.store_refusal(device, http.remote_addr or "", refusals.WRONG_METHOD)
            raise Refusal("HEAD is what link previews send, so it is no event; use GET, POST or PUT", 405)
        sent = self._receiver.describe(http, path)
        sent.mapping = device.map
        sent.named_sources = self._host.site.sources_named.get(device.id, ())
        sent.memory = self._memories[device.id]
        try:
            reading = self._receiver.read(format.read, http, sent, then=self._save_pictures)
        except Refusal as refusal:
            if _may_be_in_another_format(device, sent, refusal):
                refusal.args = (f"{refusal}. If this is a camera's own message, set the device's format",)
            self._ingest.traffic.note(device.id, sent, http.remote_addr or "", refusal)
            self._refusals.store(device.id, str(refusal))
            if not _would_resend_for_ever(device, refusal):
                raise
        else:
            if any(sighting.picture for sighting in reading.sightings):
                off_the_loop(partial(self._save_pictures, reading))  # those of a body that was read at once
            self._ingest.traffic.note(device.id, sent, http.remote_addr or "", reading)
            if reading.sightings:
                self._refusals.note_event(device.id)
            self._store(heard_from(device.id, reading))
        if device.map and device.map.reply:
            return self._replies.accept(device.map.reply.encode())
        return self._replies.accept(format.reply_to(path))

    def _save_pictures(self, reading: Reading) -> None:
        save_pictures(reading, self._ingest.pictures, self._host.site.settings)


def _may_be_in_another_format(device: Device, sent: Request, refusal: Refusal) -> bool:
    if device.format != "native" or refusal.status != 400:
        return False
    return bool(sent.body) and b"source" not in sent.body


def _would_resend_for_ever(device: Device, refusal: Refusal) -> bool:
    """A vendor's device repeats a request until it gets a 200, so it gets one for what we cannot read.

    A body that was cut off is still refused, since sending it again may well work.
    """
    return device.format != "native" and refusal.status == 400 and not isinstance(refusal, CutOff)
