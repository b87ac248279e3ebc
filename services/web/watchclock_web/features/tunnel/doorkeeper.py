"""Opens and closes the ways in from the internet, as the site file asks."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gevent
from flask import Flask
from gevent.lock import Semaphore

from watchclock_shared.features.tunnel.notes import PAGES_SOCKET, TunnelNote, socket_folder
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.runtime.server import off_the_loop, on_socket
from watchclock_shared.site.model import Site
from watchclock_web.core.access.doors import MOST_CONNECTIONS, Door, through
from watchclock_web.core.service import Web
from watchclock_web.features.site_file.trying_addresses import mark_of

log = logging.getLogger("tunnel")


class Doorkeeper:
    """`tick` is for any thread. All else happens on the event loop's, which makes it."""

    def __init__(self, web: Web, app: Flask) -> None:
        self._web = web
        self._app = app
        self._hub = gevent.get_hub()
        self._turn = Semaphore()
        self._wanted: dict[Door, object] = {"tunnel": None, "caddy": False}
        self._open: dict[Door, ExitStack] = {"tunnel": ExitStack(), "caddy": ExitStack()}

    def tick(self) -> None:
        site = self._web.host.site
        wanted: dict[Door, object] = {
            "tunnel": site.tunnel and (site.tunnel.id, site.tunnel.url),
            "caddy": site.tunnels is not None,
        }
        for door, terms in wanted.items():
            if terms != self._wanted[door]:
                self._hub.loop.run_callback_threadsafe(gevent.spawn, self._open_afresh, door, site)
        self._wanted = wanted

    def close(self) -> None:
        for opened in self._open.values():
            opened.close()

    def _open_afresh(self, door: Door, site: Site) -> None:
        with self._turn:
            self._open[door].close()
            try:
                if door == "tunnel":
                    self._open_tunnel(site)
                elif site.tunnels:
                    folder = socket_folder(self._web.host.data)
                    folder.mkdir(0o700, exist_ok=True)
                    self._serve(door, folder / PAGES_SOCKET)
            except OSError as error:
                log.error("Cannot take requests from the internet: %s", error)

    def _open_tunnel(self, site: Site) -> None:
        if site.tunnel is None:
            (self._web.host.data / TunnelNote.filename).unlink(missing_ok=True)
            return
        opened = self._open["tunnel"]
        path = Path(opened.enter_context(TemporaryDirectory(prefix="watchclock-"))) / "tunnel"
        self._serve("tunnel", path)
        opened.callback(off_the_loop(partial(self._dial, site.tunnel, path)))

    def _dial(self, room: ControlRoom, door: Path) -> Callable[[], None]:
        """Gives what ends it."""
        from .dialling import Tunnel  # SSH takes a second to load, and 19 MiB

        return Tunnel(self._web, room, door, mark_of(self._app)).close

    def _serve(self, door: Door, path: Path) -> None:
        server = on_socket(path, MOST_CONNECTIONS)
        self._open[door].callback(server.close)
        server.serve(through(door, self._app))
