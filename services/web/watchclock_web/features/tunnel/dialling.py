"""The site's end of the tunnel: one SSH connection, dialled again whenever it drops."""

import asyncio
import logging
import random
import socket
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, closing, suppress
from http import HTTPStatus
from pathlib import Path

import asyncssh

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import TunnelOffer
from watchclock_shared.features.tunnel.notes import TunnelNote, proven_offer
from watchclock_shared.features.tunnel.ssh import SOCKET_NAME, WINDOW, join
from watchclock_shared.features.uplink.calling import Caller, try_address
from watchclock_shared.features.uplink.site import NO_OFFER, ControlRoom
from watchclock_web.core.access.doors import MOST_CONNECTIONS
from watchclock_web.core.service import Web

log = logging.getLogger("tunnel")
_FETCH_EVERY_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 20
_SETTLED_SECONDS = 60


class Tunnel:
    """Passes what comes down it to the socket `door`, and nowhere else. It runs on a thread of its own.

    It works only if the site's page `/here`, fetched through it, answers with our `mark`. That proves the
    name, the certificate, Caddy and the gateway at once.
    """

    def __init__(self, web: Web, room: ControlRoom, door: Path, mark: str) -> None:
        logging.getLogger("asyncssh").setLevel(logging.WARNING)
        self.room = room
        self._host = web.host
        self._health = web.tunnel
        self._door = door
        self._mark = mark.encode()
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(keep_dialling(self._dial, self._health.fails))
        self._thread = threading.Thread(target=self._run, name="tunnel", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(1)
        self._health.fails()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner, suppress(asyncio.CancelledError):
            runner.get_loop().run_until_complete(self._task)

    async def _dial(self) -> None:
        offer = await asyncio.to_thread(self._offer)
        async with (
            await connect(offer, self.room.token, self._door) as connection,
            asyncio.TaskGroup() as tasks,
        ):
            trying = tasks.create_task(self._keep_trying(offer))
            await connection.wait_closed()
            trying.cancel()

    def _offer(self) -> TunnelOffer:
        """The gateway may well be up while the rest of the control room is not."""
        try:
            offer = try_address(self.room.url).tunnel
        except Refusal as refusal:
            if earlier := proven_offer(self._host.site, self._host.data):
                return earlier
            raise Refusal(f"The control room is out of reach. {refusal}") from None
        if offer is None:
            raise Refusal(NO_OFFER)
        return offer

    async def _keep_trying(self, offer: TunnelOffer) -> None:
        failures = 0
        with closing(Caller()) as caller:
            while True:
                trouble = await asyncio.to_thread(self._try, caller, offer)
                failures = failures + 1 if trouble else 0
                if trouble is None:
                    self._health.works()
                elif failures > 1:
                    self._health.fails(trouble)
                await asyncio.sleep(min(failures**2 or _FETCH_EVERY_SECONDS, _FETCH_EVERY_SECONDS))

    def _try(self, caller: Caller, offer: TunnelOffer) -> str | None:
        """Fetches our own page, and notes the offer if that works. Gives the trouble if not."""
        answer = caller.call("GET", f"{offer.url}/here")
        if answer.status is None:
            return f"The tunnel is open, but {offer.url} fails. {answer.failure}"
        if answer.body != self._mark and answer.status != HTTPStatus.TOO_MANY_REQUESTS:
            return f"The tunnel is open, but {offer.url} does not lead to this site ({answer.status})"
        note = TunnelNote(self.room.host, offer)
        if answer.body == self._mark and note != TunnelNote.read(self._host.data):
            try:
                note.write(self._host.data)
            except OSError as error:
                return f"Its address cannot be written down: {error.strerror}"
        return None


async def keep_dialling(dial: Callable[[], Awaitable[None]], fails: Callable[[str], None]) -> None:
    """Pauses grow, and are random so that a firm's sites do not all come back in one instant."""
    pause = 1
    while True:
        began_at = time.monotonic()
        try:
            await dial()
            fails("The connection to the control room's gateway was lost")
        except Refusal as refusal:
            fails(str(refusal))
        except Exception:
            log.exception("The tunnel failed, and is dialled again")
            fails("Watchclock had a fault in keeping it open")
        pause = (
            2 if time.monotonic() - began_at > _SETTLED_SECONDS else min(2 * pause, _LONGEST_PAUSE_SECONDS)
        )
        await asyncio.sleep(random.uniform(pause / 2, pause))


async def connect(offer: TunnelOffer, token: str, door: Path) -> asyncssh.SSHClientConnection:
    """Opens the tunnel. Nothing of the user's own SSH settings or keys is used."""
    # A few more than the web service takes, so that it makes room by dropping any that have stalled.
    places = asyncio.Semaphore(MOST_CONNECTIONS + 8)

    async def pass_on(reader: asyncssh.SSHReader[bytes], writer: asyncssh.SSHWriter[bytes]) -> None:
        with closing(writer), suppress(OSError):
            async with places:
                await join((reader, writer), await asyncio.open_unix_connection(door, limit=WINDOW))

    try:
        async with asyncio.timeout(15), AsyncExitStack() as on_failure:
            connection = await asyncssh.connect(
                offer.host,
                offer.port,
                username="site",
                password=token,
                known_hosts=([asyncssh.import_public_key(offer.host_key)], [], []),
                config=None,
                client_keys=None,
                agent_path=None,
                gss_host=None,
                x509_trusted_certs=None,
                preferred_auth="password",
                keepalive_interval=10,
            )
            on_failure.callback(connection.abort)
            await connection.start_unix_server(lambda: pass_on, SOCKET_NAME, window=WINDOW)
            on_failure.pop_all()
            return connection
    except (OSError, ValueError, asyncssh.Error, asyncssh.ChannelListenError) as error:
        raise Refusal(f"The gateway at {offer.host}, port {offer.port}, {_what_it_did(error)}") from None


def _what_it_did(error: Exception) -> str:
    match error:
        case asyncssh.HostKeyNotVerifiable() | asyncssh.KeyImportError():
            return "does not have the key that the control room named"
        case asyncssh.PermissionDenied():
            return "does not know this site's token"
        case asyncssh.ChannelListenError():
            return "cannot make this site's socket; see its log"
        case socket.gaierror():
            return "has a name that cannot be looked up"
    return "does not answer"
