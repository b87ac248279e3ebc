"""Reads a label out of a photograph, and keeps the photograph for a supervisor."""

import hashlib
import logging
import os
import re
from dataclasses import dataclass
from functools import partial
from typing import IO

from watchclock_shared.codes import paint_out_codes
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.server import Threads
from watchclock_shared.storage.disk import Disk
from watchclock_shared.storage.files import write_whole
from watchclock_shared.storage.pictures import picture_folder
from watchclock_shared.time.durations import SECOND
from watchclock_web.core.photographs import QUEUE_SECONDS, as_jpeg, open_photograph

from .copies import SentPictures, likeness_of

log = logging.getLogger("web")
_NAME = re.compile(r"[0-9a-f]{64}\.scan")
"""They are pruned and backed up with the other pictures. The ending keeps viewers from being served them."""


@dataclass(frozen=True)
class Reading:
    codes: list[str]  # the text of each different QR code in it
    photo: str | None  # None if it could not be kept
    likeness: bytes


class ScanPhotos:
    """Reads and keeps photographs of labels, on `thread`.

    Pillow and zxing-cpp let go of Python's lock, so ingest runs on.
    """

    def __init__(self, host: Host, thread: Threads) -> None:
        self._host = host
        self._folder = picture_folder(host.data)
        self._thread = thread
        self._sent = SentPictures(host.data)

    def read(self, upload: IO[bytes]) -> Reading:
        return self._thread.run(partial(self._read, upload), QUEUE_SECONDS)

    def is_a_copy(self, checkpoint: str, reading: Reading, scan_id: str) -> bool:
        return self._thread.run(partial(self._sent.has_served_another, checkpoint, reading.likeness, scan_id))

    def remember(self, checkpoint: str, reading: Reading, scan_id: str) -> None:
        self._thread.run(partial(self._sent.remember, checkpoint, reading.likeness, scan_id))

    def still_kept(self, names: list[str]) -> set[str]:
        return self._thread.run(lambda: {name for name in names if (self._folder / name).exists()})

    def content(self, name: str) -> bytes | None:
        """The photograph of that name, or None if there is none any more."""
        try:
            return self._thread.run((self._folder / name).read_bytes) if _NAME.fullmatch(name) else None
        except FileNotFoundError:
            return None

    def _read(self, upload: IO[bytes]) -> Reading:
        picture = open_photograph(upload, "photo")
        likeness = likeness_of(picture)
        codes = paint_out_codes(picture)  # what is around the label still shows where the guard stood
        return Reading(codes, self._keep(as_jpeg(picture)), likeness)

    def _keep(self, content: bytes) -> str | None:
        """A scan matters more than its photograph, so no failure here stops it."""
        path = self._folder / f"{hashlib.sha256(content).hexdigest()}.scan"
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            if not self._host.site.settings.picture_megabytes or Disk.under(self._folder).low:
                return None
            write_whole(path, content)
            seconds = self._host.clock.now() / SECOND  # the computer's clock may be wrong
            os.utime(path, (seconds, seconds))
        except OSError as error:
            log.warning("Storing a scan without its photograph: %s", error.strerror)
            return None
        return path.name
