"""Joins each site's socket, which Caddy dials, to that site's newest SSH connection."""

import asyncio
import logging
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import asyncssh

from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.features.tunnel.notes import PAGES_SOCKET
from watchclock_shared.features.tunnel.site import own_host
from watchclock_shared.features.tunnel.ssh import WINDOW, join
from watchclock_shared.site.model import Site

log = logging.getLogger("gateway")
MOST_REQUESTS = 300
"""For one site at once, so that a crowd there leaves room for the others."""
_SITE_ANSWERS_IN_SECONDS = 20


@dataclass(eq=False)
class Line:
    """A site's SSH connection."""

    site: str
    token: str = field(repr=False)
    connection: asyncssh.SSHServerConnection
    socket_name: str | None = None  # the site's own name for its socket, once it has asked for one
    requests: int = 0


class Switchboard:
    """Beside each socket is a link by its host name, so Caddy need not know the domain.

    Both stay while a site is away, as the sign that it uses its name.
    """

    def __init__(self, folder: Path, room: Site) -> None:
        folder.mkdir(0o700, exist_ok=True)
        self.room = room
        self._folder = folder
        self._lines: dict[str, Line] = {}
        self._sockets: dict[str, asyncio.Server] = {}
        self._names: set[str] = set()
        self.follow(room)

    def sign_in(self, token: str, connection: asyncssh.SSHServerConnection) -> Line | None:
        """The newest connection wins, since the one before may be dead without anyone knowing."""
        site = self.room.holder.get(token)
        if not (self.room.tunnels and isinstance(site, WatchedSite)):
            return None
        if before := self._lines.get(site.id):
            before.connection.abort()
        line = self._lines[site.id] = Line(site.id, token, connection)
        return line

    async def connect(self, line: Line, socket_name: str) -> None:
        if line.site not in self._sockets:
            put_through = partial(self._put_through, line.site)
            try:
                opened = await asyncio.start_unix_server(put_through, self._path(line.site), limit=WINDOW)
            except OSError as error:
                log.error("Cannot make the socket %s: %s", self._path(line.site), error)
                raise
            self._sockets[line.site] = opened
        if tunnels := self.room.tunnels:
            self._link(f"{line.site}.{tunnels.domain}", self._path(line.site).name)
        line.socket_name = socket_name

    def hang_up(self, line: Line) -> None:
        if self._lines.get(line.site) is line:
            del self._lines[line.site]

    def follow(self, room: Site) -> None:
        """Takes up an edit. A site whose token or address has changed must dial again."""
        has_moved = room.tunnels != self.room.tunnels
        self.room = room
        for line in list(self._lines.values()):
            if has_moved or getattr(room.watched_site.get(line.site), "token", None) != line.token:
                line.connection.abort()
        for path in self._folder.glob("*.sock"):
            if path.stem not in room.watched_site:
                if opened := self._sockets.pop(path.stem, None):
                    opened.close()
                path.unlink(missing_ok=True)
        self._names = {path.name for path in self._folder.iterdir() if path.is_symlink()}
        wanted = {}
        if room.tunnels:
            wanted = {f"{path.stem}.{room.tunnels.domain}": path.name for path in self._folder.glob("*.sock")}
            wanted[own_host(room) or room.tunnels.domain] = PAGES_SOCKET
        for name in self._names - wanted.keys():
            self._names.remove(name)
            (self._folder / name).unlink()
        for name, target in wanted.items():
            self._link(name, target)

    def has_a_use_for(self, name: str) -> bool:
        """Whether Caddy may get a certificate for that name. It is for any thread."""
        return name.lower() in self._names

    def _link(self, name: str, target: str) -> None:
        link = self._folder / name
        if not (link.is_symlink() and link.readlink().name == target):
            link.unlink(missing_ok=True)
            link.symlink_to(target)
        self._names.add(name)

    def _path(self, site: str) -> Path:
        return self._folder / f"{site}.sock"

    async def _put_through(
        self, site: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        line = self._lines.get(site)
        with closing(writer), suppress(OSError, asyncssh.Error, asyncio.CancelledError):
            if line is None or line.socket_name is None or line.requests >= MOST_REQUESTS:
                return
            line.requests += 1
            try:
                opening = line.connection.open_unix_connection(line.socket_name, window=WINDOW)
                await join((reader, writer), await asyncio.wait_for(opening, _SITE_ANSWERS_IN_SECONDS))
            except TimeoutError:
                line.connection.abort()  # so that the next request is refused at once
            finally:
                line.requests -= 1
