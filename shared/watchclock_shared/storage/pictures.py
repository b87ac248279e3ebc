"""Pictures are files named by their content, in one folder that ingest writes and others read."""

import hashlib
import re
from pathlib import Path

URL_PREFIX = "/api/v1/pictures/"
_SIGNATURES = {b"\xff\xd8\xff": "jpg", b"\x89PNG\r\n\x1a\n": "png", b"GIF8": "gif"}


def picture_name(content: bytes) -> str | None:
    """A picture's file name, or None for what a browser might take for something other than an image."""
    for signature, suffix in _SIGNATURES.items():
        if content.startswith(signature):
            return f"{hashlib.sha256(content).hexdigest()}.{suffix}"
    return None


def picture_folder(data: Path) -> Path:
    return data / "pictures"


def picture_url(name: str | None) -> str | None:
    return URL_PREFIX + name if name else None


def picture_path(data: Path, name_or_url: str | None) -> Path | None:
    """Where a picture is, or None if there is no such picture, or no longer."""
    name = (name_or_url or "").removeprefix(URL_PREFIX)
    path = picture_folder(data) / name
    return path if re.fullmatch(r"[0-9a-f]{64}\.[a-z]{3}", name) and path.is_file() else None
