"""Keeps services that run apart on one site id, since on different ids they could not hear each other.

Each process holds a locked note in the data folder, with the id that it uses and the id that the site file
had when it started. A new id waits for as long as some process has not been restarted since the edit.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from watchclock_shared.vocabulary import Service


@contextmanager
def one_at_a_time(data: Path) -> Iterator[None]:
    """Lets one service at a time choose the site's id.

    Hold this to read or leave a note, or two services that start together could choose different ids. The
    lock is on the folder, because a lock file made by Compose's first step would belong to root.
    """
    folder = os.open(data, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def id_to_use(data: Path, wanted: str) -> str:
    for path in sorted(data.glob("*.site-id")):
        ids = _ids_of_running_process(path)
        if ids and wanted not in ids:
            return ids[0]
    return wanted


def leave_note(data: Path, service: Service, used: str, wanted: str) -> IO[str]:
    """Notes which id this process runs under.

    The note counts until the result is closed or the process dies.
    """
    path = data / f"{service}.site-id"
    content = f"{used} {wanted}\n"
    path.touch()
    note = path.open("r+")
    fcntl.flock(note, fcntl.LOCK_EX)
    if note.read() != content:  # a restart on a full disk has then nothing to write
        note.seek(0)
        note.write(content)
        note.truncate()
    return note


def _ids_of_running_process(path: Path) -> list[str]:
    """The id that it uses and the id that it wanted, or nothing if it has ended."""
    with path.open() as note:
        try:
            fcntl.flock(note, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return note.read().split()
    return []
