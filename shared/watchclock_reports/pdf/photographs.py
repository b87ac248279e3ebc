"""Fetches the photographs of a report's entries, and shrinks them so that the PDF can be mailed."""

from base64 import b64decode, b64encode
from io import BytesIO
from math import sqrt
from typing import Protocol, TypeVar

from PIL import Image

from watchclock_shared.codes import without_codes
from watchclock_shared.features.book.messages import AskEntryPhoto, ReleasedEntry
from watchclock_shared.messages.question import Question

from .content import pictured_entries

BYTES_FOR_ALL = 6_500_000
"""Mail adds a third to an attachment's size, and many servers take 10 MB."""
_LONGEST_SIDE = 1200
_QUALITY = 65

A = TypeVar("A")


class Ask(Protocol):
    """Puts a question to the timer and waits. It raises `Refusal` if there is no answer."""

    def __call__(self, question: Question[A], /) -> A: ...


def photographs_of(printed: list[ReleasedEntry], ask: Ask) -> dict[int, list[dict[str, object]]]:
    """The entries' photographs as the template takes them, by the entry's number.

    They are fetched one at a time, so only one is ever on the bus or in memory at its full size.
    """
    entries = pictured_entries(printed)
    bytes_left = BYTES_FOR_ALL
    photos_left = sum(entry.photos for entry in entries)
    found: dict[int, list[dict[str, object]]] = {}
    for entry in entries:
        for position in range(1, entry.photos + 1):
            original = without_codes(b64decode(ask(AskEntryPhoto(entry.number, position))))
            jpeg, (width, height) = _shrunk(original, most_bytes=bytes_left // photos_left)
            bytes_left -= len(jpeg)
            photos_left -= 1
            picture = {"svg": _as_svg(jpeg, width, height), "width": width, "height": height}
            found.setdefault(entry.number, []).append(picture)
    return found


def _shrunk(original: bytes, most_bytes: int) -> tuple[bytes, tuple[int, int]]:
    # A first guess, at about a bit for each pixel, spares most photographs a second try.
    side = min(_LONGEST_SIDE, int(sqrt(most_bytes * 12)))
    with Image.open(BytesIO(original), formats=["JPEG"]) as picture:
        while True:
            picture.thumbnail((side, side), reducing_gap=1)
            jpeg = BytesIO()
            picture.save(jpeg, "JPEG", quality=_QUALITY, optimize=True)
            if jpeg.tell() <= most_bytes:
                return jpeg.getvalue(), picture.size
            side = int(max(picture.size) * sqrt(most_bytes / jpeg.tell()) * 0.95)


def _as_svg(jpeg: bytes, width: int, height: int) -> str:
    """Wraps a JPEG in SVG.

    Typst is handed only text, and no file is written. It copies the JPEG in here to the PDF as it is.
    """
    size = f'width="{width}" height="{height}"'
    source = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{source}"/></svg>'
