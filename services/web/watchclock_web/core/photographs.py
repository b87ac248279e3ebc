"""Pictures for requests: reading those that are stored, and making an upload small, upright and plain."""

import re
from dataclasses import dataclass
from functools import partial
from io import SEEK_END, BytesIO
from mimetypes import guess_type
from pathlib import Path
from typing import IO, TYPE_CHECKING

from watchclock_shared.codes import CHECKED, paint_out_every_code
from watchclock_shared.errors import Refusal
from watchclock_shared.runtime.server import Threads
from watchclock_shared.storage.pictures import picture_path
from watchclock_shared.text.language import later

if TYPE_CHECKING:
    from PIL.Image import Image


LARGEST_FILE = 13 * 1024 * 1024
QUEUE_SECONDS = 20  # for a turn on the thread that opens photographs
MOST_PIXELS = 52_000_000
_MOST_DECODED = 17_000_000
"""Only a JPEG can be decoded at a fraction of its size, so this is the limit for the other formats."""
_LONGEST_SIDE = 1600
_LARGEST_KEPT = 400 * 1024
_HEIC = re.compile(rb"....ftyp(hei|hev|mif1|msf1)", re.DOTALL)
_NO_PICTURE = later("That is not a whole picture; send a JPEG, PNG or WebP")
_NO_HEIC = later(
    "That is a HEIC picture, which cannot be read. In the camera's settings, turn off "
    "High Efficiency (HEIF), so that it takes JPEGs"
)


def open_photograph(upload: IO[bytes], field: str) -> "Image":
    """Decodes an upload into a small, upright picture.

    It keeps a thread busy for up to a second. The size is checked before any pixel is decoded.
    """
    from PIL import Image, ImageOps  # a site that uploads nothing is spared their memory

    too_large = Refusal(later("That picture has too many pixels; send a smaller one"), 413, field)
    try:
        picture = Image.open(upload, formats=["JPEG", "PNG", "WEBP"])
        if picture.width * picture.height > MOST_PIXELS:
            raise too_large
        picture.draft("RGB", (_LONGEST_SIDE * 3 // 4, _LONGEST_SIDE * 3 // 4))
        if picture.width * picture.height > _MOST_DECODED:
            raise too_large
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):  # Pillow raises each of these for a damaged file
        upload.seek(0)
        is_heic = _HEIC.match(upload.read(12))
        raise Refusal(_NO_HEIC if is_heic else _NO_PICTURE, field=field) from None
    plain = Image.new("RGB", upright.size, "white")
    plain.paste(upright, mask=upright)
    return plain


def reduced_for_keeping(upload: IO[bytes], field: str) -> bytes:
    """A JPEG that is small enough to be in every backup, and in which no label can be scanned."""
    if upload.seek(0, SEEK_END) > LARGEST_FILE:
        raise Refusal(
            later("That picture is too large; the limit is {megabytes} MB", megabytes=LARGEST_FILE >> 20),
            413,
            field,
        )
    upload.seek(0)
    picture = open_photograph(upload, field)
    paint_out_every_code(picture)
    while len(content := as_jpeg(picture, CHECKED)) > _LARGEST_KEPT:
        side = max(picture.size) * 4 // 5
        picture.thumbnail((side, side))
    return content


def as_jpeg(picture: "Image", comment: bytes = b"") -> bytes:
    content = BytesIO()
    picture.save(content, "JPEG", quality=80, comment=comment)
    return content.getvalue()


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
        """The picture of that name, or None if there is none any more."""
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
