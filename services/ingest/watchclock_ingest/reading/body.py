"""Opens a body into its parts and its picture.

The content decides, since devices' headers lie. The standard library's email parser reads only the parts'
headers: given a whole body, it takes over ten times a picture's size in memory.
"""

import binascii
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.parser import BytesHeaderParser
from typing import NamedTuple, TypeVar

from werkzeug.http import parse_options_header

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.pictures import picture_name

from .model import LARGEST_BODY, MOST_ITEMS, Request

# Some devices leave out the headers, or the blank line after them, or end their lines with LF alone.
_HEADERS = re.compile(rb"(?:(?:[!-9;-~]*+:|[\t ])[^\r\n]*+(?:\r\n|\r|\n|\Z))*+(?:\r\n|\r|\n)?")
_HEADER_BYTES_READ = 8192

Message = TypeVar("Message")
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32
_RAW_DEFLATE = -zlib.MAX_WBITS
_BOUNDARY = re.compile(rb"^--([!#-\[\]-~][ !#-\[\]-~]{0,200})\r?$", re.MULTILINE)
_NESTED = re.compile(rb"content-type:[\s\x1c-\x1f]*(?:multipart|message)/", re.IGNORECASE)
_CROP = re.compile("plate|cutout|crop|(?:face|human)(?:image|pic)", re.IGNORECASE)
_MOST_LINE_BREAKS = 500_000  # the largest picture allowed holds about 130,000


class Part(NamedTuple):
    name: str  # in a multipart form; otherwise empty
    content: bytes


def parts_between(boundary: bytes, body: bytes) -> Iterator[Part]:
    """Cuts a multipart body into its parts. The closing boundary may be missing."""
    delimiter = re.compile(b"--" + re.escape(boundary) + rb"(--)?[ \t]*+(?:\r\n|\r|\n|\Z)")
    start = None
    for found in delimiter.finditer(body):
        if found.start() and body[found.start() - 1] not in b"\r\n":
            continue  # it is in the middle of a line
        if start is not None:
            yield _part(body, start, found.start())
        if found[1]:
            return
        start = found.end()
    if start is not None:
        yield _part(body, start, len(body))


def _part(body: bytes, start: int, end: int) -> Part:
    found = _HEADERS.match(body, start, end)
    content_start = found.end() if found else start
    headers = BytesHeaderParser().parsebytes(body[start : min(content_start, start + _HEADER_BYTES_READ)])
    _, options = parse_options_header(str(headers.get("Content-Disposition", ""))[:300])
    # The last line break belongs to the boundary that follows.
    for mark in (b"\n", b"\r"):
        if body.endswith(mark, content_start, end):
            end -= 1
    encoding = str(headers.get("Content-Transfer-Encoding", "")).strip().lower()
    return Part(options.get("name", ""), _decode(body[content_start:end], encoding))


def _decode(content: bytes, encoding: str) -> bytes:
    if encoding == "quoted-printable":
        return binascii.a2b_qp(content)
    if encoding == "base64":
        with suppress(binascii.Error):
            return binascii.a2b_base64(content + b"==")
    return content


def inflate(body: bytes) -> bytes:
    """The body uncompressed, or as it is if it was not compressed."""
    if len(body) > LARGEST_BODY:
        raise Refusal("The body is over 16 MiB.", 413)
    # Spares plain text two failed attempts. A deflate stream short enough to be all ASCII ends in 0 or 1.
    if body.isascii() and not body.endswith((b"\0", b"\1")):
        return body
    for wrapping in (_ZLIB_OR_GZIP, _RAW_DEFLATE):
        stream = zlib.decompressobj(wrapping)
        try:
            inflated = stream.decompress(body, LARGEST_BODY + 1)
        except zlib.error:
            continue
        if len(inflated) > LARGEST_BODY:
            raise Refusal("The body is over 16 MiB once inflated.", 413)
        # Raw deflate has no checksum, so the start of any text may pass for a whole stream.
        if stream.eof and (wrapping == _ZLIB_OR_GZIP or not stream.unused_data):
            return inflated
    return body


def inflates_past(body: bytes, size: int) -> bool:
    """Whether a body inflates to more than that size. It inflates no more than that to find out."""
    for wrapping in (_ZLIB_OR_GZIP, _RAW_DEFLATE):
        with suppress(zlib.error):
            if len(zlib.decompressobj(wrapping).decompress(body, size + 1)) > size:
                return True
    return False


def unpack(request: Request) -> tuple[list[Part], bytes | None]:
    """Every part that is neither blank nor a picture, and the picture that shows the most."""
    if not request.body:
        return [], None
    parts = []
    pictures = []
    for part in _split(inflate(request.body), request.content_type):
        if picture_name(part.content):
            pictures.append(part)
        elif part.content.strip():
            parts.append(part)
    return parts, _scene(pictures)


def _scene(pictures: list[Part]) -> bytes | None:
    """The picture that shows the whole scene.

    Cameras send crops of a plate or a face beside the scene. Where the names do not tell, size does.
    """
    if not pictures:
        return None
    return max(pictures, key=lambda part: (not _CROP.search(part.name), len(part.content))).content


def messages(request: Request, load: Callable[[bytes], Message]) -> tuple[list[Message], bytes | None]:
    """Every part that `load` can read, and the picture.

    A part that it cannot read may be only a broken picture, so that is refused only if no other can be read.
    """
    parts, picture = unpack(request)
    loaded = []
    first_refusal = None
    for part in parts:
        try:
            loaded.append(load(part.content))
        except Refusal as error:
            if error.status == 413:
                raise
            first_refusal = first_refusal or error
    if not loaded and first_refusal:
        raise first_refusal
    if not loaded and picture:
        raise Refusal("The request has a picture but no message.")
    return loaded, picture


def _split(body: bytes, content_type: str) -> list[Part]:
    hinted = "multipart" in content_type.lower() or body[:16].lstrip().startswith(b"--")
    found = _BOUNDARY.search(body, 0, 1000) if hinted else None
    if not found:
        return [Part("", body)]
    boundary = found[1]
    # Each part and each header line costs time, so their number is limited as well as the body's size.
    if body.count(b"--" + boundary.rstrip()) > MOST_ITEMS + 1:
        raise Refusal("The multipart body has more than 10,000 parts.", 413)
    if body.count(b"\n") + body.count(b"\r") > _MOST_LINE_BREAKS:
        raise Refusal("The multipart body has too many lines.")
    if _NESTED.search(body):
        raise Refusal("The multipart body has another inside it; send the parts side by side.")
    return list(parts_between(boundary.rstrip(), body))
