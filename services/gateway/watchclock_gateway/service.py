"""Runs the gateway. It needs no broker and no other service, only the site file that they have in force."""

import asyncio
import logging
import resource
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path

import asyncssh

from watchclock_shared.errors import Refusal
from watchclock_shared.features.tunnel.notes import GatewayNote, socket_folder
from watchclock_shared.runtime.resources import cannot_listen, return_free_memory
from watchclock_shared.site.load import load_site
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.storage.files import claim, write_whole

from .dialling_in import Caller
from .names import answer_caddy
from .switchboard import Switchboard

log = logging.getLogger("gateway")
_DESCRIPTORS = 65536


def run_gateway(data: Path, host: str, port: int) -> None:
    """Runs until Ctrl-C or SIGTERM."""
    if not (data / LAST_GOOD).exists():
        raise Refusal(f"No control room has run in {data}; start it first, or point --data at its folder")
    logging.getLogger("asyncssh").setLevel(logging.WARNING)
    _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _DESCRIPTORS if ceiling == resource.RLIM_INFINITY else min(ceiling, _DESCRIPTORS)
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
    with claim(data, "gateway"), suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(_serve(data, host, port))
    log.info("Stopped")


async def _serve(data: Path, host: str, port: int) -> None:
    this = asyncio.current_task()
    assert this
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, this.cancel)
    version = _version_in(data)
    switchboard = Switchboard(socket_folder(data), load_site(data / LAST_GOOD))
    if switchboard.room.tunnels is None:
        raise Refusal('The site file has no [tunnels]; add it, with a domain such as "sites.example.com"')
    key = _host_key(data)
    try:
        await listen(switchboard, key, host, port)
    except OSError as error:
        raise cannot_listen(error, host, port, "--tunnel-port") from None
    answer_caddy(socket_folder(data) / ".names", switchboard.has_a_use_for)
    GatewayNote(port, key.export_public_key().decode().strip()).write(data)
    log.info("Listening for tunnels on port %d, for *.%s", port, switchboard.room.tunnels.domain)
    while True:
        await asyncio.sleep(1)
        return_free_memory()
        with suppress(OSError, Refusal):  # a restore is putting another in its place
            if (latest := _version_in(data)) != version:
                switchboard.follow(await asyncio.to_thread(load_site, data / LAST_GOOD))
                version = latest


async def listen(
    switchboard: Switchboard, key: asyncssh.SSHKey, host: str, port: int
) -> asyncssh.SSHAcceptor:
    return await asyncssh.listen(
        host,
        port,
        server_factory=partial(Caller, switchboard),
        server_host_keys=[key],
        config=None,
        reuse_address=True,
        backlog=1024,
        compression_algs=None,
        gss_host=None,
        kbdint_auth=False,
        max_auth_tries=2,
        login_timeout=15,
        # All sites come back at once after a restart, and one stranger must not take every place.
        max_startups=1000,
        per_source_max_startups=100,
        per_source_net_block_size="32:64",
        keepalive_interval=60,
    )


def _version_in(data: Path) -> tuple[int, int]:
    status = (data / LAST_GOOD).stat()
    return status.st_ino, status.st_mtime_ns


def _host_key(data: Path) -> asyncssh.SSHKey:
    """No backup needs it, since sites are told the present one before they dial."""
    path = data / "gateway.key"
    if not path.exists():
        write_whole(path, asyncssh.generate_private_key("ssh-ed25519").export_private_key())
    return asyncssh.read_private_key(path)
