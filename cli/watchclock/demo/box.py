"""Stand-ins for the demo's devices and phones, which send real requests and print what they get."""

import json
import sched
import threading
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlencode

import click

from watchclock_shared.site.model import Site
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import MINUTE, SECOND
from watchclock_shared.time.instants import rfc3339

from .guards import SAYS_OK_EVERY, WELFARE_CHECK, guard_at, walks
from .history import PATROL_EVERY
from .scene import fallen_figure

_CAMERA = "car-park-camera"


class Box:
    """Stands in for the demo's devices. It sends heartbeats and check-ins, and stages a few incidents.

    `last_seen` has each checkpoint's last visit in the demo's history, from which its patrols carry on.
    The walks of the route carry on from `history_ends`.
    """

    def __init__(
        self, site: Site, url: str, web_url: str, last_seen: dict[str, int], history_ends: int
    ) -> None:
        self._site = site
        self._url = url
        self._web_url = web_url
        self._last_seen = last_seen
        self._walks = (visit for visit in walks(site, history_ends) if visit[0] >= history_ends)
        self._unplugged = False
        self._schedule = sched.scheduler(time.monotonic)
        # The requests stay on this computer, so they must not go through a proxy that it may have set.
        self._direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def run(self) -> None:
        click.echo("  A missed patrol: nobody has been to East Corner, and Loading Bay looks overdue too.")
        click.echo("  A round: the guard is part of the way through the Building round, and walks on.")
        click.echo("  The book: History has a handover, and a broken gate that is still an open incident.")
        self._walk_on()
        for device in self._site.device:
            self._repeat(device, {"kind": "heartbeat"}, first_seconds=0, every_seconds=10)
        self._repeat("box", {"source": "guard-room", "kind": "person"}, first_seconds=5, every_seconds=120)
        for name, seen in self._last_seen.items():
            due_seconds = (seen + PATROL_EVERY - wall_time()) // SECOND
            if due_seconds <= 0:
                due_seconds = 600  # an overdue checkpoint stays so for long enough to be looked at
            device = self._site.checkpoint[name].device or ""
            self._repeat(
                device, {"source": name}, first_seconds=due_seconds, every_seconds=PATROL_EVERY // SECOND
            )
        self._after(SAYS_OK_EVERY // SECOND, self._say_ok)
        self._after(15, self._late_check_in)
        self._after(25, self._fall)
        self._after(40, self._cut_cable)
        self._after(240, self._mend_cable)
        self._schedule.run()

    def _walk_on(self) -> None:
        at, checkpoint = next(self._walks)

        def arrive() -> None:
            if tag := self._site.checkpoint[checkpoint].tag:
                self._send_from_phone("scans", {"tag": tag})
            else:
                self._send("box", {"source": checkpoint})
            self._walk_on()

        self._after(max(at - wall_time(), 0) // SECOND, arrive)

    def _say_ok(self) -> None:
        self._send_from_phone(f"checkpoints/{WELFARE_CHECK}/ok", {})
        self._after(SAYS_OK_EVERY // SECOND, self._say_ok)

    def _late_check_in(self) -> None:
        click.echo(
            "  A late check-in: the box sends one that it had held back, so Loading Bay's alert is withdrawn."
        )
        self._send("box", {"source": "loading-bay", "time": rfc3339(wall_time() - 22 * MINUTE)})

    def _fall(self) -> None:
        click.echo("  A fall: the box reports one, with a picture.")
        self._send("box", {"source": "Stairwell B", "kind": "fall"}, fallen_figure())

    def _cut_cable(self) -> None:
        click.echo(
            "  A cut cable: the car park camera goes quiet. One alert will name it, and no guard is blamed."
        )
        self._unplugged = True

    def _mend_cable(self) -> None:
        click.echo("  The cable is mended.")
        self._unplugged = False

    def _after(self, seconds: int, action: Callable[[], None]) -> None:
        self._schedule.enter(delay=seconds, priority=0, action=action)

    def _repeat(self, device: str, fields: dict[str, str], first_seconds: int, every_seconds: int) -> None:
        def send() -> None:
            self._send(device, fields)
            self._after(every_seconds, send)

        self._after(first_seconds, send)

    def _send(self, device: str, fields: dict[str, str], picture: bytes | None = None) -> None:
        if self._unplugged and device == _CAMERA:
            return
        if "kind" not in fields:  # it is a check-in
            fields = fields | {"by": guard_at(self._site, wall_time()).label}
        url = f"{self._url}/e/{self._site.device[device].token}?{urlencode(fields)}"
        with suppress(OSError):  # the port closes before this thread does when the demo ends
            self._direct.open(url, picture, timeout=5).close()

    def _send_from_phone(self, path: str, body: dict[str, str]) -> None:
        token = guard_at(self._site, wall_time()).token
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{self._web_url}/api/v1/{path}", json.dumps(body).encode(), headers)
        with suppress(OSError):
            self._direct.open(request, timeout=5).close()


class _Phone(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        push = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        what_happens = "The client is sent a PDF" if self.path == "/client" else "The phone buzzes"
        click.echo(f"  {what_happens}: {push['title']}")
        self.send_response(200)
        self.end_headers()

    def log_message(self, format: str, *_: object) -> None:
        """Keeps the access log off the terminal."""


def start_phone() -> int:
    """Returns the port that it listens on."""
    server = HTTPServer(("127.0.0.1", 0), _Phone)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
