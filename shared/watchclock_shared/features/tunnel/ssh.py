"""What both ends of a tunnel do alike."""

import asyncio
from contextlib import suppress

import asyncssh

SOCKET_NAME = "web"
"""What a site calls the socket that it asks for. The gateway chooses the real one."""
WINDOW = 32 * 1024
"""How much of one request can be on its way at once, and so how much a panic can have to wait behind."""

Reader = asyncio.StreamReader | asyncssh.SSHReader[bytes]
Writer = asyncio.StreamWriter | asyncssh.SSHWriter[bytes]


async def join(one: tuple[Reader, Writer], other: tuple[Reader, Writer]) -> None:
    """Copies each connection to the other, until either ends."""
    await asyncio.gather(_copy(one[0], other[1]), _copy(other[0], one[1]))


async def _copy(reader: Reader, writer: Writer) -> None:
    try:
        with suppress(OSError, asyncssh.Error):
            while data := await reader.read(WINDOW):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()
