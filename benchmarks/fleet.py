"""Many simulated sites, each reporting as a real one does. It is a process of its own.

python -m benchmarks.fleet PORT COUNT
"""

import asyncio
import json
import sys
import time
from contextlib import suppress
from zoneinfo import ZoneInfo

from tests.support import sites
from watchclock.demo.firm import StandIn
from watchclock_shared.features.control_room.link import EVERY, SiteReport
from watchclock_shared.messages.wire import encode
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import SECOND

_SIGN = encode(SiteReport(judged_seconds_ago=0))


async def _post(port: int, name: str, body: bytes) -> dict[str, str]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        head = f"POST /sites/{sites.token(name)} HTTP/1.1\r\nHost: hq\r\nConnection: close\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        reply: dict[str, str] = json.loads((await reader.read()).partition(b"\r\n\r\n")[2])
        return reply
    finally:
        writer.close()


async def _report(port: int, name: str, first_seconds: float) -> None:
    site = StandIn(name, ["Aisha", "Ben"])
    told = "nothing"
    due = time.monotonic() + first_seconds
    while True:
        await asyncio.sleep(due - time.monotonic())
        due = time.monotonic() + EVERY / SECOND
        news = None if site.cursor == told else site.news(ZoneInfo("UTC"), wall_time())
        with suppress(OSError, ValueError, KeyError):
            body = encode(SiteReport(judged_seconds_ago=0, news=news)) if news else _SIGN
            site.cursor = (await asyncio.wait_for(_post(port, name, body), 10))["cursor"]
            told = news.cursor if news else told


async def _run(port: int, count: int) -> None:
    await asyncio.gather(*(_report(port, f"site{n}", n * EVERY / SECOND / count) for n in range(count)))


if __name__ == "__main__":
    asyncio.run(_run(*map(int, sys.argv[1:])))
