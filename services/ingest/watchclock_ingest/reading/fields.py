"""Makes a value of any shape into the one that a field needs."""

import base64
import hashlib
import re

from watchclock_shared.errors import Refusal
from watchclock_shared.storage.pictures import picture_name

from .model import MOST_ITEMS

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BASE64_SPELLINGS = bytes.maketrans(b" -_", b"++/")  # a form turns an unescaped + into a space
_ACTIVE = {
    **dict.fromkeys(("true", "1", "on", "yes", "active", "start", "pressed"), True),
    **dict.fromkeys(("false", "0", "off", "no", "inactive", "stop", "released"), False),
}


def table(value: object) -> dict[str, object]:
    """An object's fields by lower-case name. Anything else has none."""
    return {name.lower(): field for name, field in value.items()} if isinstance(value, dict) else {}


def listed(value: object) -> list[object]:
    """Devices leave out the brackets around a list of one."""
    if not isinstance(value, list):
        return [value]
    if len(value) > MOST_ITEMS:
        raise Refusal("The request lists more than 10,000 events.", 413)
    return value


def text(value: object, longest: int = 200) -> str:
    """A value as text that is safe to store and show, and empty for null, a list or an object.

    Long texts stay distinct when cut.
    """
    if isinstance(value, str):
        whole = value.strip()
    elif isinstance(value, float) and value.is_integer():
        whole = str(int(value))
    elif isinstance(value, (int, float)):
        whole = str(value).lower()
    else:
        return ""
    if len(whole) <= longest and whole.isprintable():
        return whole
    clean = _CONTROLS.sub(" ", whole[: longest + 1])
    clean = _SURROGATE.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", clean)
    if max(len(whole), len(clean)) <= longest:
        return clean.strip()
    digest = hashlib.sha256(whole.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{clean[: longest - len(digest) - 1]}…{digest}".strip()


def numbered(prefix: str, number: object) -> str:
    """A source such as `channel:2`, or `main` if there is no number."""
    spelled = text(number)
    return text(f"{prefix}:{spelled}") if spelled else "main"


def is_active(value: object) -> bool:
    """A word that we do not know may mean a release, so it is refused rather than taken for a visit."""
    active = True if value is None else _ACTIVE.get(text(value).lower())
    if active is None:
        raise Refusal('"active" is neither true nor false; send true or false, 1 or 0, on or off.')
    return active


def picture_in(value: object) -> bytes | None:
    """The picture in base64 or a data URI, if there is one."""
    if not isinstance(value, str):
        return None
    try:
        encoded = value.rpartition(",")[2].strip().encode("ascii").translate(_BASE64_SPELLINGS)
        encoded += b"=="  # in place of the shorter copy, which may be many megabytes
        content = base64.b64decode(encoded)
    except ValueError:
        return None
    return content if picture_name(content) else None
