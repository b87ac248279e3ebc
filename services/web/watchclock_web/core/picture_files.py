"""Pictures for requests, which must never block the event loop."""

from dataclasses import dataclass
from functools import partial
from mimetypes import guess_type
from pathlib import Path

from watchclock_shared.runtime.server import Threads
from watchclock_shared.storage.pictures import picture_path


@dataclass(frozen=True)
class Picture:
    content: bytes
    media_type: str | None


class PictureFiles:
    """Reads the pictures that ingest has saved.

    It has its own threads, because a page full of large pictures on a slow disk would otherwise
    take all of those that ingest needs for saving new ones.
    """

    def __init__(self, data: Path) -> None:
        self._data = data
        self._threads = Threads(2)

    def exists(self, name_or_url: str | None) -> bool:
        return self._threads.run(partial(picture_path, self._data, name_or_url)) is not None

    def read(self, name: str) -> Picture | None:
        """None if there is no such picture, or no longer."""
        return self._threads.run(partial(self._read, name))

    def _read(self, name: str) -> Picture | None:
        path = picture_path(self._data, name)
        if path is None:
            return None
        media_type, _ = guess_type(path)
        try:
            return Picture(path.read_bytes(), media_type)
        except FileNotFoundError:  # ingest deletes old pictures at any moment
            return None
