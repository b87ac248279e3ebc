"""Answers a device: who is calling, what did it say, store it, and only then reply."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from werkzeug import Request as HttpRequest
from werkzeug import Response
from werkzeug.routing import Rule

from watchclock_ingest.admission import NO_LOGIN, WRONG_METHOD, WRONG_PATH, WRONG_TOKEN
from watchclock_ingest.bodies import CutOff
from watchclock_ingest.front import ANY_WRITE, Front
from watchclock_ingest.logins import Logins
from watchclock_ingest.reading.model import Memory, Reading, Request
from watchclock_ingest.senders import has_proxy_headers, parse_address, sender_of
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.site import Device
from watchclock_shared.runtime.server import off_the_loop
from watchclock_shared.site.model import Site

from .formats import FORMATS
from .formats.common import heard_from, save_pictures
from .probes import SupervisionOffers


def paths(front: Front) -> Iterator[Rule]:
    """Devices' own paths, and those that some brand posts to whatever it is told, such as `/LAPI/`."""
    SupervisionOffers(front.ingest, front.admission.senders)
    handlers = Handlers(front)
    for path in ("/e/<token>", "/e/<token>/<path:_suffix>"):
        yield Rule(path, endpoint=handlers.event_with_token, methods=ANY_WRITE)
    prefixes = {path.split("/")[1] for format in FORMATS.values() for path in format.fixed_paths}
    for path in ("/e", *(f"/{prefix}/<path:_rest>" for prefix in prefixes)):
        yield Rule(path, endpoint=handlers.event_with_login, methods=ANY_WRITE)


class Handlers:
    """Answers on devices' paths. A 200 means that the event is on disk."""

    def __init__(self, front: Front) -> None:
        self._front = front
        self._ingest = front.ingest
        self._host = front.ingest.host
        self._admission = front.admission
        self._refusals = front.admission.refusals
        self._logins = Logins()
        self._memories: defaultdict[str, Memory] = defaultdict(Memory)  # by device

    def event_with_token(self, http: HttpRequest, token: str, _suffix: str = "") -> Response:
        """Some devices add a path of their own to the one that they were given."""
        return self._event(self._admission.holder(token, Device, http), http, f"/{_suffix}")

    def event_with_login(self, http: HttpRequest, _rest: str = "") -> Response:
        """Takes an event from a device that has no token in its path.

        It is known by its login, or else by its address.
        """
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

    def _ask_for_login(self, http: HttpRequest, now: int, stale: bool, on_fixed_path: bool) -> Response:
        # A Digest client asks first with no login, or with an old challenge, to be given a new
        # challenge. Neither is a wrong token that the installer should be shown.
        if not stale and (http.authorization or on_fixed_path):
            self._admission.note_wrong_token(http)
        if http.authorization and not stale:
            is_known = self._logins.device(http, self._host.site) is not None
            self._admission.note_refusal(http, WRONG_PATH if is_known else WRONG_TOKEN)
        elif device := sender_of(http, self._admission.senders):
            refused = partial(self._admission.store_refusal, device, http.remote_addr or "", NO_LOGIN)
            self._refusals.unless_it_logs_in(device.id, refused)
        refusal = self._front.refuse(401, "Unknown token; give it in the path, or as the password")
        refusal.headers.setlist("WWW-Authenticate", self._logins.challenges(now, stale))
        return refusal

    def _event(self, device: Device, http: HttpRequest, path: str) -> Response:
        format = FORMATS[device.format]
        if http.method == "HEAD":
            self._admission.store_refusal(device, http.remote_addr or "", WRONG_METHOD)
            raise Refusal("HEAD is what link previews send, so it is no event; use GET, POST or PUT", 405)
        sent = self._front.receiver.describe(http, path)
        sent.mapping = device.map
        sent.named_sources = self._host.site.sources_named.get(device.id, ())
        sent.memory = self._memories[device.id]
        try:
            reading = self._front.receiver.read(format.read, http, sent, then=self._save_pictures)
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
            self._front.store(heard_from(device.id, reading))
        if device.map and device.map.reply:
            return self._front.accept(device.map.reply.encode())
        return self._front.accept(format.reply_to(path))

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


def has_fixed_path(device: Device, path: str) -> bool:
    return path.startswith(FORMATS[device.format].fixed_paths)


def device_at(address: str, path: str, site: Site) -> Device | None:
    """The device that the site file puts at the connection's own address.

    Forwarded headers are anyone's to write.
    """
    caller = parse_address(address)
    for device in site.devices:
        if caller and device.address == caller and has_fixed_path(device, path):
            return device
    return None
