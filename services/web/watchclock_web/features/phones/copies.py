"""Tells a picture of a label that has been sent before, even once it has been resized or saved again."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from watchclock_shared.storage.files import write_whole

if TYPE_CHECKING:
    from PIL.Image import Image

log = logging.getLogger("web")
KEPT_FOR_EACH_POINT = 1000
_SIZE = (32, 24)
"""Too coarse to read a code from, and fine enough that a hand which moves by a few pixels changes it."""
_SAME_WITHIN = 6  # shades out of 255, in every cell
_ID_BYTES = 8
_RECORD_BYTES = _ID_BYTES + _SIZE[0] * _SIZE[1]


def likeness_of(picture: "Image") -> bytes:
    """A tiny grey version of a picture, stretched to full contrast."""
    from PIL import Image

    small = picture.convert("F").resize(_SIZE, Image.Resampling.BOX)
    darkest, lightest = cast(tuple[float, float], small.getextrema())
    scale = 255 / max(lightest - darkest, 1)
    return small.point(lambda shade: (shade - darkest) * scale).convert("L").tobytes()


class SentPictures:
    """The likeness of each point's latest pictures, with the scan that each made. It waits for the disk."""

    def __init__(self, data: Path) -> None:
        self._folder = data / "likenesses"

    def has_served_another(self, checkpoint: str, likeness: bytes, scan_id: str) -> bool:
        """Whether the picture has made some other scan. The same scan may be sent any number of times."""
        scans = {
            record[:_ID_BYTES]
            for record in self._records(checkpoint)
            if all(abs(a - b) <= _SAME_WITHIN for a, b in zip(record[_ID_BYTES:], likeness, strict=True))
        }
        return bool(scans) and _short(scan_id) not in scans

    def remember(self, checkpoint: str, likeness: bytes, scan_id: str) -> None:
        """The scan is stored by now, so a failure here is only logged."""
        records = list(dict.fromkeys([*self._records(checkpoint), _short(scan_id) + likeness]))
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            write_whole(self._folder / checkpoint, b"".join(records[-KEPT_FOR_EACH_POINT:]))
        except OSError as error:
            log.warning("Cannot note a scan's picture: %s", error.strerror)

    def _records(self, checkpoint: str) -> list[bytes]:
        with suppress(OSError):
            content = (self._folder / checkpoint).read_bytes()
            ends = range(_RECORD_BYTES, len(content) + 1, _RECORD_BYTES)
            return [content[end - _RECORD_BYTES : end] for end in ends]
        return []


def _short(scan_id: str) -> bytes:
    return hashlib.sha256(scan_id.encode()).digest()[:_ID_BYTES]
