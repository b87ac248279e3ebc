"""Writes pictures, and keeps their folder within its limits."""

import errno
import logging
import os
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from watchclock_shared.features.devices.messages import AskPicturesInUse, PicturesInUse
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Settings
from watchclock_shared.storage.disk import Disk
from watchclock_shared.storage.files import write_whole
from watchclock_shared.storage.pictures import picture_folder, picture_name
from watchclock_shared.time.clock import Ticker
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND

log = logging.getLogger("ingest")
_GRACE = MINUTE
"""A picture this new is never pruned: its alert may not have opened yet, so the timer cannot list it."""


class _File(NamedTuple):
    written_at: int
    size: int
    name: str


class PictureStore:
    """The folder of pictures. It stays within `picture_megabytes`, and leaves room for the databases."""

    def __init__(self, data: Path, now: Ticker) -> None:
        self._now = now
        self._folder = picture_folder(data)
        self._folder.mkdir(0o700, exist_ok=True)
        self._size = 0  # in bytes: measured by each `prune`, and counted on from there
        self._refusing = False

    def crowded(self, settings: Settings) -> bool:
        return self._size > _cap(settings) * 0.9

    def save(self, content: bytes, settings: Settings) -> str | None:
        """Its name once it is on disk. None if it cannot be stored; the event is then kept without it."""
        name = picture_name(content)
        if name is None:
            return None
        path = self._folder / name
        try:
            if not path.exists():
                if self._size + len(content) > _cap(settings) or Disk.under(self._folder).low:
                    raise OSError(errno.ENOSPC, "there is no room")
                write_whole(path, content)
                self._size += len(content)
            self._date_now(path)
        except OSError as error:
            if not self._refusing:
                log.warning("Storing events without their pictures: %s", error.strerror)
            self._refusing = True
            return None
        self._refusing = False
        return name

    def prune(self, in_use: PicturesInUse, settings: Settings) -> None:
        """Deletes the oldest pictures that are not in use, until there is room for new ones."""
        now = self._now()
        needed = set(in_use.names)
        files = self._files()
        size = sum(file.size for file in files)
        disk = Disk.under(self._folder)
        allowed_by_disk = size + disk.free - disk.reserve * 1.5
        allowed = min(_cap(settings) * 0.8, allowed_by_disk)
        for file in sorted(files):
            age = now - file.written_at
            unwanted = size > allowed or file.written_at < in_use.expired_before
            if age < -_GRACE:
                # It was dated by a clock that was ahead, and would otherwise be kept until then.
                with suppress(FileNotFoundError):
                    self._date_now(self._folder / file.name)
            elif unwanted and file.name not in needed and age > _GRACE:
                (self._folder / file.name).unlink(missing_ok=True)
                size -= file.size
        self._size = size

    def _date_now(self, path: Path) -> None:
        """Dates a file by our own time, since the computer's clock may say that it is the year 2000."""
        seconds = self._now() / SECOND
        os.utime(path, (seconds, seconds))

    def _files(self) -> list[_File]:
        files = []
        for entry in os.scandir(self._folder):
            with suppress(FileNotFoundError):  # the draft of a picture that has just been moved into place
                status = entry.stat()
                files.append(_File(int(status.st_mtime * SECOND), status.st_size, entry.name))
        return files


def _cap(settings: Settings) -> int:
    return settings.picture_megabytes * 1_000_000


class PicturePruner:
    """Prunes each hour, and sooner if the folder is nearly full.

    Only the timer knows which pictures standing alerts need, so nothing is deleted until it has answered.
    """

    def __init__(self, host: Host, pictures: PictureStore) -> None:
        self._host = host
        self._pictures = pictures
        self._prune_time = Every(host.clock, HOUR)
        self._ask_time = Every(host.clock, 10 * SECOND, first=2 * SECOND)
        self._question: Future[PicturesInUse] | None = None

    def tick(self) -> None:
        question = self._question
        if question and question.done() and not question.exception():
            self._question = None
            self._prune(question.result())
        elif self._needs_pruning() and self._ask_time.due():
            if question:
                question.cancel()
            self._question = self._host.rpc.ask("timer", AskPicturesInUse())

    def _needs_pruning(self) -> bool:
        return self._prune_time.wait() <= 0 or self._pictures.crowded(self._host.site.settings)

    def _prune(self, in_use: PicturesInUse) -> None:
        self._prune_time.restart()
        prune = partial(self._pictures.prune, in_use, self._host.site.settings)
        self._host.lane("chores")(prune)
