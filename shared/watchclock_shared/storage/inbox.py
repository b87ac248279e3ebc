"""The folder through which the web service hands ingest what phones send.

The bus would not do, since a scan must be stored while the broker is down. Each record is a file of its own.
Beside them is a note, which the web service touches for as long as it could store one more.
"""

import os
from pathlib import Path

from .files import sync_folder, write_whole

WebSign = tuple[bytes, int]
"""The name of an unbroken stretch in which the web service could store, and a number that changes."""


class Inbox:
    def __init__(self, data: Path) -> None:
        self._folder = data / "inbox"
        self._note = self._folder / "web-alive"

    def put(self, name: str, body: bytes) -> None:
        """Returns once it is on the disk. Records are taken in the order of their names."""
        self._make_folder()
        write_whole(self._folder / f"{name}.json", body)

    def waiting(self, ending: str = "") -> list[Path]:
        return sorted(self._folder.glob(f"[!.]*{ending}.json"))

    def begin_stretch(self, name: str) -> None:
        """Starts a new stretch of taking scans.

        It writes just as `put` does, so that it fails if that would.
        """
        self._make_folder()
        write_whole(self._note, name.encode())

    def touch(self, seconds: int) -> None:
        os.utime(self._note, (seconds, seconds))

    def sign(self) -> WebSign | None:
        try:
            return self._note.read_bytes(), self._note.stat().st_mtime_ns
        except OSError:
            return None

    def _make_folder(self) -> None:
        if not self._folder.exists():
            self._folder.mkdir(exist_ok=True)
            sync_folder(self._folder.parent)
