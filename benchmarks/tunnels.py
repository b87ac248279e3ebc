"""The gateway with a thousand simulated sites, and a real site's panic on a slow line.

Run as a module, it is those sites.
"""

import asyncio
import json
import resource
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from tests.support import sites
from tests.support.internet import Internet
from watchclock_shared.features.control_room.link import TunnelOffer
from watchclock_shared.features.tunnel.notes import GatewayNote
from watchclock_web.features.tunnel.dialling import connect, keep_dialling

from .rig import memory_mib, processor_seconds

NAMES = [f"s{number}" for number in range(1000)]
_BYTES_A_SECOND = 125_000


def _answers(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as caller, suppress(OSError):
        caller.connect(str(path))
        return caller.recv(10) == b"here"
    return False


def _wait_for_all(net: Any) -> None:
    waiting = NAMES
    while waiting := [name for name in waiting if not _answers(net.room.data / f"tunnels/{name}.sock")]:
        time.sleep(0.5)


def thousand_tunnels(_folder: Path) -> Iterator[str]:
    with Internet(*NAMES) as net:
        fleet = subprocess.Popen([sys.executable, "-m", __name__, net.room.data])
        net.callback(fleet.wait)
        net.callback(fleet.kill)
        _wait_for_all(net)
        gateway = net.room.processes["gateway"].pid
        before = processor_seconds([gateway])
        time.sleep(60)
        share = (processor_seconds([gateway]) - before) / 60
        yield f"{len(NAMES):,} open: {memory_mib(gateway, 'Pss'):.0f} MiB, {share:.0%} of a core"
        killed_at = time.monotonic()
        net.room.kill("gateway")
        net.start_gateway()
        _wait_for_all(net)
        yield f"all answer again {time.monotonic() - killed_at:.0f} s after the gateway was killed"


def _trickle(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1500):
            time.sleep(len(data) / _BYTES_A_SECOND)
            target.sendall(data)


def _slow_line_to(port: int) -> int:
    """Gives its own port. It takes one connection."""
    listener = socket.create_server(("127.0.0.1", 0))

    def serve() -> None:
        near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
        threading.Thread(target=_trickle, args=(far, near), daemon=True).start()
        _trickle(near, far)

    threading.Thread(target=serve, daemon=True).start()
    return int(listener.getsockname()[1])


def panic_behind_uploads(_folder: Path) -> Iterator[str]:
    with Internet("maple") as net:
        gateway = GatewayNote.read(net.room.data)
        assert gateway
        GatewayNote(_slow_line_to(gateway.port), gateway.host_key).write(net.room.data)
        site = net.wait_for_tunnel(net.site("maple", sites.tagged()).start())
        key = {"Authorization": f"Bearer {sites.token('guard')}"}

        def upload() -> None:
            with suppress(OSError):
                files = {"photo": ("a.jpg", bytes(10_000_000))}
                net.session().post(f"{site.address}/api/v1/scans", files=files, headers=key)

        uploads: list[threading.Thread] = []
        for count in (1, 3):
            while len(uploads) < count:
                uploads.append(threading.Thread(target=upload, daemon=True))
                uploads[-1].start()
            seconds = []
            for _ in range(8):
                time.sleep(1)
                pressed_at = time.monotonic()
                net.session().post(f"{site.address}/api/v1/panic", headers=key).raise_for_status()
                seconds.append(time.monotonic() - pressed_at)
            assert all(each.is_alive() for each in uploads)
            took = f"{median(seconds):.2f} s, worst {max(seconds):.2f} s"
            yield f"{count} × 10 MB at 1 Mbit/s: a panic in {took}"
        yield f"the site, as one process: {memory_mib(site.processes['up'].pid, 'Pss'):.0f} MiB"


async def _be_the_sites(data: Path) -> None:
    def answer(_reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(b"here")
        writer.close()

    async def dial(name: str) -> None:
        await (await connect(offer, sites.token(name), data / "fleet")).wait_closed()

    offer = TunnelOffer(url="", host="127.0.0.1", **json.loads((data / GatewayNote.filename).read_text()))
    await asyncio.start_unix_server(answer, data / "fleet")
    await asyncio.gather(*(keep_dialling(partial(dial, name), lambda _: None) for name in NAMES))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    asyncio.run(_be_the_sites(Path(sys.argv[1])))
